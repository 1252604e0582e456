"""The summary's figures, against counts made from `arena export`."""

import json
import random
import re
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing

import pytest

from arena.errors import ArenaError
from arena.plugins.entrant import Exclusion
from arena.reports import report_data, write_reports
from arena.standings import Standings, tally
from arena.store.archive import open_archive
from tests.reports.stores import (
    SEED,
    arena,
    build,
    division,
    fault,
    matches_of,
    play,
    scripted,
    summary_of,
)

THREE = {"a": 1, "b": 0.7, "c": 0.3}


@pytest.fixture(scope="module")
def exported(league):
    done = arena("export", league)
    assert (done.returncode, done.stderr) == (0, "")
    by_division = defaultdict(list)
    for match in map(json.loads, done.stdout.splitlines()):
        by_division[match["division"]].append(match)
    return by_division


def style_counts(matches):
    counts = defaultdict(Counter)
    for match in matches:
        if match["faults"]:
            continue
        for event, after in zip(match["events"], [*match["events"][1:], None], strict=True):
            if event["type"] == "round":
                cups = event["dice"]
            if "seat" not in event:
                continue
            own = counts[match["bots"][event["seat"]]]
            own[event["type"]] += 1
            if event["type"] == "take":
                own["steal"] += event["victim"] is not None
                own["worms"] += (event["tile"] - 17) // 4
            elif event["type"] == "bid":
                own["bluff"] += event["face"] not in cups[event["seat"]]
            elif event["type"] == "challenge":
                own["right"] += after["loser"] != event["seat"]
    return counts


def test_style_agrees_with_the_exported_events(league, exported):
    for played in report_data(summary_of(league))["divisions"]:
        counts = style_counts(exported[played["name"]])
        for line in played["ranking"]:
            own = counts[line["bot"]]
            if played["game"] == "pikopiko":
                turns = own["take"] + own["bust"]
                expected = {
                    "bust_rate": own["bust"] / turns,
                    "steal_rate": own["steal"] / turns,
                    "worms_per_turn": own["worms"] / turns,
                }
            else:
                expected = {
                    "bluff_rate": own["bluff"] / own["bid"],
                    "challenge_accuracy": own["right"] / own["challenge"],
                }
            assert line["style"] == pytest.approx(expected, abs=1e-4)


def test_wins_faults_and_meetings_agree_with_the_export(league, exported):
    summary = summary_of(league)
    assert summary.scheduled == summary.played == 10 * 6 * 2 * 2 + 5 * 6 * 4
    for played in summary.divisions:
        assert played.matches == len(exported[played.name])
        for line in played.ranking:
            own = [m for m in exported[played.name] if line.bot in m["bots"]]
            places = [dict(zip(m["bots"], m["places"], strict=True)) for m in own]
            kinds = [
                f["kind"] for m in own for f in m["faults"] if m["bots"][f["seat"]] == line.bot
            ]
            assert line.matches == len(own)
            assert line.wins == sum(place[line.bot] == 1 for place in places)
            assert line.faults == Counter(kinds)
            assert line.move_ms == pytest.approx(0.1 * len(line.bot))  # as `stores.play` has it
            assert len(line.meetings) == 4
            for other, met in line.meetings.items():
                gaps = [place[other] - place[line.bot] for place in places if other in place]
                points = sum((gap > 0) + (gap == 0) / 2 for gap in gaps)
                assert met.matches == len(gaps)
                assert met.score == pytest.approx(points / len(gaps), abs=1e-4)


def test_seat_shares_agree_with_the_export(league, exported):
    for played in summary_of(league).divisions:
        places = [match["places"] for match in exported[played.name]]
        for seat, found in enumerate(played.seats):
            wins = sum((place[seat] == 1) / place.count(1) for place in places)
            assert found.share == pytest.approx(wins / len(places), abs=1e-4)
            assert found.low < found.share < found.high


def test_the_size_of_a_batch_changes_nothing(league, monkeypatch):
    whole = report_data(summary_of(league))
    monkeypatch.setattr(tally, "_NUMBERS_AT_ONCE", 1)
    monkeypatch.setattr("arena.store.reader._DEALS_AT_ONCE", 4)
    assert report_data(summary_of(league)) == whole


def test_the_digest_follows_moves_and_places_but_not_timing(tmp_path):
    def digest(**changes):
        def player(*arguments):
            row = play(*arguments)
            return row._replace(**changes) if row.deal == 1 else row

        folder = build(tmp_path, [division("perudo", THREE)], THREE, 2, player=player)
        return summary_of(folder).divisions[0].digest

    assert digest(tally=b"\x9c" + bytes(range(12))) == digest()
    assert len({digest(), digest(places=b"\1\1"), digest(moves=b"\x91\0")}) == 3


@pytest.mark.parametrize(
    ("more", "clusters"),
    [
        ({}, 6 * 5),
        ({"design": "sampled"}, None),
        ({"design": "gauntlet", "opponents": ("a", "b")}, 2 * 5),
    ],
)
def test_deals_that_may_depend_on_each_other_share_a_cluster(tmp_path, more, clusters):
    bots = dict.fromkeys("abcd", 1)
    played = division("perudo", bots, **more)
    build(tmp_path, [played], bots, 5, player=scripted(lambda *_: (1, 2)))
    with open_archive(tmp_path) as archive:
        found = Standings.of(archive, archive.manifest.divisions[0]).tally.results.clusters.tolist()
        deals = list(archive.matches())[::2]
    # Shared dice bind deals together, and so does a line-up that was drawn by lot.
    bonds = [match.key if clusters else match.bots for match in deals]
    assert len(set(zip(found, bonds, strict=True))) == len(set(found)) == len(set(bonds))
    assert clusters in (None, len(set(found)))


def test_half_a_deal_is_not_counted_and_the_run_is_incomplete(tmp_path):
    def player(played, lineup, dice, deal, rotation, *rest):
        if (deal, rotation) != (2, 1):
            return play(played, lineup, dice, deal, rotation, *rest)
        return None

    build(tmp_path, [division("perudo", THREE)], THREE, 3, player=player, reused=4)
    summary = summary_of(tmp_path)
    assert (summary.scheduled, summary.played, summary.reused) == (18, 8, 4)
    assert not summary.complete


def test_a_stopped_run_is_incomplete_even_with_every_match(tmp_path):
    build(tmp_path, [division("perudo", THREE)], THREE, 1, finished=False)
    assert not summary_of(tmp_path).complete


def test_a_struck_out_anchor_leaves_the_division_and_the_overall_ranking(tmp_path):
    divisions = [division("perudo", THREE), division("perudo", THREE, name="second", twin=1)]
    out = Exclusion("c", "second", "26 timeouts.")
    data = report_data(
        write_reports(build(tmp_path, divisions, THREE, anchor="c", excluded=(out,)))
    )
    first, second = data["divisions"]
    assert (first["anchor"], second["anchor"]) == ("c", None)
    assert next(line["elo"] for line in first["ranking"] if line["bot"] == "c") == 1500
    assert {line["bot"] for line in second["ranking"]} == {"a", "b"}
    assert data["scheduled"] == 3 * 8 + 8
    assert data["overall"][-1] == {"bot": "c", **dict.fromkeys(("rank", "score", "low", "high"))}


def test_overall_lists_every_entrant(league):
    overall = summary_of(league).overall
    assert [line.rank for line in overall] == [1, 2, 3, 4, 5, None]
    assert overall[-1].bot == "fermi"


def test_faults_are_grouped_by_wording_and_the_groups_are_capped(tmp_path):
    details = iter([*(f"IndexError: {n}" for n in range(3)), *"vwxyz"])

    def player(*arguments):
        return play(*arguments[:-1], {"a": (1, fault(detail=next(details)))})

    bots = {"a": 1, "b": 1}
    build(tmp_path, [division("pikopiko", bots)], bots, 4, player=player)
    groups = summary_of(tmp_path).divisions[0].ranking[1].fault_groups
    found = [(group.count, group.example.detail, group.mixed) for group in groups]
    assert found == [(3, "IndexError: 0", False), (1, "v", False), (1, "w", False), (3, "x", True)]
    with open_archive(tmp_path) as archive:
        assert archive.find(groups[1].match_id).faults[0].detail == "v"


def test_featured_matches_are_what_they_claim(league):
    for played in summary_of(league).divisions:
        elo = {line.bot: line.elo for line in played.ranking}
        own = [m for m in matches_of(league) if m.division.name == played.name]

        def deficit(match, elo=elo):
            return max(map(elo.get, match.bots)) - elo[match.bots[match.places.index(1)]]

        close, upset, *faulted = (featured.match for featured in played.featured)
        assert {line.bot for line in played.ranking[:2]} <= set(close.bots)
        assert deficit(upset) == max(deficit(match) for match in own if not match.faults)
        assert {match.id for match in faulted} == {
            next(m.id for m in own if any(m.bots[f.seat] == bot for f in m.faults))
            for bot in ("curie", "dirac")
        }


def test_the_close_finish_has_the_smallest_margin_in_worms(league):
    def margin(match):
        one, other = (sum((t - 17) // 4 for t in stack) for stack in match.at_end().state.stacks)
        return abs(one - other)

    close = summary_of(league).divisions[0].featured[0].match
    alike = [m for m in matches_of(league)[:120] if set(m.bots) == set(close.bots) and not m.faults]
    assert margin(close) == min(map(margin, alike)) < max(map(margin, alike))


def test_no_report_or_export_shows_a_secret_seed_or_a_key(league, exported):
    files = [*league.glob("report.*"), league / "rankings.csv"]
    shown = json.dumps(exported) + "".join(path.read_text("utf-8") for path in files)
    assert len(files) == 4
    assert SEED not in shown
    assert not any(match.key.hex()[:16] in shown for match in matches_of(league))


def test_a_given_seed_is_shown(tmp_path):
    write_reports(build(tmp_path, [division("perudo", THREE)], THREE, 1, secret=False))
    assert all(SEED in path.read_text("utf-8") for path in tmp_path.glob("report.*"))


@pytest.mark.parametrize("change", ["tally = x'9101'", "places = x'01'", "tally = x'c1'"])
def test_a_damaged_row_is_a_plain_error(tmp_path, change):
    build(tmp_path, [division("perudo", THREE)], THREE, 1)
    with closing(sqlite3.connect(tmp_path / "matches.sqlite")) as store, store:
        store.execute(f"UPDATE matches SET {change} WHERE rowid = 2")
    with pytest.raises(ArenaError, match="is damaged"):
        write_reports(tmp_path)


@pytest.mark.parametrize("seed", range(12))
def test_any_odd_league_gets_a_report_with_no_gaps(tmp_path, seed):
    rng = random.Random(seed)
    bots = dict.fromkeys("abcdef"[: rng.randint(0, 6)], 1)
    missing = rng.choice([0, 0, 0.5, 1])

    def places(seated, deal):
        form = [rng.choice([0, rng.random(), ord(bot)][: 1 + seed % 3]) for bot in seated]
        found = [1 + sum(other > own for other in form) for own in form]
        return None if rng.random() < missing / 2 + (missing == 1) else found

    divisions = [
        division("perudo", bots, rng.randint(2, 4), score=rng.choice(["places", "wins"])),
        division("pikopiko", rng.sample(list(bots), rng.randint(0, len(bots)))),
    ]
    anchor = rng.choice([None, "a"])
    build(tmp_path, divisions, bots, rng.choice([1, 2, 9]), player=scripted(places), anchor=anchor)
    write_reports(tmp_path)
    for name in ("report.md", "rankings.csv", "report.html"):
        text = (tmp_path / name).read_text("utf-8")
        assert not re.search(r"\b(nan|inf|None)\b", text), name
