"""No two statements of one report disagree, least of all near a clean sweep."""

import random
import re

import pytest

from arena.reports import bot_wording, figures, wording
from tests.reports.stores import build, division, scripted, summary_of


def gauntlet(folder, opponent, wins, matches, copies=1, **manifest):
    """Each bot in `wins` takes that many of its matches against the opponent."""

    def places(seated, deal):
        seat = 1 - seated.index(opponent)
        won = 2 * deal + seat < wins[seated[seat]]
        return (1, 2) if won == (seat == 0) else (2, 1)

    bots = dict.fromkeys([opponent, *wins], 1)
    more = {"design": "gauntlet", "opponents": (opponent,)}
    divisions = [division("perudo", bots, name=f"d{n}", twin=n, **more) for n in range(copies)]
    build(folder, divisions, bots, matches // 2, player=scripted(places), **manifest)
    return summary_of(folder)


def check(summary):
    """Reads the sentences, and holds them against the table and each other."""
    (played,) = summary.divisions
    rows = {row[1]: row for row in figures.ranking_table(played).rows}
    could_be = {bot: [int(n) for n in row[4].split("–")] for bot, row in rows.items()}
    best, worst = ({bot: ranks[end] for bot, ranks in could_be.items()} for end in (0, -1))
    could_win = {bot for bot in rows if best[bot] == 1}
    headline = wording.verdict(summary, played).headline

    if close := re.fullmatch("Too close to call between (.*?)(?: and (\\d+) others)?", headline):
        named = set(re.split(", | and ", close[1]))
        assert named <= could_win and len(named) + int(close[2] or 0) == len(could_win)
    elif won := re.fullmatch(r"(\w+) wins", headline):
        assert could_win == {won[1]} and worst[won[1]] == 1
    else:
        assert worst[headline.removesuffix(" is probably the best")] > 1

    for line in played.ranking:
        card = bot_wording.standing(played, line)
        for other in re.findall(r"clearly behind (\w+)", card):
            assert best[other] < best[line.bot] and worst[other] < worst[line.bot]
            said_of_other = bot_wording.standing(played, played.ranking[list(rows).index(other)])
            assert f"clearly ahead of {line.bot}" in said_of_other
        assert best[line.bot] <= int(rows[line.bot][0]) <= worst[line.bot]
        assert (line.low or -1e9) <= line.elo <= (line.high or 1e9)
    if "Every bot is clearly ahead of the next." in wording.division_notes(played):
        assert best == worst
    return headline, rows


def test_a_bot_that_never_won_could_not_be_first(tmp_path):
    headline, rows = check(gauntlet(tmp_path, "steady", {"random": 0, "a": 10, "b": 12}, 60))
    assert (headline, rows["random"][4]) == ("steady wins", "4")


@pytest.mark.parametrize(("matches", "steady"), [(20, 20), (40, 39)])
def test_sweeps_of_the_anchor_are_clearly_above_it(tmp_path, matches, steady):
    wins = {"expert": matches, "steady": steady}
    headline, rows = check(gauntlet(tmp_path, "random", wins, matches, anchor="random"))
    assert headline == "Too close to call between expert and steady"
    lows = [int(re.search(r"\d+", rows[bot][3])[0]) for bot in wins]
    assert lows[0] >= lows[1] > 1500 and rows["random"][4] == "3"


def test_statements_agree_in_random_gauntlets(tmp_path):
    rng, kinds = random.Random(0), set()
    for _ in range(60):
        matches = rng.choice([6, 20, 40, 60])
        edges = [0, 1, matches - 1, matches]
        bots = "abcde"[: rng.randint(2, 5)]
        wins = {bot: rng.choice([*edges, *rng.sample(range(matches), 4)]) for bot in bots}
        headline, _ = check(gauntlet(tmp_path, "z", wins, matches, anchor=rng.choice([None, "z"])))
        kinds.add(headline.split()[1])
    assert kinds >= {"close", "wins"}


def test_a_gauntlets_caveat_stands_in_every_verdict(tmp_path):
    summary = gauntlet(tmp_path, "steady", {"a": 50, "b": 12}, 60, copies=2)
    assert "only on matches against steady" in wording.verdict(summary, summary.divisions[0]).detail
    overall = wording.overall_verdict(summary).detail
    assert "only set opponents" in overall and "the field" not in overall
