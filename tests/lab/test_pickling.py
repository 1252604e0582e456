"""An environment that is pickled in mid-match plays on in another process as it would have here."""

import copy
import pickle
import subprocess
import sys

import numpy as np

from arena.lab import aec_env, gym_env
from tests.support import ROOT, bot_source

REMEMBERS = bot_source(
    "self.seen += random.randrange(3) + next(self.unpicklable)\n"
    "return view.legal_actions[self.seen % len(view.legal_actions)]",
    "import random",
    "def __init__(self, step=1): self.seen, self.unpicklable = 0, (n * step for n in range(9999))",
)


def go_on(env, steps):
    """Play some moves, beginning new matches as need be, and return all that was observed."""
    seen, rng = [], np.random.default_rng(steps)
    for _ in range(steps):
        if hasattr(env, "agents"):
            now, reward, over, *_ = env.last()
            observation, legal = now["observation"], np.flatnonzero(now["action_mask"])
            if not over:
                env.step(rng.choice(legal))
        else:
            observation, reward, over, *_ = env.step(rng.choice(np.flatnonzero(env.action_masks())))
        seen.append((observation.tobytes(), reward))
        if over:
            env.reset()
    return seen


def test_every_environment_plays_on_elsewhere(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(REMEMBERS, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    envs = [
        gym_env("perudo", [("mine.py", {"step": 2}), "random", "expert"], "classic"),
        gym_env("pikopiko", ["random", "steady"]),
        aec_env("perudo", 3),
        aec_env("pikopiko"),
    ]
    for env in envs:
        pickle.loads(pickle.dumps(env)).reset()
        env.reset(seed=1)
        go_on(env, 7)
    packed, twins = pickle.dumps(envs), copy.deepcopy(envs)
    here = [go_on(env, 80) for env in envs]
    assert [go_on(twin, 80) for twin in twins] == here
    code = (
        "import pickle, sys; from tests.lab.test_pickling import go_on\n"
        "pickle.dump([go_on(env, 80) for env in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)"
    )
    there = subprocess.run(
        [sys.executable, "-c", code], input=packed, capture_output=True, cwd=ROOT
    )
    assert pickle.loads(there.stdout) == here, there.stderr
