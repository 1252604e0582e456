from arena.rating import cycles, head_to_head
from tests.rating.leagues import duels, results_of


def ring(*bots, record=(80, 20)):
    return dict.fromkeys(zip(bots, (*bots[1:], bots[0]), strict=True), record)


def test_a_tie_is_half_a_point_and_strangers_have_no_score():
    table = head_to_head(results_of(4, [(2, 0, 1)], [[(1, 1, 3), (1, 2, 3)]]))
    assert [table.score(2, other) for other in range(4)] == [0.75, 1, None, None]
    assert table.matches[0].tolist() == [0, 2, 2, 0]


def test_a_bot_in_two_seats_takes_nothing_from_itself():
    table = head_to_head(results_of(2, [(0, 0, 1)], [[(1, 3, 2)]]))
    assert table.points.tolist() == [[0, 1], [1, 0]]


def test_a_loop_lists_each_bot_before_the_one_it_beats():
    assert cycles(duels(3, ring(0, 2, 1))) == [(0, 2, 1)]


def test_a_loop_that_luck_could_explain_is_not_reported():
    assert cycles(duels(3, ring(0, 1, 2, record=(55, 45)))) == []


def test_a_loop_within_a_few_clusters_is_not_reported():
    results = duels(3, ring(0, 1, 2))
    assert cycles(results_of(3, results.tables, results.places, results.clusters % 3)) == []


def test_separate_loops_are_all_given_and_overlapping_ones_by_the_shortest():
    records = ring(0, 1, 2, 3, 4) | {(4, 2): (80, 20)} | ring(5, 6, 7, 8)
    assert cycles(duels(9, records)) == [(2, 3, 4), (5, 6, 7, 8)]


def test_no_matches_make_no_loop():
    assert cycles(duels(3, {})) == []
