"""Choosing the few matches that a report lets its reader watch."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from arena.rating import Ratings
from arena.reports.model import Featured
from arena.standings.tally import Tally
from arena.store.match import BrokenMatch, StoredMatch

MOST_FAULTS = 10
_CANDIDATE_DEALS = 8
_LEAST_UPSET_ELO = 10


def choose_featured(
    tally: Tally, ratings: Ratings, order: Sequence[int], display_name: Callable[[str], str]
) -> tuple[Featured, ...]:
    """Choose a division's matches to replay: a close finish, the biggest upset and first faults.

    `order` lists the bots best first. `display_name` maps a bot's name to the name to show.
    """
    if not ratings.parts:
        return ()
    chosen: dict[tuple[str, str | None], Featured] = {}
    for found in (
        *_close_finish(tally, order),
        *_upset(tally, ratings, display_name),
        *_first_faults(tally, order, display_name),
    ):
        match = replace(found.match, bots=tuple(map(display_name, found.match.bots)))
        chosen.setdefault((match.id, found.faulty_bot), replace(found, match=match))
    return tuple(chosen.values())


def _close_finish(tally: Tally, order: Sequence[int]) -> Iterator[Featured]:
    """Yield the closest of a few fault-free matches, between the top two bots if they met."""
    usable = tally.sound.any(axis=1)
    for leader in order[:2]:
        with_leader = usable & (tally.tables == leader).any(axis=1)
        usable = with_leader if with_leader.any() else usable
    candidates = [
        tally.match(deal, rotation)
        for deal in np.flatnonzero(usable)[:_CANDIDATE_DEALS].tolist()
        for rotation in np.flatnonzero(tally.sound[deal])[:2].tolist()
    ]
    if candidates:
        closest = min(candidates, key=lambda match: (_margin(match), -len(match.moves)))
        why = f"The closest of {len(candidates)} matches at the top of the ranking."
        yield Featured("A close finish", why, closest)


def _margin(match: StoredMatch) -> float:
    """Return the gap between the final scores of a match's top two bots, to find close finishes.

    A score is the number that starts a seat's label in the game's drawing of the final position.
    Without such numbers, the gap is infinite unless first place was tied.
    """
    if match.places.count(1) > 1:
        return 0
    try:
        scenes = deque(match.game.draw(match.rules, len(match.bots), match.events()), maxlen=1)
    except BrokenMatch:
        return float("inf")
    held = {
        row.seat: int(number[0])
        for scene in scenes
        for row in scene
        if row.seat is not None and (number := re.match(r"\d+", row.label))
    }
    first, second = sorted(range(len(match.bots)), key=match.places.__getitem__)[:2]
    return abs(held[first] - held[second]) if {first, second} <= held.keys() else float("inf")


def _upset(
    tally: Tally, ratings: Ratings, display_name: Callable[[str], str]
) -> Iterator[Featured]:
    """Yield the fault-free match whose winner was rated furthest below an opponent, if any was."""
    elos = np.array([line.elo or 0 for line in ratings.bots], dtype=np.float32)[tally.tables]
    places = tally.results.places
    outright = tally.sound & ((places == 1).sum(axis=2, dtype=np.int8) == 1)
    won = (places == 1) & outright[:, :, None]
    deficits = np.where(won.any(axis=1), elos.max(axis=1, keepdims=True) - elos, 0)
    deal, winner = divmod(int(deficits.argmax()), tally.results.seats)
    if deficits[deal, winner] >= _LEAST_UPSET_ELO:
        underdog, favourite = (
            display_name(tally.names[tally.tables[deal, at]])
            for at in (winner, elos[deal].argmax())
        )
        why = f"{underdog} beats {favourite}, rated {deficits[deal, winner]:.0f} Elo higher."
        yield Featured("An upset", why, tally.match(deal, int(won[deal, :, winner].argmax())))


def _first_faults(
    tally: Tally, order: Sequence[int], display_name: Callable[[str], str]
) -> Iterator[Featured]:
    """Yield the match of each bot's first fault, for the highest-ranked bots that have faults."""
    for bot in [bot for bot in order if tally.faults[bot]][:MOST_FAULTS]:
        alike = next(iter(tally.faults[bot].values()))
        first, name = next(iter(alike.values())), display_name(tally.names[bot])
        why = f"{name} forfeits after move {first.example.at}."
        if not first.example.at:
            why = f"{name} forfeits before any move is made."
        yield Featured(f"First fault of {name}", why, first.match, faulty_bot=name)
