"""A match is a pure function of the seed, the rules, the line-up, the deal and the rotation."""

import pytest

from arena.hosting.pool import HostPool
from tests.support import bot_source

PICK = "return view.legal_actions[{} % len(view.legal_actions)]"
BOTS = {
    "own": bot_source(),
    "global": bot_source(PICK.format("randrange(9)"), "from random import randrange"),
    "reseeds": bot_source(
        "random.seed(len(view.bids))\n" + PICK.format("random.randrange(9)"), "import random"
    ),
    "gauss": bot_source(
        PICK.format("int(9 * np.random.normal() + 9 * random.gauss())"),
        "import random, numpy as np",
    ),
    # Hidden from the guess that preloads numpy, and imported in the middle of a move.
    "late": bot_source(PICK.format("__import__('num' + 'py.random').random.randint(9)")),
    "set": bot_source("return next(iter(set(view.legal_actions) | set()))"),
    "words": bot_source(PICK.format("hash('word' * view.total_dice)")),
}


def test_workers_and_batch_size_change_nothing_and_the_seed_does(contest, tmp_path):
    for name, source in BOTS.items():
        contest.add(f"{name}.py", source)
    divisions = [{"game": "perudo", "players": n, "matches_per_bot": 18} for n in (2, 3)]
    contest.configure(["bots"], divisions=divisions, limits={"move_seconds": 9})
    first = contest.play()
    assert not first.excluded and not first.faults()
    assert contest.play(tmp_path / "three", workers=3, batch=7).record() == first.record()
    other = contest.play(tmp_path / "other", seed="8")
    assert [m.moves for m in other.matches] != [m.moves for m in first.matches]
    assert not other.record().keys() & first.record().keys()


def test_the_global_generator_differs_from_match_to_match(contest):
    contest.add(
        "entry.py",
        bot_source(
            more="def __init__(self): print('drew', random.random(), np.random.rand())",
            top="import random, numpy as np",
        ),
    )
    contest.configure(["steady", "bots"], 20).play()
    draws = [
        word
        for word in (contest.results / "logs/entry.log").read_text().split()
        if word[:2] == "0."
    ]
    assert len(set(draws)) == len(draws) >= 40


def test_the_rotations_of_a_deal_share_dice_and_twin_divisions_do_not(contest):
    divisions = [{"game": "perudo", "name": name, "matches_per_bot": 20} for name in "ab"]
    openings = {}
    for match in contest.configure(["random", "steady"], divisions=divisions).play().matches:
        openings.setdefault(match.deal, []).append((match.bots, match.events()[0].dice))
    assert len({first[1] for first, _ in openings.values()}) == 20
    for first, second in openings.values():
        assert first[0] == second[0][::-1] and first[1] == second[1]


def test_all_challengers_in_a_gauntlet_meet_the_same_dice(contest):
    contest.add("one.py", bot_source())
    contest.add("two.py", bot_source())
    gauntlet = {"format": "gauntlet", "opponents": ["steady", "random"]}
    matches = contest.configure(matches=20, division=gauntlet).play().matches
    assert len({match.id for match in matches}) == len(matches) == 40
    one, two = ([m.moves for m in matches if name in m.bots] for name in ("one", "two"))
    assert len(one) == 20 and one == two


@pytest.mark.own_templates
def test_host_starts_do_not_grow_with_the_matches(contest, tmp_path, monkeypatch):
    starts = []
    close = HostPool.close
    monkeypatch.setattr(HostPool, "close", lambda pool: (starts.append(pool.starts), close(pool)))
    contest.add("entry.py", bot_source())
    for matches in (8, 800):
        contest.configure(matches=matches).play(tmp_path / str(matches), batch=20)
    assert starts[0] == starts[1] > 0
