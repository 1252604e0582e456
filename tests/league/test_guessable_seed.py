"""A league that requires the sandbox is warned of a seed that a bot could find."""

import random

import pytest

from arena.config import read_config
from arena.league.protection import check_seed


def warnings(contest, seeds, sandbox="required"):
    league, said = read_config(contest.configure(["steady"], sandbox=sandbox).config), []
    for seed in seeds:
        check_seed(league, seed, said.append)
    return said


@pytest.mark.parametrize(
    "seed",
    ["0", "2026", "20270301", "SpringContest2027", "club-final-2027-03-01", "1" * 40, "日本"],
)
def test_numbers_dates_and_words_are_guessable(contest, seed):
    (said,) = warnings(contest, [seed])
    assert "easy to guess" in said and "Leave out `seed`" in said
    assert not warnings(contest, [seed], "auto")


def test_a_secret_or_a_random_seed_is_not(contest):
    rng = random.Random(1)
    assert not warnings(contest, [None, *(rng.randbytes(16).hex() for _ in range(500))])
