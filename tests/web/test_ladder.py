"""The engine: real bots on the ladder and in the final."""

import json
import random
import shutil
import time
from collections import Counter, defaultdict

import pytest

from arena.config import read_config
from arena.contest.running import run_and_report
from arena.league.run import Options
from arena.match.seeds import seed_hash
from arena.store.archive import open_archive
from tests.support import arena, bot_source
from tests.web.served import DOUBTER, RANDOM

pytestmark = pytest.mark.no_hosts

MATCHES = 1200
CHANCE = 50  # in Elo: about twice the standard error of the gap between two such leagues
ENTRIES = {f"doubts-{share}": DOUBTER.replace("/ 3", f"/ {share}") for share in (2.6, 3, 4)}


def ranking(board):
    return {line.bot: line for line in board.summary.divisions[0].ranking}


@pytest.mark.parametrize(("players", "seed"), [(2, 1), pytest.param(4, 2, marks=pytest.mark.slow)])
def test_after_uploads_in_any_order_it_agrees_with_a_league(offline, contest, players, seed):
    entries = ENTRIES | {"again": DOUBTER + "\n"}
    config = {
        "matches": MATCHES,
        "division": {"players": players, "rules": {"dice": 3}},
        "anchor": "steady",
    }
    served = offline(bots=["steady"], **config)
    names, draw = list(entries), random.Random(seed)
    first_dealt = {}
    for source in (dict.fromkeys(names[:2], RANDOM), entries):
        for name in draw.sample(list(source), len(source)):
            upload = served.enter(name, source[name])
            seen = {
                dice for (dice,) in served.store._connection.execute("SELECT dice FROM lineups")
            }
            first_dealt[name, upload.number] = seen
            if draw.random() < 0.4:
                served.ladder.work()
    board = served.settle()

    for line in board.lineups[board.summary.divisions[0].name]:
        for version in zip(line.bots, line.versions, strict=True):
            assert line.dice not in first_dealt.get(version, ())
    assert any(first_dealt.values())

    for name, source in entries.items():
        contest.add(f"{name}.py", source)
    contest.configure(["steady", "bots/*"], **config)
    league = run_and_report(read_config(contest.config), contest.folder / "plain", Options(1))
    ladder = ranking(board)
    assert board.summary.complete and len({line.matches for line in ladder.values()}) == 1
    due = {line.bot: line.elo for line in league.divisions[0].ranking}
    assert max(due.values()) - min(due.values()) > 3 * CHANCE  # or any ratings would agree
    assert {bot: line.elo for bot, line in ladder.items()} == pytest.approx(due, abs=CHANCE)

    # Chance hides a few wrong matches from the ratings, but not from the counts.
    matches = served.matches(board)
    latest = {bot: 2 if bot in names[:2] else 1 for bot in ladder}
    assert all(match.versions == tuple(map(latest.get, match.bots)) for match in matches)
    wins = Counter(match.bots[match.places.index(1)] for match in matches)
    for bot, line in ladder.items():
        assert line.matches == sum(bot in match.bots for match in matches) >= MATCHES
        assert line.wins == wins[bot]


def test_versions_are_compared_and_going_back_plays_nothing_again(offline):
    served = offline(matches=80)
    first = served.enter("ada", RANDOM)  # replaced before it has played at all
    served.enter("ada", DOUBTER)
    served.enter("ada", "broken", "rejected")
    board = served.settle()
    assert ranking(board)["ada"].version == 2
    showing = board.history["ada"]["perudo-2p"][2]
    assert showing.gain_is_final and showing.gain.other == "1"
    assert 0 < showing.gain.low < showing.gain.elo

    stored = served.store._first("SELECT count(*) FROM matches")
    served.records.uploads.choose(first, time.time())
    board = served.settle()
    assert ranking(board)["ada"].version == 1 and board.summary.complete
    assert served.store._first("SELECT count(*) FROM matches") == stored


def test_luck_is_adjusted_for_and_the_schedule_is_even_whatever_the_format(offline):
    served = offline(matches=12, division={"luck": "adjusted", "format": "adaptive"})
    served.enter("ada", DOUBTER)
    board = served.settle()
    (division,) = board.manifest.divisions
    assert board.summary.complete and {line.matches for line in ranking(board).values()} == {12}
    for line in board.lineups[division.name]:
        assert len(served.store.luck(line, division.luck)) == len(line.deals)


def test_no_two_tables_share_dice_whichever_versions_come_and_go(offline):
    served = offline(matches=6)
    old = served.enter("ada", RANDOM)
    served.enter("ada", DOUBTER)
    served.enter("bo", RANDOM)
    tables = defaultdict(set)
    for change in (lambda: None, lambda: served.records.uploads.choose(old, time.time())):
        change()
        for line in served.settle().lineups["perudo-2p"]:
            tables[line.dice].add((line.bots, line.versions))
    assert len(tables) == 9 and all(len(each) == 1 for each in tables.values())


def test_a_version_that_strikes_out_leaves_and_the_next_one_plays(offline):
    served = offline(matches=40, limits={"strikes": 1})
    served.enter("ada", bot_source("if self.rng.random() < 0.05: os._exit(1)"))
    served.enter("bo", DOUBTER)
    board = served.settle()
    assert [out.bot for out in board.summary.excluded] == ["ada"]
    assert {line.bot: line.matches for line in ranking(board).values()} == dict.fromkeys(
        ["bo", "steady", "random"], 40
    )
    served.enter("ada", RANDOM)
    assert ranking(served.settle())["ada"].matches >= 40


@pytest.mark.parametrize("seed", [7, None], ids=["written seed", "secret seed"])
def test_the_final_has_the_committed_seed_and_dice_of_its_own(offline, contest, tmp_path, seed):
    divisions = [{"game": "perudo", "matches_per_bot": 12}, {"game": "pikopiko", "players": 4}]
    served = offline(seed=seed, divisions=divisions)
    served.enter("ada", RANDOM)
    served.enter("ada", DOUBTER)
    served.enter("cheat", RANDOM)
    ladder = served.settle()
    served.site.organiser.disqualify(served.account("cheat"), "", served.round)
    served.move(time.time())
    final = served.play_final()

    assert {bot: line.version for bot, line in ranking(final).items()} == {
        "ada": 2, "random": 1, "steady": 1,
    }  # fmt: skip
    assert {m.key for m in served.matches(ladder)}.isdisjoint(m.key for m in served.matches(final))
    with open_archive(contest.results) as archive:
        assert seed_hash(archive.manifest.seed) == served.round.seed_hash
    assert served.play_final().made == final.made

    served.site.organiser.disqualify(served.account("cheat"), None, served.round)
    assert "cheat" in ranking(served.play_final())
    if seed is None:
        printed = arena("seed", contest.config, "--out", contest.results).stdout.strip()
        assert printed == served.round.seed_hash == contest.report()["seed_hash"]
        assert str(tmp_path) not in json.dumps(contest.report())
        shutil.copytree(contest.results, tmp_path / "sent", ignore=shutil.ignore_patterns("site"))
        served.close()
        shutil.rmtree(contest.folder)
        assert "exactly as stored" in arena("verify", "sent", "--bots", cwd=tmp_path).stdout
