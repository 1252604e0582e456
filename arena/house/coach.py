"""The coach, which finds one seat's costliest moves in a match, as judged by the house expert."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from arena.errors import UsageError
from arena.games import Action, Game, State
from arena.house import expert
from arena.house.expert.advice import Advice
from arena.match import public
from arena.text import counted, listing, printable

LEAST_COST = 0.01  # smaller estimates are within the experts' own error
_MOST_SHOWN = 5
_WIDTH = 88


@dataclass(frozen=True)
class JudgedMove:
    """A move that a player made, with the view it was made from and the expert's advice on it."""

    number: int
    """The move's number in the match, from 1, counting every seat's moves."""
    view: Any
    played: Action
    advice: Advice


def judge(
    game: Game,
    steps: Iterable[tuple[State, Action | None]],
    seat: int,
    first: int = 1,
    most: int | None = None,
) -> list[JudgedMove]:
    """Return the expert's `verdicts` on one seat's moves as a list, or only on the next `most`."""
    return list(islice(verdicts(game, steps, seat, first), most))


def verdicts(
    game: Game, steps: Iterable[tuple[State, Action | None]], seat: int, first: int = 1
) -> Iterator[JudgedMove]:
    """Yield the expert's verdict on each move that `seat` made, from move number `first` on.

    `steps` holds the state before each move, with that move. The expert sees only what the seat
    saw: its view and the public events so far. The verdicts stop at the seat's first fault, since
    the referee makes the seat's moves from then on.
    """
    reviewer = _expert_for(game)
    told = 0
    for number, (state, played) in enumerate(steps, 1):
        if played is None or state.to_move != seat:
            continue
        news: list[Any] = public(state.events[told:])
        told = len(state.events)
        if any(event.type == "fault" and event.seat == seat for event in news):
            break
        for event in news:
            reviewer.observe(event)
        if number >= first:
            view = state.view()
            yield JudgedMove(number, view, played, reviewer.review(view, played))


def review(
    game: Game, steps: Iterable[tuple[State, Action | None]], seat: int, names: Sequence[str]
) -> str:
    """Return a printable review of one seat's costliest moves in a match.

    `names` has a name for each seat.
    """
    names = [printable(name) for name in names]
    judged = judge(game, steps, seat)
    if not judged:
        return f"{names[seat]} made no move of its own in this match, so there is none to review."

    mistakes = [verdict for verdict in judged if verdict.advice.cost >= LEAST_COST]
    mistakes.sort(key=lambda verdict: -verdict.advice.cost)
    opening = f"{names[seat]} made {counted(len(judged), 'move')}."
    least = f"the chance of winning the match by {100 * LEAST_COST:g} percentage point or more"
    if not mistakes:
        kind = "exact figures" if all(v.advice.exact for v in judged) else "estimates"
        return _wrap(f"{opening} No mistakes found: by the expert's {kind}, none lowered {least}.")

    shown = mistakes[:_MOST_SHOWN]
    cut = f" Here are the costliest {len(shown)}." if len(shown) < len(mistakes) else ""
    return "\n\n".join(
        [
            _wrap(f"{opening} Of those, {len(mistakes):,} lowered {least}.{cut}"),
            *(_describe(game, verdict, names) for verdict in shown),
            _wrap(
                f"Moves are judged only on what {names[seat]} could see, not on how the dice fell. "
                "The estimates come from the expert's model of the rest of the match. "
                "A cost of 5 percentage points is a fall such as from 40% to 35%."
            ),
        ]
    )


def _expert_for(game: Game) -> Any:
    experts = {kind.game: kind for kind in expert.arena_bots()}
    if game.name not in experts:
        raise UsageError(
            f"There is no house expert for {game.name}, so its matches cannot be reviewed. "
            f"The coach knows {listing(experts)}."
        )
    return experts[game.name]()


def explain(game: Game, verdict: JudgedMove, names: Sequence[str]) -> str:
    """Return text that shows a judged move: the position, the move played, the expert's move and
    the expert's reason."""
    lines = [
        game.describe_view(verdict.view, names),
        f"Played: {verdict.played!r}",
        f"Expert: {verdict.advice.best!r}",
        verdict.advice.why,
    ]
    return "\n".join(lines)


def _describe(game: Game, verdict: JudgedMove, names: Sequence[str]) -> str:
    advice = verdict.advice
    points = f"{100 * advice.cost:.1f} percentage points"
    cost = f"{points} (exact)" if advice.exact else f"about {points} (estimate)"
    *lines, why = explain(game, verdict, names).split("\n")
    body = textwrap.indent("\n".join([*lines, _wrap(why)]), "  ")
    return f"Move {verdict.number} cost {cost}\n{body}"


def _wrap(text: str) -> str:
    return textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False)
