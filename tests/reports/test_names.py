import random

from arena.reports.names import LABEL_WIDTH, labels


def test_labels_keep_the_part_that_differs():
    found = labels(["ann", "team_rocket_cs101_alpha", "team_rocket_cs101_beta", "x" * 20])
    assert list(found.values()) == ["ann", "team_roc…alpha", "team_roc…beta", "x" * 13 + "…"]


def test_labels_are_always_short_and_distinct():
    rng = random.Random(0)
    words = ["team_rocket_", "cs101_", "a", "b", "_final_submission", "名前名前", "2"]
    for _ in range(200):
        names = {"".join(rng.choices(words, k=rng.randint(1, 6))) for _ in range(20)}
        found = labels(sorted(names))
        assert len(set(found.values())) == len(names)
        assert max(map(len, found.values())) <= LABEL_WIDTH
