"""A large or heavy field is played one rotation at a time, and gives the same matches."""

import random
import re
from types import SimpleNamespace

import pytest

from arena.errors import UsageError
from arena.formats.designs import round_robin
from arena.games.registry import find_game
from arena.hosting import memory
from arena.hosting.pool import Conditions, HostPool
from arena.match import Limits, Table
from arena.match.seeds import bot_seed
from arena.runner.packing import Packer
from arena.runner.qualifier import Trial, try_out
from arena.runner.sizes import UnitSize
from arena.runner.units import Deals, Pace
from arena.submissions import resolve_bot
from tests.support import bot_source

MB = 1 << 20
RECALL = """
if not self.told:
    self.told = True
    print("host", HOST, "seat", view.seat, "seed", self.rng.getrandbits(60))
"""
FIELD = ["random", "steady", {"use": "steady", "name": "twin"}, "bots/*"]


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_short_of_memory_the_matches_and_strike_outs_are_the_same(contest, monkeypatch, workers):
    contest.add("clumsy.py", bot_source("if self.rng.random() < 0.02: 1 / 0"))
    contest.add("crashes.py", bot_source("if view.seat and self.rng.random() < 0.1: os._exit(1)"))
    contest.configure(FIELD, 36, {"players": 3}, limits={"strikes": 4})
    roomy = contest.play(contest.folder / "roomy")
    monkeypatch.setenv(memory.SETTING, "30")
    tight = contest.play(workers=workers, batch=7)
    assert list(tight.excluded) == list(roomy.excluded) == ["crashes"]
    assert tight.record() == roomy.record() and tight.faults()


def test_no_host_meets_a_deal_twice_though_it_sits_in_every_seat(contest, monkeypatch):
    """The first number of its generator tells which deal a bot is in."""
    contest.add("recall.py", bot_source(RECALL, "HOST = os.urandom(8).hex()", "told = False"))
    monkeypatch.setenv(memory.SETTING, "30")
    outcome = contest.configure(FIELD, 54, {"players": 3}).play(batch=5)
    deal_of = {
        str(random.Random(bot_seed(match.key, seat)).getrandbits(60)): match.key
        for match in outcome.matches
        for seat in range(3)
    }
    log = (contest.results / "logs/recall.log").read_text(encoding="utf-8")
    seen = [
        (host, seat, deal_of[seed])
        for host, seat, seed in re.findall(r"host (\w+) seat (\d) seed (\d+)", log)
        if seed in deal_of
    ]
    assert len({(host, deal) for host, _, deal in seen}) == len(seen) == 54
    assert len({(host, seat) for host, seat, _ in seen}) > len({host for host, _, _ in seen})


def test_what_a_bot_loads_on_its_first_move_counts_as_the_cost_of_a_new_host(contest):
    lazy = "while time.process_time() < 0.2: pass"
    contest.add("lazy.py", bot_source(lazy))
    with HostPool(contest.folder / "frozen") as pool:
        bot = resolve_bot(str(contest.bots / "lazy.py"), pool.submissions)
        table = Table("perudo", "perudo", find_game("perudo").version, 2, {})
        tried = try_out(Trial(bot, (table,), Conditions(Limits(), False)), pool)
    assert tried.passed["perudo"].startup >= 0.19


def test_a_bot_is_loaded_once_to_qualify_and_once_for_each_rotation_of_a_short_step(contest):
    """Even with two deals at each table, which a long step would play in two passes."""
    for number in range(5):
        contest.add(f"bot{number}.py", bot_source(top=f"print('loaded', {number})"))
    contest.configure(["bots"], 192, {"players": 4, "rules": {"dice": 1}})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("arena.runner.batching._MOST_HOSTS_KEPT", 8)
        patch.setattr("arena.runner.packing._PLAY_TO_STARTUP", 10_000)  # however slow the machine
        assert len(contest.play().matches) == 5 * 6 * 2 * 4  # tables, orders, deals, rotations
    for log in (contest.results / "logs").iterdir():
        assert log.read_text(encoding="utf-8").count("loaded") == 1 + 4


def packed(bots, players, pace, size, matches=200, keeps_hosts=False):
    names = [f"bot-{number:02}" for number in range(bots)]
    lines = enumerate(round_robin(names, players, matches))
    work = [Deals(number, table, b"", list(range(deals))) for number, (table, deals) in lines]
    packer = Packer(work, dict.fromkeys(names, pace), size, keeps_hosts)
    return work, list(packer.packs(lambda deals: False))


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("keeps_hosts", [False, True])
def test_every_deal_is_packed_once_in_order_and_within_the_memory(seed, keeps_hosts):
    rng = random.Random(seed)
    players, room = rng.randint(2, 6), rng.randint(1, 30)
    pace = Pace(10 ** rng.uniform(-5, 0), 125 * MB, rng.choice([0, 2]))
    size = UnitSize(1000, room * 50 * MB, workers=rng.randint(1, 8), machine_memory=room * 100 * MB)
    work, packs = packed(rng.randint(7, 25), players, pace, size, keeps_hosts=keeps_hosts)
    most = room // 2 // players if keeps_hosts else room

    def deals_in(lines):
        return [(line.lineup, number) for line in lines for number in line.numbers]

    assert sorted(deal for pack in packs for deal in deals_in(pack)) == deals_in(work)
    for pack in packs:
        assert deals_in(pack) == sorted(deals_in(pack)) != []
        assert len({bot for line in pack for bot in line.bots}) <= max(most, players)


@pytest.mark.parametrize("workers", [1, 2, 8])
def test_a_class_of_quick_bots_is_one_even_unit_for_each_worker(workers):
    size = UnitSize(1000, 1000 * MB, workers=workers, machine_memory=8000 * MB)
    work, packs = packed(60, 4, Pace(2e-4, 0, 0.01), size, 1000)
    assert [len(pack) for pack in packs] == pytest.approx([len(work) / workers] * workers, abs=8)


def test_many_workers_share_the_last_deals_evenly():
    work, paces = [Deals(0, ("a", "b"), b"", list(range(112)))], dict.fromkeys("ab", Pace(0.15, 0))
    packs = Packer(work, paces, UnitSize(1000, 1000 * MB, workers=64), True).packs(lambda _: False)
    assert {len(line.numbers) for (line,) in packs} == {1, 2}


def test_a_slow_bot_s_deal_is_a_unit_of_its_own():
    """Or a unit of quick deals would be abandoned along with it."""
    work = [Deals(n, ("a", other), b"", [0, 1]) for n, other in enumerate(["b", "slow", "z"])]
    paces = dict.fromkeys("abz", Pace(1e-4, 0)) | {"slow": Pace(20, 0)}
    packs = Packer(work, paces, UnitSize(1000, 1000 * MB, workers=2), True).packs(lambda _: False)
    slow = [pack for pack in packs if any("slow" in line.bots for line in pack)]
    assert [[line.numbers for line in pack] for pack in slow] == [[[0]], [[1]]]


def test_hosts_take_half_of_what_the_machine_or_its_container_has(monkeypatch, tmp_path):
    limit = tmp_path / "memory.max"
    monkeypatch.setattr(memory, "_CONTAINER_LIMITS", [limit])
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=4000 * MB))
    limit.write_text("max\n")
    assert memory.memory_budget(8) == 250 * MB
    limit.write_text(f"{1600 * MB}\n")
    assert memory.memory_budget(8) == 100 * MB
    monkeypatch.setenv(memory.SETTING, "16000")
    assert memory.memory_budget(2) == 8000 * MB
    monkeypatch.setenv(memory.SETTING, "4 GB")
    with pytest.raises(UsageError, match="number of megabytes"):
        memory.memory_budget(2)
