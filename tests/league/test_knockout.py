"""A knockout: its bracket for any field and table, and a whole cup from the config to `verify`."""

import json
import random
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing

import msgspec
import pytest

from arena.formats import draw, format_of
from arena.formats.bracket import bracket_for
from arena.league.inputs import RunInputs
from arena.league.schedule import Schedule
from arena.match import Fault, Limits
from arena.match.rows import MatchRow, encode
from arena.reports import report_data
from arena.reports.show.cup import CupScenes
from arena.reports.show.timeline import Timeline
from arena.store.writer import Writer, open_writer
from tests.league.cups import check_cup
from tests.reports import stores
from tests.support import ARENA, ROOT, Contest, arena, bot_source, wait_until

pytestmark = pytest.mark.no_hosts

CRASH = "os._exit(1)"
DOUBT = "if view.last_bid and view.last_bid.quantity > {}: return perudo.Challenge()"


def test_sixteen_are_placed_as_in_the_usual_seeded_bracket():
    """This is the draw of a region in the NCAA's basketball tournament."""
    first, quarters, semis, _ = (
        [{s + 1 for s in p.slots} for p in x] for _, x in bracket_for(16, 2)
    )
    assert first == [{1, 16}, {8, 9}, {4, 13}, {5, 12}, {2, 15}, {7, 10}, {3, 14}, {6, 11}]
    assert (quarters, semis) == ([{1, 8}, {4, 5}, {2, 7}, {3, 6}], [{1, 4}, {2, 3}])


@pytest.mark.parametrize("seats", range(2, 8))
def test_every_field_up_to_256_has_full_tables_and_ends_in_one(seats):
    for entrants in range(seats, 257):
        field = entrants
        for _, pairings in bracket_for(entrants, seats):
            assert sorted(slot for each in pairings for slot in each.slots) == list(range(field))
            assert {len(each.slots) for each in pairings} - {1} == {seats}
            assert len(pairings) == 1 or not any({0, 1} <= set(each.slots) for each in pairings)
            field = sum(each.through for each in pairings)
        assert field == 1


def scripted_deal(line, deal, counters):
    """A deal's rows, with no game behind them. Some tables are always level, and some fault."""
    seats, rng = len(line.bots), random.Random(line.dice + bytes([deal]))
    for rotation in range(seats):
        draws = [0 if line.dice[0] < 20 else rng.randrange(seats + 1) for _ in line.bots]
        faults = [
            Fault(seat, rng.choice(["error", "crash", "timeout"]), 0, "")
            for seat in rng.sample(range(seats), seats)
            if line.dice[1] < 100 and rng.random() < 0.2
        ]
        for number, fault in enumerate(faults):
            draws[fault.seat] = 99 - number
        places = bytes(1 + sum(other < own for other in draws) for own in draws)
        tally, packed = encode([0] * (2 + counters) * seats), encode(faults) if faults else None
        yield MatchRow(line.id, deal, rotation, encode([]), places, tally, packed, 0)


def play_with_kills(folder, cup, limits, rng):
    """Play a cup through the real schedule and store, and start afresh after every few deals."""
    stores.build(folder, [], cup.entrants, limits=limits)
    with open_writer(folder) as store:
        run = store.run()
        cup = draw(run, msgspec.structs.replace(cup, schedule=1), None)
        store.save_run(msgspec.structs.replace(run, divisions=(cup,)), 1)
        inputs, counters = RunInputs.of(store, run), len(cup.game_and_rules()[0].counters)
        while Schedule(store, inputs, format_of(cup)).advance():
            *_, step = store.steps(cup)
            due = [(x, deal) for x in step for deal in x.deals if not store.rows_of_deal(x, deal)]
            done = rng.sample(due, rng.choice([len(due), rng.randint(1, len(due))]))
            store.add(row for line, deal in done for row in scripted_deal(line, deal, counters))


@pytest.mark.parametrize(
    "seats", [2, *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 8))]
)
def test_any_field_is_placed_once_and_by_its_matches(tmp_path, seats):
    rng, seen = random.Random(seats), Counter()
    for size in range(2, 41):
        names = [f"bot {size}.{number}" for number in range(size)]
        deals, limit, score = rng.randint(1, 3), rng.randint(0, 3), rng.choice(["places", "wins"])
        cup = msgspec.structs.replace(
            stores.division("pikopiko", names, seats, score=score),
            format="knockout",
            options={"deals": deals},
        )
        play_with_kills(tmp_path, cup, Limits(strikes=limit), rng)
        summary = stores.summary_of(tmp_path)
        exported = [
            {"id": m.id, "division": cup.name, "bots": m.bots, "places": m.places}
            | {"faults": list(map(msgspec.structs.asdict, m.faults))}
            for m in stores.matches_of(tmp_path)
        ]
        seeded = check_cup(report_data(summary)["divisions"][0], exported, deals, limit)
        assert sorted(seeded) == sorted(names) and not summary.excluded
        for heat in summary.divisions[0].cup.heats:
            seen.update(capped=heat.by_seed, struck=any(line.struck_out for line in heat.lines))
            assert heat.deciding >= max(heat.match_points, default=0)
    assert seen["capped"] and seen["struck"]


def with_a_cup(contest, cup=(), **keys):
    """Configure a league of seven, and a cup that it seeds."""
    for limit in range(2, 7):
        contest.add(f"doubt{limit}.py", bot_source(DOUBT.format(limit)))
    knockout = {"game": "perudo", "name": "cup", "format": "knockout", "seeded_by": "PERUDO-2p"}
    league = {"game": "perudo", "matches_per_bot": 24}
    return contest.configure(divisions=[league, knockout | {"deals": 2} | dict(cup)], **keys)


def exported(contest):
    return [json.loads(line) for line in arena("export", contest.results).stdout.splitlines()]


@pytest.mark.parametrize(
    ("keys", "size", "players"),
    [({}, 7, 2), ({"entrants": 5, "players": 4}, 5, 4), ({"entrants": 3, "players": 6}, 3, 3)],
)
def test_a_league_seeds_its_cup(contest, keys, size, players):
    said = with_a_cup(contest, keys).run().stdout
    report = contest.report()
    league, cup = report["divisions"]
    ranked = {line["bot"]: line["rank"] for line in league["ranking"]}
    seeded = check_cup(cup, exported(contest), deals=2)
    assert [ranked[bot] for bot in seeded] == sorted(ranked.values())[:size]
    assert cup["players"] == players and "bracket" not in league
    assert {line["bot"]: line["rank"] for line in report["overall"]} == ranked
    assert f"{cup['champion']} wins the cup" in said and "the better measure" in " ".join(
        said.split()
    )
    assert "agrees with the config" in arena("verify", contest.results, "--bots").stdout


@pytest.mark.slow
@pytest.mark.own_templates
def test_the_sample_config_is_a_cup_of_sixteen_that_survives_a_kill(tmp_path):
    contest, config = Contest(tmp_path), ROOT / "configs" / "cup.yaml"
    command = [*ARENA, "run", config, "--out", contest.results, "--workers", "3"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        wait_until(lambda: contest.stored() > 4800)  # the league is over, and the cup has begun
        run.kill()
    arena("run", config, "--out", contest.results)
    assert len(check_cup(contest.report()["divisions"][1], exported(contest), deals=5)) == 16
    assert contest.report()["complete"]


def test_the_lot_follows_the_seed_and_favours_no_name():
    cup = msgspec.structs.replace(stores.division("perudo", "abcd"), format="knockout")

    def lot(seed):
        return draw(type("Run", (), {"seed": str(seed), "limits": Limits()}), cup, None).seeds

    assert lot(1) == lot(1)
    assert all(70 < count < 130 for count in Counter(lot(n)[0] for n in range(400)).values())


def test_a_strike_out_loses_its_heat_and_no_earlier_one(contest):
    """The house bot's play beats random play, even if it crashes after one match in five."""
    source = bot_source(
        "return self.steady.act(view)",
        top="from arena.house.steady import SteadyPerudo",
        more=f"""
            steady = SteadyPerudo()
            def finish(self, result):
                if self.rng.random() < 0.2: {CRASH}
        """,
    )
    contest.add("shaky.py", source)
    for number in range(7):
        contest.add(f"weak{number}.py", bot_source(f"# {number}"))
    cup = {"game": "perudo", "format": "knockout"}
    contest.configure(["bots/*"], divisions=[cup], limits={"strikes": 3}).run()
    report = contest.report()
    check_cup(division := report["divisions"][0], exported(contest), deals=5, limit=3)
    own = [h for stage in division["bracket"] for h in stage["heats"] if "shaky" in h["bots"]]
    lost = next(heat for heat in own if heat["through"] != ["shaky"])
    assert lost is not own[0] and lost["points"][lost["bots"].index("shaky")] > 5
    assert report["excluded"] == []
    assert "shaky struck out" in (contest.results / "report.md").read_text(encoding="utf-8")
    arena("verify", contest.results)
    # The show must not announce the match of the strike-out, which would give it away.
    cup = stores.summary_of(contest.results).divisions[0]
    CupScenes(timeline := Timeline(), cup)
    lines = [frame["say"][0] for frame in timeline.frames if frame["say"]]
    heat = next(heat for heat in cup.cup.heats if any(line.struck_out for line in heat.lines))
    assert heat.deciding not in heat.match_points
    assert lines[lines.index("One strike too many for shaky!") - 1] == f"Match {heat.deciding + 1}"


def test_a_cup_that_is_stopped_anywhere_is_reported_verified_and_resumed(tmp_path, monkeypatch):
    whole = with_a_cup(Contest(tmp_path / "whole"), {"entrants": 5})
    whole.run()
    contest, add, stops = with_a_cup(Contest(tmp_path / "stopped"), {"entrants": 5}), Writer.add, 0

    def add_and_stop(store, rows):
        add(store, rows)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Writer, "add", add_and_stop)
        while contest.stored() < whole.stored():
            contest.run(status=130)
            arena("verify", contest.results)
            stops += bool(contest.report()["divisions"][1]["bracket"])
    assert stops >= 3 and not contest.report()["complete"]
    contest.run()
    brackets = [
        [(d["digest"], d.get("bracket")) for d in c.report()["divisions"]] for c in (contest, whole)
    ]
    assert brackets[0] == brackets[1] and contest.report()["played"] == 0


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("UPDATE runs SET manifest = json_set(manifest, '$.divisions[1].seeds', "
         "json_remove(json_extract(manifest, '$.divisions[1].seeds'), '$[0]'))", "has a draw that"),
        ("UPDATE runs SET manifest = json_set(manifest, '$.divisions[1].strikes', 0)", "a draw"),
        ("DELETE FROM schedule WHERE schedule = 2 AND step > 1", "stops before its end"),
        ("UPDATE matches SET places = x'0101' WHERE lineup > 21", "is stored with the places"),
        ("UPDATE matches SET places = x'01' WHERE lineup > 21", "the wrong seats"),
        ("DELETE FROM matches WHERE lineup = 22 AND deal = 0", "is missing"),
    ],
)  # fmt: skip
def test_verify_finds_a_cup_that_was_changed(contest, change, said):
    with_a_cup(contest).play()
    with closing(sqlite3.connect(contest.results / "matches.sqlite")) as store, store:
        store.execute(change)
    done = arena("verify", contest.results, status=1)
    assert said in done.stdout + done.stderr


def test_a_cup_with_too_few_bots_says_so_and_an_old_show_goes(contest):
    contest.add("broken.py", "def (")
    contest.add("fine.py", bot_source())
    cup = {"game": "perudo", "format": "knockout"}
    said = contest.configure(["bots/*"], divisions=[cup]).run(status=1).stdout
    assert "No cup" in said and contest.report()["divisions"][0]["champion"] is None
    assert "No cup has been played" in (contest.results / "show.html").read_text(encoding="utf-8")
    contest.configure(matches=2).run()
    assert not (contest.results / "show.html").exists()
