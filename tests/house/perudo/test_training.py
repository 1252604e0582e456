"""Training sees the game that the referee plays, and learns by true gradients."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from arena.games import perudo
from arena.games.dice import RandomDice
from arena.house.expert.perudo import endgames, network
from arena.house.expert.perudo.bot import Expert, HardenedExpert
from arena.house.expert.perudo.features import features
from arena.house.expert.perudo.habits import Habits, RevealedRound
from training.perudo import hardening, learning, population, response, self_play
from training.perudo.batch_features import batch_features
from training.perudo.endgame_tree import EXPERT, RIVAL, Tree
from training.perudo.endgames import partners_reach, solve
from training.perudo.growth import grown
from training.perudo.players import Frozen, Partners, look
from training.perudo.sparring import Sparring, one_against_the_rest, share_won
from training.perudo.spots import spot
from training.perudo.tables import CALZA_MOVE, CHALLENGE_MOVE, DEFAULT_DUEL, Simulator

CALLS = {CHALLENGE_MOVE: perudo.Challenge(), CALZA_MOVE: perudo.Calza()}


class Shadow:
    """The referee's copy of one training table."""

    def __init__(self, tables, row):
        self.tables, self.row, self.habits = tables, row, Habits()
        free, high, palifico, calza = map(bool, tables.options[row])
        raises, jokers = "free" if free else "strict", "high" if high else "double"
        rules = perudo.Rules(int(tables.full_cup[row]), raises, jokers, palifico, calza)
        counts = tuple(tables.counts[row, : tables.players[row]].tolist())
        start = perudo.View(int(tables.seat[row]), rules, (), counts, (), False)
        self.state = perudo.State(start, (), RandomDice(Random(0)))
        self.copy_dice()

    def copy_dice(self):
        shown = self.tables.held[self.row, : len(self.state.dice_counts)].copy()
        if not self.state.palifico:
            shown[:, 1:] -= shown[:, :1]
        self.state.cups = tuple(tuple(np.repeat(range(1, 7), cup).tolist()) for cup in shown)

    def play(self, quantity, face):
        state, view = self.state, self.state.view()
        state.apply(CALLS.get(quantity) or perudo.Bid(quantity, face + 1))
        if quantity in CALLS:
            reveal = next(event for event in state.events[::-1] if event.type == "reveal")
            bids = [(seat, bid.quantity, bid.face) for seat, bid in view.bids]
            self.habits.learn(
                RevealedRound(bids, view.seat, reveal.dice, reveal.loser), state.rules
            )
            self.copy_dice()


def assert_same(one, batch, row):
    for name in one._fields:
        difference = 1.0 * getattr(one, name)[..., 0] - getattr(batch, name)[..., row]
        # The slots of illegal moves may hold anything.
        matters = one.legal[..., 0] if name in ("quantities", "odds") else 1
        assert np.abs(difference * matters).max() < 1e-4, name


def test_training_tables_show_the_network_what_the_referee_would():
    rng = np.random.default_rng(0)
    tables = Simulator(40, rng)
    tables.start(tables.rows)
    shadows = [Shadow(tables, row) for row in tables.rows]
    met = set()
    for _ in range(100):
        spots = tables.spots(tables.rows)
        quantities, faces = population.choose(spots, population.draw_styles(rng, 40), rng)
        quantities[(spots.table[6] > 0) & (rng.random(40) < 0.15)] = CALZA_MOVE
        batch = batch_features(spots, np.float64)
        for row, shadow in enumerate(shadows):
            view = shadow.state.view()
            assert_same(features(view, shadow.habits), batch, row)
            if row == 0:
                assert_same(batch_features(spot(view, shadow.habits), np.float64), batch, row)
        endings = tables.play(quantities, faces)
        for shadow, quantity, face in zip(shadows, quantities, faces, strict=True):
            shadow.play(int(quantity), int(face))
        for row, worth in zip(*endings, strict=True):
            state = shadows[row].state
            reveal = next(event for event in state.events[::-1] if event.type == "reveal")
            assert list(np.flatnonzero(worth == 0)) == [reveal.loser] * (reveal.loser is not None)
            assert (state.to_move is None) == (tables.players[row] == 1)
            met |= {"palifico"} if state.palifico else {"gain"} if reveal.gainer else set()
            if state.to_move is None:
                met.add("end")
                tables.start(np.array([row]))
                shadows[row] = Shadow(tables, row)
    assert met == {"palifico", "gain", "end"}


@pytest.mark.parametrize("kind", [Expert, HardenedExpert])
def test_a_frozen_network_draws_from_the_mix_of_the_bot_that_ships_it(kind):
    rng = np.random.default_rng(2)
    tables = Simulator(14, rng, DEFAULT_DUEL._replace(presets=(0.25,) * 4))
    tables.start(tables.rows)
    shadows = [Shadow(tables, row) for row in tables.rows]
    frozen, dice_met = Frozen(network.shipped_weights(kind._network_file)), set()
    for step in range(60):
        for row, shadow in enumerate(shadows):
            view = shadow.state.view()
            if view.total_dice > endgames.MOST_DICE and (step + row) % 20:
                continue
            dice_met.add(view.total_dice)
            bot = kind()
            bot._habits = shadow.habits
            drawn = zip(*frozen.move(tables, np.full(300, row)), strict=True)
            moves = Counter(CALLS.get(q) or perudo.Bid(int(q), int(f) + 1) for q, f in drawn)
            mix = bot.mix(view)
            assert moves.keys() <= mix.keys()
            assert {move: moves[move] / 300 for move in mix} == pytest.approx(mix, abs=0.12)
        quantities, faces = frozen.move(tables, tables.rows)
        tables.play(quantities, faces)
        for row, shadow in enumerate(shadows):
            shadow.play(int(quantities[row]), int(faces[row]))
            if shadow.state.to_move is None:
                tables.start(np.array([row]))
                shadows[row] = Shadow(tables, row)
    assert {2, 3, 10} <= dice_met


def test_a_grown_network_plays_as_it_did():
    rng = np.random.default_rng(3)
    sparring = Sparring(Simulator(30, rng), [Partners(30)] * 2, one_against_the_rest)
    for _ in range(20):
        sparring.step()
    small, tables = network.shipped_weights(), sparring.tables
    large = grown(small, rng)
    before, after = (network.run(w, look(tables, tables.rows, w)[1]) for w in (small, large))
    assert len(after.first) > len(before.first)
    assert np.allclose(after.outputs, before.outputs, atol=1e-3)


def test_backpropagation_agrees_with_finite_differences():
    rng = np.random.default_rng(1)
    sparring = Sparring(Simulator(8, rng), [Partners(8)] * 2, one_against_the_rest)
    for _ in range(5):
        sparring.step()
    seen = batch_features(sparring.tables.spots(sparring.tables.rows), np.float64)
    weights = {name: w.astype(float) for name, w in learning.first_weights(seen, rng).items()}
    layers = network.run(weights, seen)
    slopes = rng.standard_normal(layers.outputs.shape)
    for name, gradient in learning.gradients(weights, seen, layers, slopes).items():
        nudge = 1e-8 * rng.standard_normal(gradient.shape)
        moved = network.run({**weights, name: weights[name] + nudge}, seen).outputs
        change = ((moved - layers.outputs) * slopes).sum()
        assert change == pytest.approx((gradient * nudge).sum(), rel=1e-3), name


def test_the_seed_decides_the_weights(monkeypatch):
    monkeypatch.setattr(self_play, "TABLES", 64)
    first, again, other = (self_play.learn(seed, updates=12) for seed in (1, 1, 2))
    assert all(np.array_equal(first[name], again[name]) for name in first)
    assert not np.array_equal(first["out"], other["out"])


@pytest.mark.slow
def test_the_seed_decides_the_hardened_weights(monkeypatch):
    plans = [hardening.GENERATIONS[n]._replace(updates=4) for n in (0, 1)]
    plans.append(hardening.GENERATIONS[-1]._replace(updates=4, head_start=2))
    monkeypatch.setattr(hardening, "GENERATIONS", plans)
    for module in hardening, response:
        monkeypatch.setattr(module, "TABLES", 256)
    first, again, other = (hardening.harden(network.shipped_weights(), n) for n in (1, 1, 2))
    assert all(np.array_equal(first[name], again[name]) for name in first)
    assert not np.array_equal(first["out"], other["out"])


@pytest.mark.slow
def test_a_response_learns_to_beat_a_player_who_began_as_its_equal(monkeypatch):
    monkeypatch.setattr(response, "TABLES", 128)
    untrained = {name: 0.1 * layer for name, layer in network.shipped_weights().items()}
    target = Frozen(untrained)
    trained = Frozen(response.respond(target, untrained, 0, 150))
    assert (
        share_won(Simulator(400, np.random.default_rng(0), DEFAULT_DUEL), trained, target, 1) > 0.65
    )


def test_a_player_wins_half_of_its_matches_against_itself():
    tables = Simulator(500, np.random.default_rng(4), DEFAULT_DUEL)
    assert share_won(tables, Partners(500), Partners(500), 4) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize(("opener", "value"), [(EXPERT, -1 / 18), (RIVAL, 1 / 18)])
def test_the_solver_finds_the_value_of_one_die_each(opener, value):
    tree = Tree(perudo.Rules(), (1, 1), opener, most_bids=3)
    strategy = solve(tree, partners_reach(tree, np.random.default_rng(0)), 0.0, 300)
    assert value - 0.01 < tree.guarantee(strategy) <= value + 1e-9
