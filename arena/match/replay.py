"""Stepping through a match again, from its deal, its moves and its faults."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from arena.games import Action, Game, IllegalMove, Rules
from arena.match.faults import Fault, FaultKind
from arena.match.match import Match


class Transcript(Protocol):
    """All that fixes a match, whether it is stored or still being played."""

    @property
    def game(self) -> Game: ...
    @property
    def rules(self) -> Rules: ...
    @property
    def players(self) -> int: ...
    @property
    def key(self) -> bytes: ...
    @property
    def moves(self) -> Sequence[int]: ...
    @property
    def faults(self) -> Sequence[Fault]: ...


class _Replayed(Match):
    def _play_fallbacks(self) -> None:
        """They are among the transcript's moves, and a replay shows them one at a time."""


def replay(played: Transcript) -> Iterator[tuple[Match, Action | None]]:
    """The match before each move, with that move; and last, as it was left, with None.

    It is one Match throughout. A fault shows from the step that it happened at, so a seat's own
    moves are those before its fault's `at`. A move that cannot have been made raises IllegalMove.
    """
    match = _Replayed(played.game, played.rules, played.players, played.key)
    actions = played.game.actions
    for made, code in enumerate((*played.moves, None)):
        for fault in played.faults:
            if fault.at == made:
                match.add_fault(fault)
        if code is None:
            yield match, None
            return
        try:
            if not 0 <= code < len(actions):
                raise IllegalMove("There is no such move.")
            if match.result:
                raise IllegalMove("The match was already decided.")
            if match.faults and match.fallback() not in (None, actions[code]):
                raise IllegalMove("That seat had forfeited, and this is not the fallback move.")
            yield match, actions[code]
            match.play(code)
        except IllegalMove as error:
            raise IllegalMove(f"move {made + 1}. {error}") from None


class MatchDifference(NamedTuple):
    position: Match
    """The first of the two matches, replayed to where they part."""
    seat: int
    fault: FaultKind | None
    """The fault that only one of them has, if that is how they differ."""


def first_difference(one: Transcript, other: Transcript) -> MatchDifference | None:
    """Where two plays of one deal part, if they do."""
    for made, (position, _) in enumerate(replay(one)):
        here, there = ({(f.seat, f.kind) for f in m.faults if f.at == made} for m in (one, other))
        if here != there:
            return MatchDifference(position, *min(here ^ there))
        if one.moves[made : made + 1] != other.moves[made : made + 1]:
            return MatchDifference(position, position.state.to_move or 0, None)
    return None
