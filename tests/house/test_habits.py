"""The kinds of mistake, and how the coach adds them up."""

import pytest

from arena.games import perudo, pikopiko
from arena.games.perudo import Bid, Calza, Challenge
from arena.games.pikopiko import Keep
from arena.games.registry import find_game
from arena.house import expert, mistakes
from arena.house.coach import JudgedMove
from arena.house.expert.advice import Advice
from arena.house.habits import habits
from arena.house.mistakes import KIND_OF_MISTAKE

OPENING = pikopiko.position([1, 1, 1, 4, 5, 5, 6, 3])
WITH_WORMS = pikopiko.position([2, 3, 4, 5], kept=[6, 6, 6, 6])
CUP = perudo.position([1, 3, 3, 3, 5], bids=[(2, 2)])


@pytest.mark.parametrize(
    ("game", "view", "played", "best", "kind"),
    [
        ("pikopiko", OPENING, Keep(5, True), Keep(5), mistakes.STOPS_WITH_NOTHING),
        ("pikopiko", WITH_WORMS, Keep(2, True), Keep(2), mistakes.STOPS_EARLY),
        ("pikopiko", WITH_WORMS, Keep(5), Keep(5, True), mistakes.ROLLS_ON),
        ("pikopiko", WITH_WORMS, Keep(2, True), Keep(5, True), mistakes.WRONG_FACE),
        ("pikopiko", OPENING, Keep(4), Keep(6), mistakes.PASSES_WORMS),
        ("pikopiko", OPENING, Keep(6), Keep(5), mistakes.TAKES_WORMS_EARLY),
        ("pikopiko", OPENING, Keep(1), Keep(5), mistakes.SPENDS_DICE),
        ("perudo", CUP, Challenge(), Bid(3, 3), mistakes.CHALLENGES_READILY),
        ("perudo", CUP, Bid(3, 3), Challenge(), mistakes.BELIEVES_READILY),
        ("perudo", CUP, Calza(), Challenge(), mistakes.CALLS_CALZA),
        ("perudo", CUP, Challenge(), Calza(), mistakes.MISSES_CALZA),
        ("perudo", CUP, Bid(3, 4), Bid(3, 3), mistakes.BIDS_WEAK_FACE),
        ("perudo", CUP, Bid(3, 1), Bid(4, 3), mistakes.BIDS_HIGH),
        ("perudo", CUP, Bid(2, 3), Bid(4, 3), mistakes.BIDS_TAMELY),
    ],
)
def test_a_mistake_has_its_kind(game, view, played, best, kind):
    assert KIND_OF_MISTAKE[game](view, played, best) == kind


def test_every_expert_has_kinds_of_mistake():
    assert set(KIND_OF_MISTAKE) == {kind.game for kind in expert.arena_bots()}


def test_small_costs_that_recur_outweigh_large_ones_and_one_blunder_is_no_habit():
    def move(played, cost):
        return JudgedMove(1, CUP, played, Advice(Bid(3, 3), cost, False, ""))

    often, twice, once = move(Challenge(), 0.02), move(Bid(9, 3), 0.05), move(Calza(), 0.9)
    judged = [[often] * 5 + [twice], [often] * 5, [twice, once], [move(Bid(3, 3), 0)]]
    found = habits(find_game("perudo"), judged)
    assert [(h.mistake, h.times, h.matches, round(h.cost, 4)) for h in found] == [
        (mistakes.CHALLENGES_READILY, 10, 2, 0.05),
        (mistakes.BIDS_HIGH, 2, 2, 0.025),
    ]


def test_a_price_is_for_one_move_and_needs_several_matches():
    blunder = JudgedMove(1, CUP, Challenge(), Advice(Bid(3, 3), 0.3, False, ""))
    [few], [enough] = (habits(find_game("perudo"), [[blunder] * 10] * n) for n in (4, 5))
    assert few.price is None
    assert enough.price == pytest.approx(0.3)
