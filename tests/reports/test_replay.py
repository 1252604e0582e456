import re
from dataclasses import replace

import pytest

from arena.games.pikopiko import worms
from arena.reports.replay import print_replay
from arena.reports.steps import outcome, viewer_data
from arena.store.match import BrokenMatch
from tests.reports.stores import matches_of


def first(league, division, faults):
    played = (match for match in matches_of(league) if match.division.name == division)
    return next(match for match in played if len(match.faults) == faults)


@pytest.mark.parametrize("division", ["pikopiko-2p", "perudo-4p"])
def test_every_move_is_numbered_and_the_winner_is_named(league, capsys, division):
    match = first(league, division, faults=0)
    print_replay(match)
    printed = capsys.readouterr().out
    moves = re.findall(r"^ *(\d+)  (\S+) (?:keeps|bids|challenges)", printed, re.M)
    movers = [match.bots[state.to_move] for state, action in match.steps() if action]
    assert moves == [(str(number), bot) for number, bot in enumerate(movers, 1)]
    assert f"\n{match.bots[match.places.index(1)]} wins." in printed


def test_hidden_dice_are_shown_before_the_bids(league, capsys):
    match = first(league, "perudo-2p", faults=0)
    print_replay(match)
    opening = capsys.readouterr().out.split(" bids ")[0]
    for bot, cup in zip(match.bots, match.events()[0].dice, strict=True):
        assert f"{bot} (5 dice): {' '.join(map(str, cup))}" in opening


def test_a_fault_shows_its_view_and_traceback_and_later_moves_are_not_its_own(league, capsys):
    match = next(
        match
        for match in matches_of(league)
        if len(match.bots) == 4 and [fault.kind for fault in match.faults] == ["error"]
    )
    print_replay(match)
    before, after = capsys.readouterr().out.split("curie forfeits: error.")
    assert "fallback" not in before
    assert all(text in after for text in ("ZeroDivisionError", "Own cup:", '"curie.py", line 14'))
    for line in re.findall(r"^ *\d+  (.*)", after, re.M):
        assert line.endswith("(fallback move)") == line.startswith("curie ")


def test_a_shared_win_is_told(league):
    match = replace(first(league, "perudo-4p", 0), bots=tuple("abcd"), places=(3, 1, 4, 1))
    assert outcome(match) == "b and d share the win. a is 3rd and c is 4th."


def test_a_damaged_match_is_refused_before_anything_is_printed(league, capsys):
    match = first(league, "perudo-2p", faults=0)
    with pytest.raises(BrokenMatch, match="damaged at move 2"):
        print_replay(replace(match, moves=match.moves[:1] * 2))
    assert not capsys.readouterr().out


def test_the_last_frame_shows_why_the_winner_won(league):
    seen = set()
    for match in matches_of(league):
        data = viewer_data(match)
        why, rows = data["ending"]["note"], [data["rows"][at] for at in data["ending"]["rows"]]
        held = {seat: [piece[1] for piece in row] for _, row, seat, _ in rows if seat is not None}
        winner = match.places.index(1)
        if match.faults:
            seen.add("forfeit")
            assert all(f"{match.bots[fault.seat]} forfeited" in why for fault in match.faults)
        elif match.game.name == "perudo":
            seen.add("dice")
            assert [seat for seat, dice in held.items() if dice] == [winner]
        elif len({sum(map(worms, tiles)) for tiles in held.values()}) == 1 and held[winner]:
            seen.add("tie")
            assert f"wins the tie-break with highest tile {max(held[winner])}" in why
        else:
            assert why == ""
    assert seen == {"forfeit", "dice", "tie"}
