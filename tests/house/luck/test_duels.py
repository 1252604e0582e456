"""The playouts of a Perudo duel, against the game's own rules and real bots."""

from random import Random

import numpy as np
import pytest

from arena.games import RandomDice
from arena.games.perudo import Bid, Rules, State
from arena.games.perudo.bidding import ACTIONS, BIDS, legal_actions
from arena.house.luck.perudo.duels import study_duels
from arena.house.luck.perudo.looks import read
from arena.house.luck.perudo.styles import CUPS, situation, styles
from arena.plugins.bot import make_bot
from training.luck.players import SAMPLES, bots_in


@pytest.mark.parametrize("raises", ["strict", "free"])
@pytest.mark.parametrize("jokers", ["double", "high"])
def test_every_style_plays_by_the_rules(raises, jokers):
    tables, rules, rng = styles(raises, jokers), Rules(raises=raises, jokers=jokers), Random(0)
    for _ in range(1000):
        cup, rival = rng.randrange(len(CUPS)), rng.randint(1, 5)
        total = int(CUPS[cup].sum()) + rival
        number = rng.randint(0, 6 * total)
        legal = legal_actions(BIDS[number - 1] if number else None, rules, total, False, False)
        at = situation(rival, cup) + number
        if not tables.calls[:, at].all():
            assert {ACTIONS[1 + bid] for bid in tables.bids[:, at].tolist()} <= set(legal)
        if not any(isinstance(move, Bid) for move in legal):
            assert tables.calls[:, at].all()
        if not number:
            assert not tables.calls[:, at].any()


def test_playouts_foresee_who_loses_once_two_regular_players_are_known():
    kinds, matches = bots_in(SAMPLES, "perudo"), []
    for seed in range(100):
        bots = [make_bot(kinds[name], {}, seed, 1) for name in ("almanac", "cautious")]
        state = State.start(Rules(), 2, RandomDice(Random(seed)))
        while state.to_move is not None:
            state.apply(bots[state.to_move].act(state.view()))
        matches.append(state.events)
    rounds, looks, _, _, moves = read(matches)
    risk = study_duels(Rules(), rounds, looks, moves).risk[0]
    late = rounds.number >= 4
    assert np.corrcoef(risk[late], rounds.loser[late] == 0)[0, 1] > 0.6
