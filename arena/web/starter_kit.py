"""The starter kit: a zip with first bots, a README and a config, for contestants to download.

The config is built from public settings, not copied, so that it cannot leak a secret.
"""

import io
import re
import textwrap
import zipfile
from collections.abc import Iterable

import msgspec
import yaml

from arena.config.league import League
from arena.files.decoding import decode
from arena.games.registry import find_game
from arena.kit.scaffold import first_rival, starter, starter_folder
from arena.plugins.languages import Language
from arena.reports.figures import compare_command
from arena.submissions.folders import read_folder
from arena.web.wheels import install_command

CONFIG = "league.yaml"
"""What the contest's config is called in the kit."""
_README = """\
A first bot for {name}

Edit {bot}, and upload it at {url}/entry. A browser is all that you need, and
{url}/learn/first-bot shows what to do.
{several}
{others}To try a bot on your own machine too, install Arena. It needs Python 3.11 or later:

    python3 -m venv arena-env
    source arena-env/bin/activate      (on Windows: arena-env\\Scripts\\activate)
    {install}

Then, from this folder:

    arena check {bot} --config league.yaml
    {compare}
    arena submit {bot} --to {url} --token YOUR_TOKEN
"""
_SEVERAL_GAMES = """
Each upload replaces the last. To play in every game, zip a file for each, and upload the zip.
"""
_OTHER_LANGUAGES = """\
For another language, edit one of these files instead. Zip the folder that it is in, and upload
that. The server builds it, so you need no compiler. The commands below take that folder too.

{files}

"""


def starter_kit(league: League, url: str, languages: Iterable[Language] = ()) -> bytes:
    """Return the starter kit's zip, with the organiser's starter bot or else Arena's own.

    It also has Arena's starters in `languages`.
    """
    games = [find_game(name) for name in league.games]
    bots = _organisers_starter(league) or {
        f"my_{game.name}_bot.py": starter(game, "my_bot").encode() for game in games
    }
    folders = {
        f"{language.name}/{game.name}-starter": files
        for language in languages
        for game in games
        if (files := starter_folder(game, language))
    }
    to_edit = "\n".join(f"    {folder}/{next(iter(files))}" for folder, files in folders.items())
    first = f"bots/{next(iter(bots)).partition('/')[0]}"
    words = {"name": league.name, "url": url}
    words["compare"] = compare_command(
        first, first_rival(games[0]), league.practice_divisions[0], CONFIG
    )
    words["several"] = _SEVERAL_GAMES if len(games) > 1 else ""
    words["others"] = _OTHER_LANGUAGES.format(files=to_edit) if folders else ""
    words["install"] = install_command(url, league.games)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as kit:
        kit.writestr("README.txt", _README.format(bot=first, **words))
        kit.writestr(CONFIG, _public_config(league))
        for name, code in bots.items():
            kit.writestr(f"bots/{name}", code)
        for folder, files in folders.items():
            for name, text in files.items():
                kit.writestr(f"{folder}/{name}", text)
    return buffer.getvalue()


def starter_in_one_file(league: League) -> str:
    """Return the code of a first bot that plays every game of the contest.

    It is the organiser's starter if that is one Python file, and otherwise Arena's own, joined.
    """
    if league.starter and league.starter.path.suffix == ".py" and league.starter.path.is_file():
        return decode(league.starter.path.read_bytes()).text
    imports, bodies, classes = dict[str, None](), [], []
    for name in league.games:
        code = starter(find_game(name), f"my_{name}_bot")
        head, _, rest = code.partition("\nclass ")
        imports |= dict.fromkeys(re.findall(r"(?m)^from .*", head))
        ideas = textwrap.indent(code.split('"""')[1].strip().replace("\n\n", "\n"), "# ")
        bodies.append(f"{ideas}\nclass {rest.partition('@hookimpl')[0].strip()}")
        classes.append(rest.partition("(")[0])
    hook = f"@hookimpl\ndef arena_bots():\n    return [{', '.join(classes)}]\n"
    return "\n\n\n".join(["\n".join(imports), *bodies, hook])


def _organisers_starter(league: League) -> dict[str, bytes]:
    if league.starter is None:
        return {}
    path = league.starter.path
    if path.is_dir():
        return {f"starter/{name}": file.data for name, file in read_folder(path, set()).items()}
    return {path.name: path.read_bytes()}


def _public_config(league: League) -> str:
    keys = "name", "game", "players", "rules", "score", "matches_per_bot"
    config = {
        "name": league.name,
        "bots": ["random", "steady", "bots/*"],
        "divisions": [{key: getattr(d, key) for key in keys} for d in league.practice_divisions],
        "limits": msgspec.structs.asdict(league.limits),
        "house_code": league.house_code,
    }
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
