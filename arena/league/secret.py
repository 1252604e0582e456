"""Revealing a contest's secret seed, and refusing new or changed bots under a revealed seed."""

import contextlib
import json
from collections.abc import Iterable
from pathlib import Path

from arena.config.league import League
from arena.errors import ArenaError, UsageError
from arena.plugins.entrant import Entrant
from arena.store.database import SUBMISSIONS_NAME
from arena.store.writer import Writer
from arena.submissions import gather
from arena.text import listing, shorten

_KNOWN_AT_REVEAL = "entrants at reveal"


def _identities(entrants: Iterable[Entrant]) -> list[list[str]]:
    # The name counts too, since the dice are derived from it.
    return [[e.name, e.fingerprint] for e in entrants if e.plugin.kind != "house"]


def reveal(store: Writer, seed: str, league: League, folder: Path) -> None:
    """Record that the seed is now public, and which entries existed at that moment."""
    if store.is_revealed(seed):
        return
    manifest = store.run()
    entrants = list(manifest.entrants) if manifest else []
    with contextlib.suppress(UsageError):
        entrants += gather(league, folder / SUBMISSIONS_NAME).entrants
    store.set_meta(_KNOWN_AT_REVEAL, json.dumps(_identities(entrants)))
    store.set_meta("revealed", seed)


def check_unspent(store: Writer, seed: str, entrants: Iterable[Entrant]) -> None:
    """Raise ArenaError if the seed has been revealed and any entry is new or changed since."""
    if not store.is_revealed(seed):
        return
    known = json.loads(store.meta(_KNOWN_AT_REVEAL) or "[]")
    if changed := [identity[0] for identity in _identities(entrants) if identity not in known]:
        raise ArenaError(
            "These bots were added or changed after the seed was revealed, so they could know the "
            f"dice: {shorten(listing(changed), 200)}. Use --fresh to play with a new seed."
        )
