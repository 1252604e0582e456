"""Pig as the referee sees it. All that follows `fallback` is optional."""

from collections.abc import Iterator, Sequence
from types import MappingProxyType

from arena.games import Action, Dice, Event, Game, Piece, Row, Scene, Statistic

from .rules import Held, Hold, Roll, Rolled, Rules, State, View


def _lucky_points(events: Sequence[Event], players: int) -> list[float]:
    """What each seat's rolls did to its pots, less what they do on average."""
    points, pot = [0.0] * players, 0
    for event in events:
        if isinstance(event, Rolled):
            change = event.face if event.face > 1 else -pot
            points[event.seat] += change - (2 + 3 + 4 + 5 + 6 - pot) / 6
            pot += change
        elif isinstance(event, Held):
            pot = 0
    return points


class Pig(Game):
    name = "pig"
    title = "Pig"
    players = range(2, 7)
    presets = MappingProxyType({"standard": Rules(), "quick": Rules(goal=30)})
    view_type = View
    event_types = (Rolled, Held)
    actions = (Roll(), Hold())

    def start(self, rules: Rules, players: int, dice: Dice) -> State:
        return State(View(0, rules, (0,) * players), dice)

    def fallback(self, view: View) -> Action:
        return Hold() if view.pot else Roll()

    move_help = "Type r to roll or h to hold."
    counters = ("turns", "holds", "banked")
    statistics = (
        Statistic("hold_rate", "Holds", "Turns that bank their pot.", "holds", "turns"),
        Statistic("pot", "Pot banked", "The average pot held.", "banked", "holds", percent=False),
    )

    def count_style(self, events: Sequence[Event], players: int) -> list[tuple[int, int, int]]:
        counts = []
        for seat in range(players):
            pots = [e.pot for e in events if isinstance(e, Held) and e.seat == seat]
            counts.append((len(pots) + events.count(Rolled(seat, 1)), len(pots), sum(pots)))
        return counts

    luck_version = 1

    def luck(
        self, rules: Rules, players: int, matches: Sequence[Sequence[Event]]
    ) -> tuple[list[list[list[float]]], list[list[float]]]:
        worth = 0.8 / rules.goal  # about what a point adds to the chance of beating a rival
        points = [_lucky_points(events, players) for events in matches]
        pairs = [[[worth * (own - rival) for rival in seats] for own in seats] for seats in points]
        return pairs, [[sum(row) / (players - 1) for row in match] for match in pairs]

    def describe(self, event: Rolled | Held, names: Sequence[str]) -> str:
        if isinstance(event, Held):
            return f"{names[event.seat]} banks {event.pot}."
        return f"{names[event.seat]} rolls a {event.face}{' and busts' * (event.face == 1)}."

    def describe_view(self, view: View, names: Sequence[str]) -> str:
        scores = ", ".join(f"{n} {score}" for n, score in zip(names, view.scores, strict=True))
        return f"Banked: {scores}. First to {view.rules.goal} wins.\nPot: {view.pot}"

    def draw(self, rules: Rules, players: int, events: Sequence[Event]) -> Iterator[Scene]:
        scores = [0] * players
        pot: list[int] = []
        for event in events:
            if isinstance(event, Rolled):
                pot.append(event.face)
            elif isinstance(event, Held):
                scores[event.seat] += event.pot
            yield (
                Row("Pot", tuple(Piece("die", face, marked=face == 1) for face in pot)),
                *(Row("banked", (Piece("text", n),), seat) for seat, n in enumerate(scores)),
            )
            if isinstance(event, Held) or 1 in pot:
                pot = []
