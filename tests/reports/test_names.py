import random

import pytest

from arena.reports.names import LABEL_WIDTH, labels, mentions


@pytest.mark.parametrize(
    ("title", "name"),
    [
        *((f"vs {spelt}", "greedy_gus") for spelt in ("Greedy Gus", "GreedyGus", "greedygus2")),
        *(
            (title, "greedy_gus")
            for title in ("Gus's gauntlet", "GUS-GREEDY", "vs \uff27\uff55\uff53")
        ),
        ("beat Jose", "José"),
        ("beat Mueller", "müller"),
        ("R2 D2 again", "r2d2"),
        ("対名前戦", "名前"),
        ("vs 🎲", "🎲"),
    ],
)
def test_a_name_is_found_in_any_spelling(title, name):
    assert mentions(title, name)


@pytest.mark.parametrize("name", ["greedy_gus", "a", "ring", "Ann Lee", "🎲"])
def test_a_title_that_names_nobody_is_left_alone(name):
    assert not mentions("Autumn final", name)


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
