"""The starter kit: a zip with a first bot, a README and a config, for contestants to download.

The config is built from public settings, not copied, so that it cannot leak a secret.
"""

import io
import zipfile

import msgspec
import yaml

from arena.config.league import League
from arena.games.registry import find_game
from arena.kit.scaffold import first_rival, starter
from arena.reports.figures import compare_options
from arena.submissions.folders import read_folder

_README = """\
A first bot for {name}

Edit {bot}, and upload it at {url}/entry. A browser is all that you need.

With Arena installed, you can also try it on your own machine, from this folder:

    arena check {bot} --config league.yaml
    arena compare {bot} {rival} {table}
    arena submit {bot} --to {url} --token YOUR_TOKEN
"""


def starter_kit(league: League, url: str) -> bytes:
    """Return the starter kit's zip, with the organiser's starter bot or else Arena's own."""
    games = [find_game(name) for name in dict.fromkeys(d.game for d in league.divisions)]
    bots = _organisers_starter(league) or {
        f"my_{game.name}_bot.py": starter(game, "my_bot").encode() for game in games
    }
    first = f"bots/{next(iter(bots)).partition('/')[0]}"
    words = {"name": league.name, "url": url, "rival": first_rival(games[0])}
    words["table"] = compare_options(league.divisions[0])
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as kit:
        kit.writestr("README.txt", _README.format(bot=first, **words))
        kit.writestr("league.yaml", _public_config(league))
        for name, code in bots.items():
            kit.writestr(f"bots/{name}", code)
    return buffer.getvalue()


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
        "divisions": [{key: getattr(each, key) for key in keys} for each in league.divisions],
        "limits": msgspec.structs.asdict(league.limits),
        "house_code": league.house_code,
    }
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
