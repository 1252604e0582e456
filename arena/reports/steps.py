"""A match as the steps that a replay shows, in the terminal and on a page alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from arena.games import Row, Scene
from arena.games.values import Faulted
from arena.match import Fault
from arena.reports.figures import ordinal
from arena.reports.wording import FAULT_KINDS
from arena.store.match import StoredMatch
from arena.text import listing, printable

OUT = "out"
"""The label of a seat that is out. One that has just gone out ends with ", now out"."""


@dataclass(frozen=True)
class ReplayStep:
    """One event, and the table after it."""

    text: str
    scene: Scene
    move: int | None
    """The move's number, from 1, if this is the first event that it caused."""
    seat: int | None
    private: bool
    fault: Fault | None


def seat_names(match: StoredMatch) -> list[str]:
    return [printable(name) for name in match.bots]


def steps_of(match: StoredMatch) -> list[ReplayStep]:
    move_of_event, made = {}, 0
    for state, action in match.steps():
        if action is not None:
            made += 1
            move_of_event[len(state.events)] = made
    names, events = seat_names(match), state.events
    scenes = match.game.draw(match.rules, len(names), events)
    forfeited: dict[int | None, Fault] = {}
    steps = []
    for number, (event, scene) in enumerate(zip(events, scenes, strict=True)):
        seat, move, fault = getattr(event, "seat", None), move_of_event.get(number), None
        if isinstance(event, Faulted):
            fault = forfeited[seat] = next(f for f in match.faults if f.seat == seat)
            text = f"{names[event.seat]} forfeits: {FAULT_KINDS[fault.kind][0]}."
        else:
            text = match.game.describe(event, names)
            if move and seat in forfeited:
                text += " (fallback move)"
        steps.append(ReplayStep(printable(text), scene, move, seat, event.private, fault))
    return steps


def outcome(match: StoredMatch) -> str:
    names = seat_names(match)
    by_place = sorted(zip(match.places, names, strict=True))
    winners = [name for place, name in by_place if place == 1]
    won = f"{listing(winners)} {'wins' if len(winners) == 1 else 'share the win'}."
    others = [f"{name} is {ordinal(place)}" for place, name in by_place if place > 1]
    return f"{won} {listing(others)}." if others and len(names) > 2 else won


def who_had_the_luck(match: StoredMatch) -> str:
    """Empty unless the match's division is adjusted for luck."""
    if not match.division.luck:
        return ""
    from arena.house.luck import describe_luck, measure_luck  # late, since it needs numpy

    luck = measure_luck(match.game, match.rules, match.players, [match.events()])
    return describe_luck(luck.pairs[0], seat_names(match))


def last_scene(match: StoredMatch, steps: Sequence[ReplayStep]) -> Scene:
    """The table once the last event is over, when a seat that is out holds nothing."""
    forfeited = {fault.seat for fault in match.faults}

    def settled(row: Row) -> Row:
        if row.label.endswith(f", now {OUT}"):
            row = msgspec.structs.replace(row, label=OUT, pieces=())
        forfeit = ", forfeited" if row.seat in forfeited else ""
        return msgspec.structs.replace(row, label=row.label + forfeit)

    return tuple(map(settled, steps[-1].scene)) if steps else ()


def decided_by(match: StoredMatch, scene: Scene) -> str:
    """The forfeits and the tie-break, which the table alone would not show.

    A seat's label starts with what it holds. After a comma comes what would break a tie.
    """
    names = seat_names(match)
    sentences = [
        f"{names[fault.seat]} forfeited ({FAULT_KINDS[fault.kind][0]}), "
        f"and so is {ordinal(match.places[fault.seat])} whatever the table shows."
        for fault in match.faults
    ]
    forfeited = {fault.seat for fault in match.faults}
    held = {
        r.seat: r.label.partition(", ")
        for r in scene
        if r.seat is not None and r.seat not in forfeited
    }
    winner = match.places.index(1)
    if winner in held:
        score, _, best = held[winner]
        level = [seat for seat in held if held[seat][0] == score and match.places[seat] > 1]
        if level and best:
            rivals = listing(f"{names[seat]} has {held[seat][2]}" for seat in level)
            sentences.append(
                f"Level on {score}, {names[winner]} wins the tie-break with {best}: {rivals}."
            )
    return " ".join(sentences)


def viewer_data(match: StoredMatch, notes: Mapping[int, str] | None = None) -> dict[str, Any]:
    """What viewer.js plays. `notes` has remarks on moves, by their numbers.

    Most rows outlast an event, so steps point into one list of them.
    """
    rows: dict[Row, int] = {}
    shown = steps_of(match)
    steps = [
        {
            "text": step.text,
            "rows": [rows.setdefault(row, len(rows)) for row in step.scene],
            "seat": step.seat,
        }
        | ({"fault": fault_text(step.fault)} if step.fault else {})
        | ({"note": notes[step.move]} if notes and step.move and step.move in notes else {})
        for step in shown
    ]
    end = last_scene(match, shown)
    ending = {
        "rows": [rows.setdefault(row, len(rows)) for row in end],
        "note": f"{decided_by(match, end)} {who_had_the_luck(match)}".strip(),
    }
    return {
        "names": seat_names(match),
        "places": [ordinal(place) for place in match.places],
        "outcome": outcome(match),
        "steps": steps,
        "ending": ending,
        "rows": [
            [row.label, [msgspec.structs.astuple(p) for p in row.pieces], row.seat, row.secret]
            for row in rows
        ],
    }


def fault_text(fault: Fault) -> str:
    position = f"The position that it faced:\n{fault.view}" if fault.view else ""
    parts = (part.strip("\n") for part in (fault.detail, position, fault.traceback))
    return printable("\n\n".join(filter(None, parts)), lines=True)
