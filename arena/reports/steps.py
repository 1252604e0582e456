"""Turning a stored match into the steps that a replay shows, in the terminal or on a page."""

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
"""The label of an eliminated seat. The label of a seat just eliminated ends with ", now out"."""


@dataclass(frozen=True)
class ReplayStep:
    """One step of a replay: an event in words, and a drawing of the position after it."""

    text: str
    scene: Scene
    move: int | None
    """The move's number, from 1, if this event is the first that a move caused. Else None."""
    seat: int | None
    private: bool
    fault: Fault | None


def seat_names(match: StoredMatch) -> list[str]:
    """Return the name of the bot in each seat, made safe to print."""
    return [printable(name) for name in match.bots]


def steps_of(match: StoredMatch) -> list[ReplayStep]:
    """Play a stored match back, and return a replay step for each of its events."""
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


def who_won(match: StoredMatch) -> str:
    places = zip(seat_names(match), match.places, strict=True)
    winners = sorted(name for name, place in places if place == 1)
    return f"{listing(winners)} {'wins' if len(winners) == 1 else 'share the win'}."


def outcome(match: StoredMatch) -> str:
    """Describe a match's result: who won and, with more than two seats, the other places."""
    names, won = seat_names(match), who_won(match)
    by_place = sorted(zip(match.places, names, strict=True))
    others = [f"{name} is {ordinal(place)}" for place, name in by_place if place > 1]
    return f"{won} {listing(others)}." if others and len(names) > 2 else won


def who_had_the_luck(match: StoredMatch) -> str:
    """Describe whom the dice favoured in a match. Empty unless its division adjusts for luck."""
    if not match.division.luck:
        return ""
    from arena.house.luck import describe_luck, measure_luck  # late, since it needs numpy

    luck = measure_luck(match.game, match.rules, match.players, [match.events()])
    return describe_luck(luck.pairs[0], seat_names(match))


def last_scene(match: StoredMatch, steps: Sequence[ReplayStep]) -> Scene:
    """Return the drawing of a match's final position, marking seats that are out or forfeited."""
    forfeited = {fault.seat for fault in match.faults}

    def settled(row: Row) -> Row:
        if row.label.endswith(f", now {OUT}"):
            row = msgspec.structs.replace(row, label=OUT, pieces=())
        if row.label == OUT and row.seat is not None and match.places[row.seat] == 1:
            row = msgspec.structs.replace(row, label="wins by forfeit")
        forfeit = ", forfeited" if row.seat in forfeited else ""
        return msgspec.structs.replace(row, label=row.label + forfeit)

    return tuple(map(settled, steps[-1].scene)) if steps else ()


def decided_by(match: StoredMatch, scene: Scene) -> str:
    """Describe any forfeit or tie-break that decided a match, which the final drawing hides.

    This reads the seats' labels in `scene`: the score comes first, and the tie-break after a comma.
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
    """Return a match as the JSON data that viewer.js plays. `notes` has remarks by move number.

    Most rows of the drawing stay the same from step to step, so steps index one shared list of
    rows.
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
        "rows": list(map(plain_row, rows)),
    }


def plain_row(row: Row) -> list[Any]:
    """Convert one row of a game's table, such as a seat's dice, to the list that felt.js draws."""
    return [row.label, [msgspec.structs.astuple(p) for p in row.pieces], row.seat, row.secret]


def fault_text(fault: Fault) -> str:
    """Return a fault in full: its message, the position that the bot faced, and its traceback."""
    position = f"The position that it faced:\n{fault.view}" if fault.view else ""
    parts = (part.strip("\n") for part in (fault.detail, position, fault.traceback))
    return printable("\n\n".join(filter(None, parts)), lines=True)
