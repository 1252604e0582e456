"""A new format is one class: its options, what a strike-out does, and its final order."""

import subprocess
import sys

import pytest

from tests.support import bot_source

LAST_FIRST = """
from arena.formats import FORMATS
from arena.formats.format import Option, lines_beyond
from arena.formats.round_robin import RoundRobin


class LastFirst(RoundRobin):
    name, summary = "last-first", "all play the first, and are ranked backwards by name"
    options = (Option("pair_deals", 2, "The deals for each pair.", 1, 99),)

    def next(self, standings):
        first, *others = standings.names
        wanted = {(first, other): self.division.option("pair_deals") for other in others}
        return lines_beyond(standings.deals, wanted)

    def strike_outs(self, strikes, limit):
        return super().strike_outs((), limit)

    def ranks(self, standings):
        return range(len(standings.names), 0, -1)


FORMATS[LastFirst.name] = LastFirst

import arena.cli
arena.cli.main()
"""


@pytest.mark.slow
def test_it_is_configured_played_reported_and_verified(contest):
    def arena(*arguments):
        command = [sys.executable, "-c", LAST_FIRST, *map(str, arguments), "--workers", "1"]
        done = subprocess.run(command, capture_output=True, text=True)
        return done.stdout + done.stderr

    contest.add("zed.py", bot_source("if self.rng.random() < 0.1: os._exit(1)"))
    contest.configure(division={"pair_deals": 7})
    assert "Add 'format: last-first'" in arena("run", contest.config)
    contest.configure(division={"format": "last-first", "pair_deals": 7}, limits={"strikes": 0})
    arena("run", contest.config, "--out", contest.results)
    ranking = contest.report()["divisions"][0]["ranking"]
    assert [(line["rank"], line["bot"], line["matches"]) for line in ranking] == [
        (1, "zed", 14), (2, "steady", 14), (3, "random", 28),
    ]  # fmt: skip
    assert ranking[0]["faults"]["crash"] > 0
    assert "Verified 28 matches" in arena("verify", contest.results)
