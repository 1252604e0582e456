"""Choosing which results a request is about, and whether its visitor may see them."""

from typing import Any, NamedTuple

from flask import abort, request

from arena.contest.board import Board
from arena.contest.records.editions import Edition
from arena.contest.records.rounds import Round
from arena.contest.results import Results
from arena.web.pages.access import round_asked_for, site, timetable, visitor


class Selection(NamedTuple):
    """The results that a page shows: one edition of a round, or with no edition the ladder."""

    results: Results
    round: Round
    edition: Edition | None = None

    @property
    def board(self) -> Board:
        return self.results.board

    @property
    def query(self) -> dict[str, Any]:
        """The query that selects these results again. The latest edition needs no number."""
        if self.edition is None:
            return {}
        is_old = self.edition.number < (self.round.edition or 0)
        return {"round": self.round.name} | ({"edition": self.edition.number} if is_old else {})


def ladder() -> Selection | None:
    results = site().contest.results.ladder()
    return Selection(results, timetable().current) if results else None


def final_of(round: Round, *, held_too: bool = False) -> Selection | None:
    """Return the edition of a round that the request names, or else its latest, or None.

    With `held_too`, the organiser also gets results that are held back.
    """
    account, number = visitor(), request.args.get("edition", type=int)
    for edition in reversed(site().records.editions.of(round)):
        may_see = edition.published or (held_too and account and account.is_organiser)
        if may_see and number in (None, edition.number):
            return Selection(site().contest.results.edition(edition), round, edition)
    return abort(404, f"{round.name} has no edition {number}.") if number is not None else None


def selection(*, held_too: bool = False) -> Selection | None:
    """Return the results of the round that the request names, or abort if there are none.

    With no round named, return the current round's if they are public, or else the ladder's. A held
    result needs `held_too` or its round's name, so that no open page turns into it by itself.
    """
    round = round_asked_for()
    if not request.args.get("round"):
        return final_of(round, held_too=held_too) or ladder()
    return final_of(round, held_too=True) or abort(404, f"{round.name} has no public results yet.")
