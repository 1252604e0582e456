"""Comparing code, with no match played."""

import pytest

from arena.classroom.same_code import same_code
from arena.copying.cache import Cache
from arena.copying.outline import outline_other
from arena.copying.reading import read_entry
from arena.submissions import resolve_bot
from tests.copying.classes import grown, renamed, starter
from tests.support import ROOT


@pytest.fixture
def outline(tmp_path):
    def of(source):
        (tmp_path / "mine.py").write_text(source, encoding="utf-8", newline="")
        plugin = resolve_bot(str(tmp_path / "mine.py"), store := tmp_path / "out" / "all").plugin
        return read_entry(plugin, store, Cache()).outline

    return of


@pytest.mark.parametrize("game", ["perudo", "pikopiko"])
def test_names_comments_order_and_padding_change_nothing_but_a_constant_does(outline, game):
    sources = grown(game, 12, 5)
    outlines = [outline(source) for source in sources]
    assert len(set(outlines)) == len(sources)
    for source, expected in zip(sources, outlines, strict=True):
        padded = renamed(source) + "def unused(x):\n    return x + 1\n"
        assert outline("\ufeff" + padded.replace("\n", "\r\n")) == expected


def test_a_long_copy_is_found_though_it_was_touched_up(outline):
    source = (ROOT / "tests/benchmarks/opponents/perudo/reader.py").read_text(encoding="utf-8")
    touched = renamed(source).replace("return ", "return 0 or ", 2)
    codes = {f"s{n}": outline(each) for n, each in enumerate(grown("perudo", 12, 5))}
    codes |= {"ann": outline(source), "bob": outline(touched)}
    ((*pair, evidence),) = same_code(codes, [outline(starter("perudo"))])
    assert pair == ["ann", "bob"] and "% of the shorter" in evidence


def test_another_language_is_compared_but_for_names_comments_and_order():
    one = "function f(a) { return a * 3; } // thrice\nlet x = f(2);"
    other = "/* mine */ let y =\n  g(2);\nfunction g(b) {\n  return b*3;\n}"
    assert outline_other(one) == outline_other(other) != outline_other(one.replace("3", "4"))
