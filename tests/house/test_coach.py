"""The coach, on matches between experts with a blunder planted in them."""

from random import Random

import pytest

from arena.errors import UsageError
from arena.games import RandomDice, perudo, pikopiko
from arena.games.registry import find_game
from arena.games.values import Faulted
from arena.house import coach, expert

PIKO, PERUDO = find_game("pikopiko"), find_game("perudo")
NAMES = ["pupil", "rival", "c", "d"]


def match(game, seed, blunder=lambda view: None, players=2):
    """Steps as a stored match gives them, and the number of the move that seat 0 got wrong."""
    (kind,) = [kind for kind in expert.arena_bots() if kind.game == game.name]
    bots, told = [kind() for _ in range(players)], [0] * players
    state = game.start(game.default_rules, players, RandomDice(Random(seed)))
    steps, planted = [], None
    while (seat := state.to_move) is not None:
        for event in state.events[told[seat] :]:
            if not event.private:
                bots[seat].observe(event)
        told[seat] = len(state.events)
        move = bots[seat].act(state.view())
        if seat == 0 and planted is None and (wrong := blunder(state.view())):
            move, planted = wrong, len(steps) + 1
        steps.append((state.copy(), move))
        state.apply(move)
    return [*steps, (state, None)], planted


def bust_on_purpose(view):
    if view.stacks[0] and not view.kept:
        return pikopiko.Keep(view.roll[0], stop=True)
    return None


def bid_every_die(view):
    bid = perudo.Bid(view.total_dice, min(range(2, 7), key=view.dice.count))
    return bid if not view.last_bid else None


@pytest.mark.parametrize(
    ("game", "blunder"),
    [(PIKO, bust_on_purpose), (PERUDO, bid_every_die)],
    ids=["pikopiko", "perudo"],
)
@pytest.mark.parametrize("seed", range(3))
def test_a_planted_blunder_comes_first(game, blunder, seed):
    steps, planted = match(game, seed, blunder)
    state, played = steps[planted - 1]
    worst = coach.review(game, steps, 0, NAMES[:2]).split("\n\n")[1]
    assert worst.startswith(f"Move {planted} cost about ")
    assert "(estimate)" in worst
    assert f"Played: {played!r}" in worst
    assert f"Expert: {played!r}" not in worst
    assert all(line in worst for line in game.describe_view(state.view(), NAMES[:2]).splitlines())


@pytest.mark.parametrize("players", [2, 4])
def test_the_experts_own_piko_piko_play_has_no_mistake(players):
    steps, _ = match(PIKO, 5, players=players)
    for seat in range(players):
        assert {verdict.advice.cost for verdict in coach.judge(PIKO, steps, seat)} == {0}
    assert "No mistakes found" in coach.review(PIKO, steps, 0, NAMES[:players])


def test_only_the_five_costliest_are_shown_in_order():
    state = PIKO.start(PIKO.default_rules, 2, RandomDice(Random(1)))
    steps = []
    for _ in range(16):
        steps.append((state.copy(), PIKO.fallback(state.view())))
        state.apply(steps[-1][1])
    verdicts = sorted(coach.judge(PIKO, steps, 1), key=lambda verdict: -verdict.advice.cost)
    opening, *shown, _ = coach.review(PIKO, steps, 1, NAMES[:2]).split("\n\n")
    assert opening.startswith("rival made 8 moves. Of those, 8 lowered the chance of winning")
    assert "by 1 percentage point or more" in " ".join(opening.split())
    assert [int(text.split()[1]) for text in shown] == [v.number for v in verdicts[:5]]


def test_moves_made_for_a_seat_after_its_fault_are_not_its_own():
    steps, planted = match(PIKO, 0, bust_on_purpose)
    at = len(steps[planted - 1][0].events)
    for state, _ in steps[planted - 1 :]:
        state.events.insert(at, Faulted(0, "timeout"))
    own = [n for n, (state, _) in enumerate(steps[: planted - 1], 1) if state.to_move == 0]
    assert [verdict.number for verdict in coach.judge(PIKO, steps, 0)] == own
    assert coach.judge(PIKO, steps, 1)[-1].number > planted


def test_the_expert_is_told_the_public_events_and_no_others(monkeypatch):
    steps, _ = match(PERUDO, 0)
    told, observe = [], expert.perudo.Expert.observe
    monkeypatch.setattr(
        expert.perudo.Expert, "observe", lambda bot, e: (told.append(e), observe(bot, e))
    )
    last = coach.judge(PERUDO, steps, 0)[-1].number
    assert told == [event for event in steps[last - 1][0].events if event.type != "round"]


def test_a_seat_that_never_moved_is_named_safely():
    text = coach.review(PIKO, [], 0, ["a\x1b[2Jb", "rival"])
    assert text.startswith("a\\x1b[2Jb made no move")


def test_a_game_with_no_expert_is_refused():
    class Other(type(PIKO)):
        name = "other"

    with pytest.raises(UsageError, match=r"no house expert for other.*pikopiko and perudo"):
        coach.review(Other(), [], 0, NAMES[:2])
