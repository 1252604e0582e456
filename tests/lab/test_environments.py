import random
import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import arena
from arena.errors import UsageError
from arena.games import IllegalMove
from arena.games.dice import SeededDice
from arena.lab import aec_env, gym_env
from tests.lab.test_encoding import TABLES
from tests.test_api import chancer

pytestmark = [
    pytest.mark.usefixtures("with_pig"),
    # PettingZoo says these of every game with a mask, and Gymnasium of any made without `make`.
    pytest.mark.filterwarnings("error::UserWarning"),
    pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros"),
    pytest.mark.filterwarnings("ignore:.*not having a spec"),
]


@pytest.mark.parametrize(("game", "preset", "players"), TABLES)
def test_every_table_conforms(game, preset, players):
    api_test(aec_env(game, players, preset), num_cycles=60 if players == 2 else 5)
    seed_test(lambda: aec_env(game, players, preset), num_cycles=5)
    check_env(gym_env(game, ["random"] * (players - 1), preset, render_mode="ansi"))


def test_a_rivals_hidden_dice_change_no_observation(monkeypatch):
    def first_round(seed):
        """All that each agent is given, until the cups are lifted."""
        env = aec_env("perudo", 3, render_mode="ansi")
        env.reset(seed=seed)
        seen = {agent: [] for agent in env.agents}
        for _ in range(7):
            for agent, own in seen.items():
                own += [*map(bytes, env.observe(agent).values()), env.infos[agent], env.render()]
            env.step(2 + np.flatnonzero(env.last()[0]["action_mask"][2:])[-1] % 6)
        return seen

    honest, roll = [first_round(seed) for seed in range(10)], SeededDice.roll

    def loaded(dice, count, round, seat):
        return roll(dice, count, round, seat) if seat == 1 else (6,) * count

    monkeypatch.setattr(SeededDice, "roll", loaded)
    for seed, before in enumerate(honest):
        after = first_round(seed)
        assert after["player_1"] == before["player_1"]
        assert after["player_0"] != before["player_0"]


def test_rewards_follow_the_places_and_a_masked_move_forfeits():
    env = aec_env("perudo", 3, {"dice": 1})
    env.reset(seed=0)
    env.step(0)  # the opener cannot challenge
    ends = {}
    for agent in env.agent_iter():
        seen, reward, over, _, info = env.last()
        ends[agent] = reward, info.get("place"), info.get("forfeited")
        assert agent != "player_0" or over
        env.step(None if over else seen["action_mask"].argmax())
    assert ends.pop("player_0") == (-1, 3, True)
    assert sorted(ends.values()) == [(0, 2, False), (1, 1, False)]


def episode(env, choose, **reset):
    """Each observation, and then the reward."""
    seen, over = [env.reset(**reset)[0].tobytes()], False
    while not over:
        observation, reward, over, _, _ = env.step(choose())
        seen.append(observation.tobytes())
    return [*seen, reward]


@pytest.mark.parametrize("game", ["perudo", "pikopiko"])
def test_steady_in_the_learners_seat_beats_random_from_either_side(game):
    env, steady = gym_env(game, ["random"]), arena.load_bot("steady", game)()

    def choose():
        view, move = env.view(), steady.act(env.view())
        (index,) = (n for n in np.flatnonzero(env.action_masks()) if arena.decode(view, n) == move)
        return index

    ends = [(episode(env, choose, seed=seed)[-1], env.view().seat) for seed in range(8)]
    assert set(ends) == {(1, 0), (1, 1)}


def seeding_numpy(bot, moves):
    if not hasattr(bot, "seeded"):
        bot.seeded = np.random.seed(3)
    return moves[np.random.randint(len(moves))]


@pytest.mark.parametrize("pick", [lambda bot, moves: random.choice(moves), seeding_numpy])
def test_a_seed_fixes_the_opponents_and_leaves_the_learners_generators_alone(pick):
    env = gym_env("perudo", [chancer(pick)] * 2)
    random.seed(5), np.random.seed(5)
    first = episode(env, lambda: env.action_masks().argmax(), seed=1)
    assert random.random() == random.Random(5).random()
    assert np.random.random() == np.random.RandomState(5).random()
    assert episode(env, lambda: env.action_masks().argmax(), seed=1) == first
    assert episode(env, lambda: env.action_masks().argmax()) != first


def test_a_wrong_call_says_the_cure():
    env = gym_env("perudo")
    with pytest.raises(UsageError, match="reset"):
        env.step(0)
    env.reset(options={"seat": 0})
    with pytest.raises(IllegalMove, match="Index 62"):
        env.step(62)
    assert env.step(0)[1:3] == (-1, True)
    with pytest.raises(UsageError, match="over"):
        env.step(2)
    with pytest.raises(UsageError, match="a list of opponents"):
        gym_env("perudo", "steady")
    with pytest.raises(UsageError, match="takes 2 to 6"):
        aec_env("perudo", 7)


@pytest.mark.parametrize(("library", "make"), [("pettingzoo", aec_env), ("gymnasium", gym_env)])
def test_a_missing_extra_gives_the_command_that_installs_it(library, make, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ImportError, match=r"pip install 'dice-arena\[lab\]'"):
        make("perudo")
