"""Unpacking a contest's entries for play: the config's own bots, and the uploads."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from arena.config.league import League
from arena.contest.records.uploads import Upload
from arena.errors import UsageError
from arena.plugins.entrant import Entrant, Reason
from arena.submissions import Field, gather


def own_entries(league: League, submissions: Path, earlier: Sequence[Entrant] = ()) -> Field:
    """Freeze the bots that the config itself enters. On a site, `bots/*` need not match any."""
    return gather(league, submissions, earlier, may_be_empty=True)


def unpack(league: League, upload: Upload, submissions: Path) -> Field:
    """Freeze one upload, and return the field that holds just that entry.

    If the server has lost its file or has no room for it, the entry is excluded with the kind
    "server", so that it stops nobody else.
    """
    choice, number = upload.as_entry(), upload.number
    try:
        found = gather(replace(league, bots=(choice,)), submissions)
    except (OSError, UsageError) as error:
        why = error.strerror if isinstance(error, OSError) else "its file is missing"
        said = "The server could not unpack it"
        cure = "That is not the bot's fault, and it will be tried again."
        reason = Reason("server", f"{said}.", f"{said} ({why}). {cure}")
        return Field((), (reason.excluding(upload.name),), ())
    source = f"upload {upload.path.parent.name}"  # its path would show the server's folders
    entrants = tuple(msgspec.structs.replace(each, source=source) for each in found.entrants)
    return replace(found, entrants=entrants, sources={}, numbers={upload.name: number})


def is_unpacked(entry: Field) -> bool:
    """Return whether the server did its part in `unpack`, whatever the upload turned out to be."""
    return all(out.kind != "server" for out in entry.excluded)


def name_clash(league: League, name: str) -> UsageError:
    """Return the error for a bot of the config's own that has the name of a contestant."""
    return UsageError(
        f"{league.path}: {name} is a contestant's name here, and also that of a bot in `bots`. "
        "Give that bot another `name`, or take it out."
    )
