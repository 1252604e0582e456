"""Packing the running Arena, and its game plugins, as wheels for contestants to install.

Arena is on no package index, and the server may have only an installed copy. So each wheel is put
together from the installed files.
"""

import base64
import csv
import hashlib
import io
import re
import sys
from collections.abc import Collection, Iterator
from functools import cache
from importlib.metadata import Distribution
from pathlib import Path

import arena
from arena.games.registry import ENTRY_POINT_GROUP, find_game
from arena.hosting.libraries import ARENA, distributions
from arena.submissions.files import File
from arena.submissions.junk import is_junk
from arena.submissions.zips import write_zip
from arena.web.manual import PAGES, file_of

_PURE = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


@cache
def wheels_for(games: tuple[str, ...]) -> dict[str, bytes]:
    """Return the wheels that a contestant needs for these games, by file name, Arena's first."""
    packages = {type(find_game(name)).__module__.partition(".")[0] for name in games}
    found = [_wheel(distributions()[ARENA], [arena.__name__])] if ARENA in distributions() else []
    for each in distributions().values():
        entries = each.entry_points.select(group=ENTRY_POINT_GROUP)
        if (own := {entry.module.partition(".")[0] for entry in entries}) & packages:
            found.append(_wheel(each, own))
    return dict(found)


def _wheel(distribution: Distribution, packages: Collection[str]) -> tuple[str, bytes]:
    """Return the file name and the contents of a wheel of an installed distribution.

    `packages` are its top-level packages, which an editable installation does not list as files.
    """
    paths = dict(_listed_files(distribution))
    for package in packages:
        paths.update(_package_files(package))
    if arena.__name__ in packages:
        paths |= {f"arena/web/{path.name}": path for path in map(file_of, PAGES) if path}
    files = {name: path.read_bytes() for name, path in sorted(paths.items())}

    # The label makes pip replace another copy that has the same version number.
    label = hashlib.sha256(b"".join(files.values())).hexdigest()[:7]
    version = f"{distribution.version.partition('+')[0]}+{label}"
    stem = f"{re.sub(r'[-_.]+', '_', distribution.name).lower()}-{version}"
    info = f"{stem}.dist-info"
    about = distribution.read_text("METADATA") or distribution.read_text("PKG-INFO") or ""
    layout = distribution.read_text("WHEEL") or _PURE
    texts = {
        "METADATA": re.sub(r"(?m)^Version: .*", f"Version: {version}", about, count=1),
        "WHEEL": layout,
        "entry_points.txt": distribution.read_text("entry_points.txt") or "",
    }
    for name in distribution.metadata.get_all("License-File") or ():
        texts[f"licenses/{name}"] = distribution.read_text(f"licenses/{name}") or ""
    files |= {f"{info}/{name}": text.encode() for name, text in texts.items()}
    files[f"{info}/RECORD"] = _record(files, f"{info}/RECORD")

    tag = re.findall(r"(?m)^Tag: (\S+)", layout)[-1]
    return f"{stem}-{tag}.whl", write_zip({name: File(data) for name, data in files.items()})


def _listed_files(distribution: Distribution) -> Iterator[tuple[str, Path]]:
    """Yield the name and path of each file of code or data that pip installed."""
    if distribution.read_text("RECORD") is None:  # an egg lists the project's sources instead
        return
    for file in distribution.files or ():
        # Leave out metadata, scripts, and the pointers of an editable installation.
        is_ours = not re.search(r"\.dist-info$|^\.\.$|\.pth$|^_+editable", file.parts[0])
        if is_ours and file.suffix != ".pyc" and (path := Path(file.locate())).is_file():
            yield file.as_posix(), path


def _package_files(package: str) -> Iterator[tuple[str, Path]]:
    """Yield the name and path of each file of a top-level package or module that is imported."""
    module = sys.modules[package]
    if not hasattr(module, "__path__"):
        yield Path(str(module.__file__)).name, Path(str(module.__file__))
    for folder in map(Path, getattr(module, "__path__", ())):
        for path in filter(Path.is_file, folder.rglob("*")):
            parts = path.relative_to(folder).parts
            if not any(part.startswith(".") or is_junk(part) for part in parts):
                yield "/".join([package, *parts]), path


def _record(files: dict[str, bytes], own_name: str) -> bytes:
    """Return a wheel's RECORD, which lists each file with its hash and size."""
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        rows.writerow([name, f"sha256={digest}", len(data)])
    rows.writerow([own_name, "", ""])
    return text.getvalue().encode()


def install_command(url: str, games: tuple[str, ...]) -> str:
    """Return the command that installs Arena and these games from the site at `url`, or ""."""
    addresses = [f"{url}/wheels/{name}" for name in wheels_for(games)]
    return " ".join(["pip", "install", *addresses]) if addresses else ""
