import random
from itertools import pairwise
from types import SimpleNamespace

import pytest

from arena.reports.charts import shade, spread, whisker
from arena.reports.model import Meeting
from arena.reports.opponents import extremes
from arena.reports.scale import Scale, main_field


@pytest.mark.parametrize(
    ("elos", "field"),
    [
        ([1520, 1500, 1480, 700], (1480, 1520)),
        ([1560, 1520, 1500, 1480, 1440, 1400, 900, 880, 100], (1400, 1560)),
        ([1700, 1600, 1500, 1400, 1300], (1300, 1700)),
        ([1501, 1500, 1450], (1450, 1501)),
        ([1750, 1550, 1500, 1450], (1450, 1750)),
        ([2600, 1520, 1500, 1480], (1480, 1520)),
        ([1900, 1100], (1100, 1900)),
    ],
)
def test_only_remote_bots_are_left_off_the_scale(elos, field):
    assert main_field(elos) == field


def test_a_whisker_marks_what_it_cannot_show():
    scale = Scale(1400, 1600)
    inside = whisker(scale, 1500, 1450, 1520)
    assert (inside.at, inside.start, inside.width, inside.open_low) == (50, 25, 35, False)
    unbounded = whisker(scale, 1500, None, 1700)
    assert (unbounded.width, unbounded.open_low, unbounded.open_high) == (100, True, True)
    assert whisker(scale, 900, None, 1000).beyond == "below"


def test_ticks_are_round_and_inside_the_scale():
    rng = random.Random(0)
    for _ in range(200):
        low = rng.uniform(-500, 2000)
        scale = Scale(low, low + 10 ** rng.uniform(1.3, 3.5))
        assert 2 <= len(scale.ticks) <= 6
        assert scale.low <= scale.ticks[0] < scale.ticks[-1] <= scale.high
        assert str(scale.ticks[1] - scale.ticks[0]).rstrip("0") in "125"


def test_labels_keep_apart_and_inside_the_plot():
    rng = random.Random(0)
    for _ in range(200):
        heights = spread(sorted(rng.choice([0, 100, rng.uniform(0, 100)]) for _ in range(8)), 7.5)
        assert 0 <= heights[0] < heights[-1] <= 100
        assert all(below - above > 7.48 for above, below in pairwise(heights))


def test_shades_are_symmetric():
    assert [shade(s) for s in (0, 0.42, 0.5, 0.58, 1)] == ["b4", "b2", "b0", "a2", "a4"]


def test_a_tail_with_no_gap_in_it_does_not_squeeze_the_main_field():
    rng = random.Random(0)
    for weak in (4, 10, 15):
        field = [rng.gauss(1600, 40) for _ in range(60 - weak)]
        tail = [1480 - 800 * n / weak for n in range(weak)]
        low, high = main_field(field + tail)
        assert low <= min(field) and high == max(field)
        assert (max(field) - min(field)) / (high - low) > 0.55


def test_a_large_field_with_no_tail_is_shown_whole():
    rng = random.Random(0)
    for _ in range(50):
        elos = [rng.gauss(1500, 100) for _ in range(60)]
        assert main_field(elos) == (min(elos), max(elos))


@pytest.mark.parametrize(
    ("won", "expected"),
    [
        (
            [6] * 2 + [3] * 3 + [1] * 15,
            [("Best scores against", 3, 2), ("Worst scores against", 3, 12)],
        ),
        ([6] + [0] * 19, [("Best scores against", 1, 0), ("Against most", 1, 18)]),
        ([3, 3], [("Against", 2, 0)]),
    ],
)
def test_best_and_worst_opponents_say_what_they_rest_on(won, expected):
    meetings = {f"bot {n}": Meeting(wins / 6, 6) for n, wins in enumerate(won)}
    lists, caveat = extremes(SimpleNamespace(meetings=meetings))
    assert [(each.title, len(each.shown), each.tied) for each in lists] == expected
    assert caveat.startswith("Over 6 matches, luck alone")
