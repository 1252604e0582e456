"""Arena as a contestant gets it: a wheel, installed far from this checkout, in an empty folder."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path
from unittest import mock

import pytest

from arena.web.manual import PAGES
from tests.support import ARENA, ROOT, Contest, needs_node
from tests.web.served import Server

pytestmark = pytest.mark.slow

OFFLINE = ("--no-deps", "--no-index", "--no-compile", "--disable-pip-version-check")


class Installation:
    """A virtual environment that borrows this one's libraries, but not its editable Arena."""

    def __init__(self, folder):
        venv.create(folder, symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
        self.scripts, self.site = Path(paths["scripts"]), Path(paths["purelib"])
        # Python reads no .pth file in a folder that a .pth file names.
        borrowed = {sysconfig.get_path("purelib"), sysconfig.get_path("platlib")}
        (self.site / "borrowed.pth").write_text("\n".join(borrowed), encoding="utf-8")

    def run(self, program, *arguments, cwd):
        clean = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "PYTEST"))}
        done = subprocess.run(
            [self.scripts / program, *arguments],
            cwd=cwd,
            env=clean | {"PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(self, *arguments, cwd):
        self.run("python", "-m", "pip", "install", *OFFLINE, *arguments, cwd=cwd)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, cwd=folder, check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("venv"))
    installation.install("--ignore-installed", wheel, cwd=wheel.parent)
    return installation


def test_it_holds_the_whole_package_and_nothing_else(wheel):
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    files = (path for path in (ROOT / "arena").rglob("*") if path.is_file())
    manual = {f"arena/web/{page}.md" for page in PAGES}
    assert shipped - manual == {
        p.relative_to(ROOT).as_posix() for p in files if "__pycache__" not in p.parts
    }
    assert "arena/web/rules.md" in manual <= shipped
    kinds = {Path(name).suffix for name in shipped}
    assert {".html", ".css", ".js", ".npz", ".json", ".txt", ".typed"} <= kinds


def test_help_comes_from_the_wheel_and_imports_neither_numpy_nor_scipy(installed, tmp_path):
    code = (
        "import arena.cli, atexit, json, sys\n"
        "atexit.register(lambda: print(json.dumps([arena.__file__, sys.path, [*sys.modules]])))\n"
        "arena.cli.main()"
    )
    *usage, last = installed.run("python", "-c", code, "--help", cwd=tmp_path).splitlines()
    file, path, modules = json.loads(last)
    assert Path(file).is_relative_to(installed.site) and str(ROOT) not in path
    assert "compare" in "".join(usage)
    assert not {"numpy", "scipy"} & set(modules)


def test_a_contestant_goes_from_nothing_to_a_league(installed, tmp_path):
    def arena(line):
        return installed.run("arena", *line.split(), cwd=tmp_path)

    arena("init .")
    arena("new mine --game perudo")
    assert "would be accepted" in arena("check bots/mine.py")
    compared = arena("compare bots/mine.py random --game perudo --seed 1 --workers 1 --json")
    assert json.loads(compared)["verdict"] == "better"

    arena("new My-Pack --game perudo --package")
    installed.install("--no-build-isolation", "./My-Pack", cwd=tmp_path)
    assert "5 passed" in installed.run("python", "-m", "pytest", "My-Pack", cwd=tmp_path)
    (tmp_path / "My-Pack").rename(tmp_path / ".gone")
    assert any("My-Pack" in line and "0.1.0" in line for line in arena("bots").splitlines())

    config = tmp_path / "configs" / "league.yaml"
    text = config.read_text(encoding="utf-8").replace("  - steady\n", "  - steady\n  - My-Pack\n")
    config.write_text(text.replace("200", "20"), encoding="utf-8")
    arena("run configs/league.yaml --workers 1")
    report = json.loads((tmp_path / "results" / "league" / "report.json").read_bytes())
    assert (report["complete"], report["excluded"]) == (True, [])
    assert report["sandbox"] == ("confined" if sys.platform == "linux" else "process")
    lines = [line for division in report["divisions"] for line in division["ranking"]]
    assert {line["bot"] for line in lines} == {"random", "steady", "example", "mine", "My-Pack"}
    assert all(line["matches"] and not line["faults"] for line in lines)

    matches = map(json.loads, arena("export results/league").splitlines())
    match = next(match for match in matches if "My-Pack" in match["bots"])
    assert "exactly as stored" in arena(f"replay results/league {match['id']} --debug My-Pack")


@pytest.fixture
def from_git(tmp_path):
    """An installation from the git URL of a repository that has this checkout's present files."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listed = subprocess.run(listing, cwd=ROOT, capture_output=True, encoding="utf-8")
    if listed.returncode:
        pytest.skip("needs a git checkout")
    for name in filter(lambda name: (ROOT / name).is_file(), listed.stdout.split("\0")):
        (tmp_path / "repository" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / "repository" / name)
    commit = "-c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm all"
    for command in ("init -q", "add .", commit):
        subprocess.run(["git", *command.split()], cwd=tmp_path / "repository", check=True)
    installation, url = Installation(tmp_path / "venv"), (tmp_path / "repository").as_uri()
    options = "--no-build-isolation", "--ignore-installed"
    installation.install(*options, f"git+{url}", cwd=tmp_path)
    return installation


@needs_node
def test_from_a_git_url_a_built_starter_plays_and_a_site_has_its_manual(from_git, tmp_path):
    contest = Contest(tmp_path / "contest").configure(["random", "bots/*"], matches=4)
    for line in ("new mine --game perudo --language javascript", "run league.yaml --out tried"):
        from_git.run("arena", *line.split(), cwd=contest.folder)
    report = json.loads((contest.folder / "tried" / "report.json").read_bytes())
    assert [line["faults"] for line in report["divisions"][0]["ranking"]] == [{}, {}]
    with (
        mock.patch("tests.web.served.ARENA", [from_git.scripts / "arena"]),
        Server(contest) as site,
    ):
        assert all(site.organiser.ask(f"/learn/{page}").status == 200 for page in PAGES)


def test_a_site_hands_out_itself_and_its_game(installed, tmp_path):
    """The site runs once from this clone, and once from a wheel beside a game plugin."""
    pig = shutil.copytree(ROOT / "tests" / "pig", tmp_path / "pig")
    installed.install("--no-build-isolation", pig, cwd=tmp_path)
    home = Installation(tmp_path / "home")
    for game, program in (("perudo", ARENA), ("pig", [installed.scripts / "arena"])):
        contest = Contest(tmp_path / f"{game}-contest").configure(
            ["random"], division={"game": game}
        )
        with mock.patch("tests.web.served.ARENA", program), Server(contest) as server:
            page = server.organiser.ask("/").text
            urls = re.search(r'value="pip install ([^"]+)"', page)[1].split()
            home.install("--proxy=", "--no-cache-dir", *urls, cwd=tmp_path)
        assert len(urls) == (2 if game == "pig" else 1)
        home.run("arena", "new", game, "--game", game, cwd=contest.folder)
        assert "would be accepted" in home.run(
            "arena", "check", game, "--seconds=9", cwd=contest.folder
        )
        files = [
            {p.relative_to(at) for p in at.glob("arena/**/*.*") if p.suffix != ".pyc"}
            for at in (home.site, installed.site)
        ]
        assert files[0] == files[1]
