"""What the reports say about results whose meaning is known."""

import random
from dataclasses import replace

import pytest

from arena.reports import bot_wording, figures, wording
from arena.reports.model import OverallStanding
from tests.reports.stores import build, division, scripted, summary_of


def two_seats(tmp_path, names, first_wins, deals=100, copies=1, **more):
    """`first_wins(first, second, deal)` decides each match; None leaves it unplayed."""

    def places(seated, deal):
        return {True: (1, 2), False: (2, 1), None: None}[first_wins(*seated, deal)]

    divisions = [division("perudo", names, name=f"d{n}", twin=n, **more) for n in range(copies)]
    build(tmp_path, divisions, dict.fromkeys(names, 1), deals, player=scripted(places))
    summary = summary_of(tmp_path)
    return summary, summary.divisions[0]


def earlier_name_wins(percent):
    return lambda first, second, deal: (first < second) == (deal % 100 < percent)


def notes(played):
    return " ".join(wording.division_notes(played))


def test_a_clear_winner_is_named_with_its_lead(tmp_path):
    summary, played = two_seats(tmp_path, "ab", earlier_name_wins(76), copies=2)
    verdict = wording.verdict(summary, played)
    assert (verdict.headline, verdict.clear) == ("a wins", True)
    assert played.chasers[0].elo == pytest.approx(200, abs=3)  # 76% is 200 Elo
    assert wording.overall_verdict(summary).headline == "a wins overall"


def test_an_overall_win_among_a_few_says_so(tmp_path):
    summary, _ = two_seats(tmp_path, "ab", earlier_name_wins(76), copies=2)
    unranked = (OverallStanding(bot, None, None, None, None) for bot in "cd")
    verdict = wording.overall_verdict(replace(summary, overall=(*summary.overall, *unranked)))
    assert verdict.headline == "a wins overall, but only 2 bots play every division"


def test_a_small_lead_is_too_close_and_says_what_would_settle_it(tmp_path):
    summary, played = two_seats(tmp_path, "ab", earlier_name_wins(53), copies=2)
    verdict = wording.verdict(summary, played)
    assert verdict.headline == "Too close to call between a and b"
    # 53% is clear after (1.96 × 0.5 / 0.03)² = 1,067 deals, which is 1,934 more matches.
    more = int(verdict.detail.split("about ")[1].split()[0].replace(",", ""))
    assert more == pytest.approx(1934, rel=0.2)
    overall = wording.overall_verdict(summary)
    assert overall.headline == "Too close to call overall between a and b"
    assert "about 6 times as many matches" in overall.detail  # 1,067 deals over 200, rounded up


def test_neighbours_are_listed_in_runs(tmp_path):
    tier = {"a": 0, "b": 1, "c": 1, "d": 2}

    def first_wins(first, second, deal):
        return earlier_name_wins(50 if tier[first] == tier[second] else 85)(first, second, deal)

    summary, played = two_seats(tmp_path, "abcd", first_wins)
    assert wording.verdict(summary, played).headline == "a wins"
    assert wording.close_calls(played) == "Too close to call: b and c."
    assert "It is clearly behind a" in bot_wording.standing(played, played.ranking[1])
    assert "It is level with c." in bot_wording.standing(played, played.ranking[1])


def test_a_winner_is_never_one_whose_rank_is_in_doubt(tmp_path):
    seen = set()
    for percent in range(52, 64):

        def first_wins(first, second, deal, percent=percent):
            return earlier_name_wins(percent if "a" in (first, second) else 50)(first, second, deal)

        summary, played = two_seats(tmp_path, "abcde", first_wins)
        headline = wording.verdict(summary, played).headline
        assert (headline == "a wins") == (played.ranking[0].rank_high == 1)
        seen.add(headline[:9])
    assert seen == {"Too close", "a is prob", "a wins"}


def test_a_clean_sweep_has_one_bound_and_says_why(tmp_path):
    summary, played = two_seats(
        tmp_path,
        "abc",
        lambda one, other, deal: other == "c" if "c" in (one, other) else deal % 2 == (one == "a"),
    )
    assert figures.interval(played.ranking[-1]).startswith("at most ")
    assert "c always lost to the other bots, so the true Elo could be far lower." in notes(played)
    assert not wording.verdict(summary, played).clear


def test_one_deal_crowns_nobody(tmp_path):
    summary, played = two_seats(tmp_path, "ab", earlier_name_wins(100), deals=1)
    assert not wording.verdict(summary, played).clear
    assert "No interval" in notes(played)


def test_an_incomplete_league_has_a_leader_but_no_winner(tmp_path):
    def first_wins(first, second, deal):
        return earlier_name_wins(70)(first, second, deal) if deal < 80 else None

    summary, played = two_seats(tmp_path, "ab", first_wins)
    assert wording.verdict(summary, played).headline == "a leads"
    assert next(wording.warnings(summary)).startswith("Incomplete: 160 of 200 matches")


def test_a_cycle_is_told(tmp_path):
    beats = {("a", "b"), ("b", "c"), ("c", "a")}
    _, played = two_seats(tmp_path, "abc", lambda one, other, _: (one, other) in beats)
    assert "a beats b, which beats c, which beats a." in notes(played)


def test_a_gauntlet_says_what_its_order_rests_on(tmp_path):
    _, played = two_seats(
        tmp_path, "abcd", earlier_name_wins(70), design="gauntlet", opponents=("c", "d")
    )
    assert "played only c and d" in notes(played)
    assert "order rests on results against those opponents" in notes(played)


def test_groups_that_never_met_are_ranked_apart(tmp_path):
    def first_wins(first, second, deal):
        met = {first, second} in ({"a", "b"}, {"c", "d"})
        return earlier_name_wins(80)(first, second, deal) if met else None

    summary, played = two_seats(tmp_path, "abcde", first_wins)
    assert [row[0] for row in figures.ranking_table(played).rows] == [
        "1.1",
        "1.2",
        "2.1",
        "2.2",
        "–",
    ]
    assert "2 groups" in notes(played)
    assert "having played no match: e." in notes(played)
    assert wording.verdict(summary, played).headline == "a leads its group"


@pytest.mark.parametrize(("chance", "finding"), [(0.5, "No seat"), (0.3, "Seat 1 has the edge")])
def test_a_seat_has_the_edge_only_when_it_wins_more(tmp_path, chance, finding):
    rng = random.Random(1)
    _, played = two_seats(tmp_path, "ab", lambda *_: rng.random() < chance)
    assert wording.seat_advantage(played).startswith(finding)


def test_ordinals_and_round_numbers():
    assert [figures.ordinal(n) for n in (1, 2, 3, 4, 11, 12, 13, 21, 112)] == [
        "1st", "2nd", "3rd", "4th", "11th", "12th", "13th", "21st", "112th",
    ]  # fmt: skip
    assert [figures.roughly(n) for n in (7, 97, 1934, 28_499)] == [7, 97, 1900, 28_000]


def test_a_bot_that_lost_every_match_is_not_said_to_have_given_no_point(tmp_path):
    _, played = two_seats(
        tmp_path, "abc", earlier_name_wins(100), design="gauntlet", opponents=("a",)
    )
    assert "a always beat the other bots, so the true Elo could be far higher." in notes(played)
    assert "only one-sided results link them to the rest: b and c." in notes(played)
