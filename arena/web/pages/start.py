"""What a newcomer reads first: the start page, the starter kit and the wheels."""

import io
import platform
import threading
import time
from functools import cache, lru_cache

from flask import Blueprint, abort, redirect, render_template, send_file, url_for
from flask.typing import ResponseReturnValue

from arena.contest.records.uploads import BYTES_A_DAY
from arena.games.registry import find_game
from arena.hosting.builds.building import working_languages
from arena.hosting.libraries import libraries_for_bots
from arena.plugins.languages import Language
from arena.submissions.files import MOST_BYTES
from arena.web.pages.access import site, site_address
from arena.web.pages.learn import rules_of
from arena.web.starter_kit import starter_kit
from arena.web.wheels import install_command, wheels_for

routes = Blueprint("start", __name__)
_SECONDS_BETWEEN_LOOKS = 60

_looking = threading.Lock()
_libraries = cache(libraries_for_bots)


def _languages() -> dict[Language, str]:
    """Return the languages that this machine can build, as it was within the last minute."""
    with _looking:  # so that a crowd of visitors causes one look
        return _languages_at(site().league.sandbox != "off", time.time() // _SECONDS_BETWEEN_LOOKS)


@lru_cache(maxsize=1)
def _languages_at(confined: bool, _period: float) -> dict[Language, str]:
    return working_languages(confined)


@routes.get("/")
def page() -> ResponseReturnValue:
    return render_template(
        "start.html",
        game=find_game,
        rules_of=rules_of,
        libraries=_libraries(),
        languages=_languages(),
        install=install_command(site_address(), site().league.games),
        python=platform.python_version(),
        most_mb=MOST_BYTES >> 20,
        allowance_mb=BYTES_A_DAY >> 20,
        own_bots=site().contest.own_bots,
    )


@routes.get("/starter.zip")
def kit() -> ResponseReturnValue:
    """Send the starter kit as a zip."""
    league = site().league
    if league.starter and not league.starter.path.exists():
        abort(404, "The starter that the config names is missing. Tell the organiser.")
    packed = io.BytesIO(starter_kit(league, site_address(), _languages()))
    return send_file(packed, as_attachment=True, download_name=f"{league.name}-starter.zip")


@routes.get("/wheels/")
@routes.get("/wheels/<name>")
def wheel(name: str = "") -> ResponseReturnValue:
    """Send a wheel of the running Arena or of a game plugin, or else lead to their command."""
    if not name:
        return redirect(url_for("start.page", _anchor="languages"))
    wheels = wheels_for(site().league.games)
    if name not in wheels:
        abort(404, "That wheel is out of date. The start page has the command for the new one.")
    return send_file(io.BytesIO(wheels[name]), as_attachment=True, download_name=name)
