"""Train a Perudo policy against `steady` at two seats, and save it beside bot.py as weights.npz.

Usage: python train.py [STEPS] [SEED]

Training needs sb3-contrib. The bot itself does not.
"""

import sys
from pathlib import Path

import numpy as np
import torch  # type: ignore[import-not-found, unused-ignore]
from sb3_contrib import MaskablePPO  # type: ignore[import-not-found, unused-ignore]
from stable_baselines3.common.env_util import (  # type: ignore[import-not-found, unused-ignore]
    make_vec_env,
)

from arena.lab import gym_env


def train(steps: int = 70_000, seed: int = 0) -> None:
    """Train the policy by PPO with action masking for `steps` moves, and save its weights."""
    torch.set_num_threads(1)  # more threads only slow down so small a network
    tables = make_vec_env(lambda: gym_env("perudo", ["steady"]), n_envs=32, seed=seed)
    model = MaskablePPO(
        "MlpPolicy",
        tables,
        n_steps=32,
        batch_size=256,
        n_epochs=3,
        learning_rate=4e-3,
        gamma=1,
        gae_lambda=0.6,
        seed=seed,
    )
    policy = model.learn(steps).policy
    weights = {}
    for n, layer in enumerate([*policy.mlp_extractor.policy_net[::2], policy.action_net]):
        weights[f"weight{n}"] = layer.weight.detach().cpu().numpy()
        weights[f"bias{n}"] = layer.bias.detach().cpu().numpy()
    np.savez(Path(__file__).with_name("weights.npz"), **weights)


if __name__ == "__main__":
    train(*map(int, sys.argv[1:]))
