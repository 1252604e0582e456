"""A match between a person at the terminal and bots, for `arena play`.

The league's own referee runs the match, so a bot's faults are handled as in a league.
"""

import textwrap
from collections.abc import Sequence
from random import Random
from typing import Any

from arena.errors import UsageError
from arena.games import Action, Event, Game, IllegalMove, Rules
from arena.games.options import options_of
from arena.games.values import Faulted
from arena.hosting import wire
from arena.hosting.handle import Host
from arena.hosting.pool import Conditions, HostPool
from arena.hosting.seat import Seat
from arena.kit.shell import show
from arena.match.seeds import single_match_key
from arena.plugins.entrant import Entrant, Plugin
from arena.reports.figures import ordinal, rules_in_words
from arena.reports.wording import FAULT_KINDS
from arena.runner.qualifier import load
from arena.runner.referee import Referee
from arena.runner.seating import HostQueue
from arena.text import listing, printable, shorten

_PERSON = "Human"
_ASKS_FOR_MOVES = ("?", "help", "moves", "legal", "legal moves", "list")
_ASKS_TO_LEAVE = ("q", "quit", "exit")
_OTHER_WORDS = "Type ? for the legal moves, or q to leave."
_WIDTH = 80


class PlayerLeft(Exception):
    """Raised when the person quits, or their input ends, before the match is over."""


def play_with_person(
    pool: HostPool,
    conditions: Conditions,
    game: Game,
    rules: Rules,
    rivals: Sequence[Entrant],
    seat: int,
    seed: str,
) -> None:
    """Play one match with the person at the terminal in `seat`, and print the result.

    `rivals` fill the other seats, in order. Raises PlayerLeft if the person quits.
    """
    referee = Referee(pool, game, rules, conditions)
    table = [*rivals[:seat], Entrant.of(_PERSON, Plugin("house", "", ""), {}, ""), *rivals[seat:]]
    names = _distinct([entrant.name for entrant in table], keep=seat)
    queues = [referee.queue(entrant, number) for number, entrant in enumerate(table)]
    for queue in queues:
        is_person = queue is queues[seat]
        queue.host = _Terminal(game, names) if is_person else _start(queue, pool, game, conditions)

    show(f"{game.title}. {rules_in_words(options_of(rules))}")
    show(f"At the table, in order: {listing(names)}. You are {_PERSON}.")
    show(f"{game.move_help}\n{_OTHER_WORDS}\n")
    match = referee.seat(single_match_key(seed), queues)
    referee.play([[match]], conditions.limits.strikes)

    show("")
    for fault in match.faults:  # only now, since a fault's detail may reveal the bot's dice
        show(f"{names[fault.seat]} forfeited. {printable(fault.detail)}")
    places = match.places
    *_, table_at_the_end = (), *game.draw(rules, len(names), match.state.events)
    if held := [f"{names[r.seat]} had {r.label}" for r in table_at_the_end if r.seat is not None]:
        show(f"At the last move, {listing(held)}.")
    for place, number in sorted(zip(places, range(len(places)), strict=True)):
        show(f"{ordinal(place)}  {names[number]}")
    if places[seat] > 1:
        show(f"You came {ordinal(places[seat])}.")
    else:
        show("You win!" if places.count(1) == 1 else "You share the win.")


def _start(queue: HostQueue, pool: HostPool, game: Game, conditions: Conditions) -> Host:
    """Start an opponent bot's process. Raise an error if it does not load or plays another game."""
    name = queue.entrant.name
    host = load(queue.entrant, game.name, pool, conditions, queue.place)
    if game.name not in host.ready.games:
        games = printable(listing(host.ready.games))
        raise UsageError(f"{name} plays {games}, not {game.name}. `arena bots` lists the others.")
    return host


def _distinct(names: Sequence[str], keep: int) -> list[str]:
    """Return the names with #SEAT added to each duplicate, except for the name in seat `keep`."""
    return [
        name if seat == keep or names.count(name) == 1 else f"{name}#{seat}"
        for seat, name in enumerate(names)
    ]


class _Terminal(Host):
    """A stand-in for a bot's process, which asks the person at the terminal for each move.

    The referee treats it like any bot, so the person sees only what a bot would see.
    """

    def __init__(self, game: Game, names: Sequence[str]) -> None:
        self._game, self._names = game, names
        self.ready = wire.Ready([game.name], observes=True, finishes=True)

    def load(self) -> None:
        pass

    def drop(self, seat: Seat) -> None:
        pass

    def act(self, seats: Sequence[Seat]) -> wire.Answer:
        self._tell(seats[0])
        return wire.Answer([self._game.actions.index(self._choose(seats[0].match.view()))], [0], {})

    def finish(self, seats: Sequence[Seat]) -> wire.Answer:
        self._tell(seats[0])
        return wire.Answer([wire.NO_MOVE], [0], {})

    def _tell(self, seat: Seat) -> None:
        """Print the events that the person has not yet seen."""
        for event in seat.match.news(seat.number):
            show(self._describe(event))

    def _describe(self, event: Event) -> str:
        if isinstance(event, Faulted):
            return f"{self._names[event.seat]} forfeits: {FAULT_KINDS[event.kind][0]}."
        return self._game.describe(event, self._names)

    def _choose(self, view: Any) -> Action:
        """Show the position, and prompt until the person types a legal move or leaves."""
        game = self._game
        show("\n" + textwrap.indent(game.describe_view(view, self._names), "    "))
        while True:
            try:
                typed = " ".join(input("Your move: ").lower().split())
            except EOFError:
                print()
                raise PlayerLeft from None
            if typed in _ASKS_TO_LEAVE:
                raise PlayerLeft
            if typed in _ASKS_FOR_MOVES:
                show(_legal_moves(game, view))
            elif (move := game.read_move(typed, view)) is None or move not in game.actions:
                puzzle = f"{shorten(typed, 30)!r} is not a move. " if typed else ""
                show(f"{puzzle}{game.move_help}\n{_OTHER_WORDS}")
            else:
                try:
                    # Try the move on a state made from the view alone, so that the rules explain
                    # an illegal move without revealing hidden dice.
                    view.sample(Random(0)).apply(move)
                except IllegalMove as rule:
                    show(f"{rule} {_OTHER_WORDS}")
                else:
                    print()
                    return move


def _legal_moves(game: Game, view: Any) -> str:
    """List the legal moves as wrapped text, never breaking a line inside a move."""
    unbroken = (game.write_move(move).replace(" ", "\0") for move in view.legal_actions)
    return textwrap.fill("Legal moves: " + ", ".join(unbroken), _WIDTH).replace("\0", " ")
