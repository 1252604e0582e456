"""Replay a match from the key to its dice, its moves and its faults, and compare two matches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from arena.games import Action, Game, IllegalMove, Rules
from arena.match.faults import Fault, FaultKind
from arena.match.match import Match


class Transcript(Protocol):
    """The data needed to replay a match, whether it is stored or still being played."""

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
    """A match under replay, which makes no fallback moves by itself."""

    def _play_fallbacks(self) -> None:
        """Make no automatic moves for forfeited seats: a replay shows the recorded ones in turn."""


def replay(played: Transcript) -> Iterator[tuple[Match, Action | None]]:
    """Replay a match, yielding (match, move) before each move and (match, None) after the last.

    The same Match object is yielded each time. A fault is added at the move where it happened, so a
    seat's own moves are those before its fault's `at`. Raises IllegalMove if the transcript has a
    move that cannot have been made.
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
    """The first point at which two matches played with the same dice differ."""

    position: Match
    """The first of the two matches, replayed up to the difference."""
    seat: int
    """The seat whose move or fault differs."""
    fault: FaultKind | None
    """The kind of fault that only one of the matches has, or None if they differ in a move."""


def first_difference(one: Transcript, other: Transcript) -> MatchDifference | None:
    """Return where two matches with the same dice first differ, or None if they are the same."""
    for made, (position, _) in enumerate(replay(one)):
        here, there = ({(f.seat, f.kind) for f in m.faults if f.at == made} for m in (one, other))
        if here != there:
            return MatchDifference(position, *min(here ^ there))
        if one.moves[made : made + 1] != other.moves[made : made + 1]:
            return MatchDifference(position, position.state.to_move or 0, None)
    return None
