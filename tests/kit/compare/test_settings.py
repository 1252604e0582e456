import pytest

from arena.errors import UsageError
from arena.games.registry import find_game
from arena.kit.compare.settings import read_params, read_rule_choice


@pytest.mark.parametrize(
    "texts",
    [
        ["limit=0.5,depth=2"],
        ["limit = 0.5, depth = 2,"],
        ["limit=0.5 depth=2"],
        ["limit=0.5", "depth=2"],
        ["{limit: 0.5, depth: 2}"],
        ['{"limit":0.5,"depth":2}'],
        ["limit: 0.5", "depth=2"],
    ],
)
def test_parameters_may_be_typed_in_any_usual_way(texts):
    assert read_params("--new-params", texts) == {"limit": 0.5, "depth": 2}


def test_values_keep_their_types():
    text = "on=true,w=[1, 2.5],name='a, b=c',word=bold,low=-3,tiny=1e-3"
    assert read_params("--new-params", [text]) == {
        "on": True,
        "w": [1, 2.5],
        "name": "a, b=c",
        "word": "bold",
        "low": -3,
        "tiny": 0.001,
    }


@pytest.mark.parametrize(
    "text", ["", "0.5", "limit", "limit=", "a=1,a=2", "{a:1}", "a=[1", "a=0,5"]
)
def test_unclear_parameters_are_refused_by_the_option_s_name(text):
    with pytest.raises(UsageError, match=r"^--old-params "):
        read_params("--old-params", [text])


def test_rules_are_a_preset_or_options():
    perudo = find_game("perudo")
    assert not read_rule_choice(perudo, None)["palifico"]
    assert read_rule_choice(perudo, "classic")["calza"]
    rules = read_rule_choice(perudo, "preset=classic,calza=false")
    assert (rules["palifico"], rules["calza"]) == (True, False)
    with pytest.raises(UsageError, match="Did you mean 'classic'"):
        read_rule_choice(perudo, "clasic")
