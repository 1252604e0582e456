"""How fast do the environments step, and does the example learn to beat `steady`?

python -m tests.benchmarks.learning speed          # needs rlcard and pygame-ce
python -m tests.benchmarks.learning train [SEED]   # needs sb3-contrib
"""

import runpy
import shutil
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from arena import run_league
from arena.lab import aec_env
from tests.support import ROOT

LEAGUE = """
seed: 1
sandbox: required
bots: [steady, learner]
divisions: [{game: perudo, matches_per_bot: 1000}]
"""


def seconds_a_step(env, rng, steps=4000):
    """Each step observes, and makes a random legal move. Resets and dead steps are only a cost."""
    made, began = 0, time.process_time()
    while made < steps:
        env.reset(seed=None if made else 0)
        for _ in env.agent_iter():
            seen, _, over, cut, _ = env.last()
            env.step(None if over or cut else rng.choice(seen["action_mask"].nonzero()[0]))
            made += not (over or cut)
    return (time.process_time() - began) / made


def speed():
    from pettingzoo.classic.rlcard_envs import leduc_holdem

    envs = {"leduc_holdem": leduc_holdem.env(), "leduc_holdem, unwrapped": leduc_holdem.raw_env()}
    envs |= {f"{g}-{n}p": aec_env(g, n) for g in ("perudo", "pikopiko") for n in (2, 4)}
    rounds = [[seconds_a_step(env, Random(n)) for env in envs.values()] for n in range(3)]
    best = list(map(min, zip(*rounds, strict=True)))
    for name, seconds in zip(envs, best, strict=True):
        print(f"{name:24} {1 / seconds:7,.0f} steps a CPU second, {best[0] / seconds:.1f}×")


def train(seed=0):
    with tempfile.TemporaryDirectory() as folder:
        learner = shutil.copytree(ROOT / "examples" / "learner", Path(folder, "learner"))
        began = time.process_time()
        runpy.run_path(str(learner / "train.py"))["train"](seed=seed)
        print(f"Trained in {time.process_time() - began:.0f} CPU seconds.", flush=True)
        (config := Path(folder, "league.yaml")).write_text(LEAGUE, encoding="utf-8")
        for line in run_league(config, out=Path(folder, "results"), workers=1):
            print({key: line[key] for key in ("bot", "elo", "low", "high", "wins", "faults")})


if __name__ == "__main__":
    {"speed": speed, "train": train}[sys.argv[1]](*map(int, sys.argv[2:]))
