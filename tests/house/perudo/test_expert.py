"""The Perudo expert's play and its reviews."""

from itertools import product
from pathlib import Path
from random import Random
from statistics import mean

import pytest

from arena.games import RandomDice, perudo
from arena.games.perudo import Bid, Calza, Challenge, Rules, position
from arena.games.perudo.events import BidMade, Challenged, Revealed
from arena.games.values import Faulted
from arena.house import steady
from arena.house.expert import perudo as package
from arena.house.expert.perudo import Expert
from arena.house.expert.perudo.bot import HardenedExpert
from arena.house.expert.perudo.stakes import stake
from arena.house.random import Random as Anyhow
from arena.plugins.bot import make_bot

Steady = next(kind for kind in steady.arena_bots() if kind.game == "perudo")
EVERY_OPTION = Rules(raises="free", palifico=True, calza=True)


def turns(kinds, seed, rules):
    """The state before each move, with the bots, who have been told the news. Play the move."""
    state = perudo.State.start(rules, len(kinds), RandomDice(Random(seed)))
    bots = [make_bot(kind, {}, 10 * seed + seat, 10) for seat, kind in enumerate(kinds)]
    told = 0
    while state.to_move is not None:
        for event, bot in product(state.events[told:], bots):
            if not event.private:
                bot.observe(event)
        told = len(state.events)
        yield state, bots[state.to_move]


def play(kinds, seed, rules):
    for state, bot in turns(kinds, seed, rules):
        state.apply(bot.act(state.view()))
    return state


@pytest.mark.parametrize(
    "options", list(product(["strict", "free"], ["double", "high"], [False, True], [False, True]))
)
def test_it_plays_legally_at_every_size_and_option(options):
    rng = Random(str(options))
    for players, dice in (2, 10), (3, 1), (rng.randint(2, 5), rng.randint(2, 6)):
        kinds = [Expert, HardenedExpert, *rng.choices([Anyhow, Steady], k=players - 2)]
        assert sorted(play(kinds, dice, Rules(dice, *options)).places) == [*range(1, players + 1)]


def test_it_plays_the_largest_table():
    assert play(
        [Expert, HardenedExpert] * 3, 0, Rules(10, "free", palifico=True, calza=True)
    ).places


def test_interleaved_matches_do_not_affect_each_other():
    kinds = [Expert] * 3
    alone = play(kinds, 1, EVERY_OPTION)
    other = turns(kinds, 2, EVERY_OPTION)
    for state, bot in turns(kinds, 1, EVERY_OPTION):
        for elsewhere, stranger in filter(None, [next(other, None)]):
            elsewhere.apply(stranger.act(elsewhere.view()))
        state.apply(bot.act(state.view()))
    assert state.events == alone.events


@pytest.mark.parametrize("kind", [Expert, HardenedExpert])
def test_it_beats_steady(kind):
    wins = sum(
        play([kind, Steady][:: (-1) ** n], n, Rules()).places[n % 2] == 1 for n in range(200)
    )
    assert wins > 120


def after_watching(cup):
    """An expert that has three times seen seat 1 open on three fours while holding `cup`."""
    expert = Expert()
    for _ in range(3):
        reveal = Revealed(((2, 3, 4, 5, 6), cup), 0, None, None)
        for event in BidMade(1, 3, 4), Challenged(0), reveal:
            expert.observe(event)
    return expert


def test_it_doubts_a_proven_liar_and_believes_an_honest_player():
    rng = Random(1)
    views = [position(RandomDice(rng).roll(5, 0, 0), bids=[(3, 5)]) for _ in range(200)]
    of_a_liar, of_an_honest_player = (
        mean(expert.mix(view).get(Challenge(), 0) for view in views)
        for expert in map(after_watching, [(2, 3, 5, 6, 6), (1, 4, 4, 4, 6)])
    )
    assert of_a_liar > 2 * of_an_honest_player


def test_it_makes_a_sure_bid_to_a_seat_that_has_forfeited():
    expert, view = Expert(), position([2, 3, 5, 5, 6], dice_counts=(5, 0, 5, 5), bids=[(1, 3)])
    expert.observe(Faulted(2, "error"))
    assert expert.act(view) in (Bid(1, 5), Bid(1, 6))
    assert expert.review(view, Bid(1, 6)).cost == expert.review(view, Bid(1, 5)).cost == 0
    assert expert.review(view, Bid(5, 3)).cost > 0.03


@pytest.mark.parametrize(
    ("view", "blunder", "least"),
    [
        (position([1, 4, 4, 4, 6], bids=[(3, 4)]), Challenge(), 0.1),
        (position([2, 2, 3, 5, 6]), Bid(10, 4), 0.08),
        (position([2, 2, 3, 5, 6], bids=[(7, 4)]), Bid(8, 4), 0.2),
        (position([6], dice_counts=(1, 1), bids=[(1, 6)]), Challenge(), 0.3),
        (position([2], dice_counts=(1, 1), bids=[(2, 5)]), Bid(2, 6), 0.8),
        (
            position([4] * 5, dice_counts=(5, 5, 5), bids=[(2, 4)], rules=EVERY_OPTION),
            Calza(),
            0.05,
        ),
    ],
)
def test_review_finds_a_planted_blunder(view, blunder, least):
    advice = Expert().review(view, blunder)
    assert advice.best in view.legal_actions
    assert advice.best != blunder
    assert least < advice.cost <= stake(view.dice_counts, view.seat)
    assert not advice.exact


def test_review_passes_its_own_moves_and_prices_any_other():
    rng = Random(3)
    for state, expert in turns([Expert] * 3, 3, EVERY_OPTION):
        view = state.view()
        assert expert.review(view, expert.act(view)).cost == 0
        advice = expert.review(view, played := rng.choice(view.legal_actions))
        assert 0 <= advice.cost <= 1
        assert advice.exact == (len(view.legal_actions) == 1)
        state.apply(played if rng.random() < 0.3 else advice.best)


def test_review_copes_with_an_endgame_that_has_left_the_solution():
    view = position([2], dice_counts=(1, 2), bids=[(3, 5), (3, 6)])
    assert Expert().review(view, Bid(3, 1)).best == Challenge()


@pytest.mark.parametrize(
    ("counts", "expected"),
    [((1, 1), 1), ((2, 1), 1 / 2), ((5, 5), 70 / 256), ((1, 0, 1, 1), 1 / 2)],
)
def test_a_die_is_worth_the_chance_that_it_decides_the_match(counts, expected):
    # At five dice each, the other eight rounds of a best of nine must split four and four.
    assert stake(counts, 0) == pytest.approx(expected)


def test_the_tables_are_small():
    sizes = [path.stat().st_size for path in Path(package.__file__).parent.glob("*.npz")]
    assert len(sizes) == 3
    assert sum(sizes) < 1_000_000
