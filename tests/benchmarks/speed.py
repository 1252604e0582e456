"""Decisions a second with trivial bots, on one core: confined Arena beside unprotected loops.

    python -m tests.benchmarks.speed [--rounds N] [--matches N] [--against ARENA] [--only WORD ...]

Every bot picks a legal move with `random.Random.choice`. The contenders take turns, and each ratio
is taken within a round. Arena's time is the whole of `arena run`; the others' is their loop alone.
All of it is CPU time, which on one idle core is also the time by the clock.
A peer that is not installed is left out. kaggle-environments pins much that connectx does not
need, so install it with: pip install requests && pip install --no-deps kaggle-environments
"""

import argparse
import contextlib
import functools
import io
import operator
import os
import random
import statistics
import tempfile
import time
from pathlib import Path

from arena.games.dice import SeededDice
from arena.games.registry import find_game
from arena.house.random import Random as RandomBot
from arena.plugins.bot import make_bot
from tests.benchmarks.leagues import one_core, spread, timed_run
from tests.support import ARENA, Contest

LOOP_SECONDS = 4
# A match between random players is about 31 decisions in Perudo, and 830 in Piko Piko.
MATCHES_PER_PERUDO_MATCH = {"perudo": 1, "pikopiko": 1 / 27}


def rate_of(play_one):
    """`play_one` plays a match, and gives its number of decisions."""
    play_one()
    decisions, began = 0, time.process_time()
    while (seconds := time.process_time() - began) < LOOP_SECONDS:
        decisions += play_one()
    return decisions / seconds


def confined(game, matches, arena=ARENA):
    with tempfile.TemporaryDirectory() as folder:
        bots = [{"use": "random", "name": name} for name in ("one", "two")]
        matches = round(matches * MATCHES_PER_PERUDO_MATCH[game])
        contest = Contest(Path(folder)).configure(bots, matches, {"game": game}, sandbox="required")
        run = timed_run(contest, "--workers", 1, arena=arena)
        return run.decisions / run.cpu_seconds


def in_one_process(name):
    game = find_game(name)

    def play_one():
        state = game.start(game.default_rules, 2, SeededDice(os.urandom(32)))
        bots = [make_bot(RandomBot, {}, random.getrandbits(53), 10) for _ in range(2)]
        decisions = 0
        while state.to_move is not None:
            state.apply(bots[state.to_move].act(state.view()))
            decisions += 1
        return decisions

    return rate_of(play_one)


def openspiel(dice, *, its_own_bot=False, compiled=False):
    import numpy
    import pyspiel
    from open_spiel.python.algorithms.evaluate_bots import evaluate_bots
    from open_spiel.python.bots.uniform_random import UniformRandomBot

    class Trivial(pyspiel.Bot):
        def __init__(self):
            pyspiel.Bot.__init__(self)
            self.rng = random.Random(0)

        def restart_at(self, state):
            pass

        def step(self, state):
            return self.rng.choice(state.legal_actions())

    game, rng = pyspiel.load_game("liars_dice", {"numdice": dice}), numpy.random.RandomState(0)
    bots = [UniformRandomBot(seat, rng) if its_own_bot else Trivial() for seat in range(2)]
    rolls = game.max_chance_nodes_in_history()

    def play_one():
        state = game.new_initial_state()
        if compiled:
            pyspiel.evaluate_bots(state, bots, random.getrandbits(30))
        else:
            evaluate_bots(state, bots, rng)
        return state.move_number() - rolls

    return rate_of(play_one)


def kaggle():
    with contextlib.redirect_stdout(io.StringIO()):  # it lists the games that it cannot load
        from kaggle_environments import make

    rng, connectx = random.Random(0), make("connectx")

    def trivial(observation, configuration):
        return rng.choice([c for c in range(configuration.columns) if not observation.board[c]])

    return rate_of(lambda: len(connectx.run([trivial, trivial])) - 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--matches", type=int, default=100_000, help="of Perudo, in each round")
    parser.add_argument("--against", type=Path, help="another installation's `arena` command")
    parser.add_argument(
        "--only", nargs="+", default=[""], help="contenders with one of these words"
    )
    options = parser.parse_args()
    ours = {game: f"Arena confined, {game}" for game in MATCHES_PER_PERUDO_MATCH}

    def arenas(game):
        run = functools.partial(confined, game, options.matches)
        yield ours[game], (run, None)
        if options.against:
            yield f"The other Arena, {game}", (lambda: run([options.against.absolute()]), game)

    contenders = {
        **dict(arenas("perudo")),
        "One process, perudo": (lambda: in_one_process("perudo"), "perudo"),
        "OpenSpiel, five dice each": (lambda: openspiel(5), "perudo"),
        "OpenSpiel, one die each": (lambda: openspiel(1), "perudo"),
        "OpenSpiel, one die, its own bot": (lambda: openspiel(1, its_own_bot=True), "perudo"),
        "OpenSpiel, five dice, C++ loop": (lambda: openspiel(5, compiled=True), "perudo"),
        "kaggle-environments, connectx": (kaggle, "perudo"),
        **dict(arenas("pikopiko")),
        "One process, pikopiko": (lambda: in_one_process("pikopiko"), "pikopiko"),
    }
    wanted = {name for name in contenders if any(word in name for word in options.only)}
    wanted |= {ours[game] for name in wanted if (game := contenders[name][1])}
    contenders = {name: each for name, each in contenders.items() if name in wanted}
    rates = {name: [] for name in contenders}
    with one_core():
        for _ in range(options.rounds):
            for name, (measure, _) in contenders.items():
                with contextlib.suppress(ImportError):
                    rates[name].append(measure())

    print("| Contender | Decisions a second | Confined Arena against it |\n|---|---|---|")
    for name, (_, game) in contenders.items():
        if not rates[name]:
            print(f"| {name} | not installed | |")
            continue
        ratio = spread(map(operator.truediv, rates[ours[game]], rates[name])) if game else ""
        print(f"| {name} | {statistics.median(rates[name]):,.0f} | {ratio} |")


if __name__ == "__main__":
    main()
