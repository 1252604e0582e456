"""Keys, focus and layout, in which browsers differ: in Chromium and in Firefox."""

import time

import pytest

from tests.reports import fields
from tests.reports.browsers import OVERLAPS

pytestmark = pytest.mark.slow

FITS = "document.documentElement.scrollWidth <= innerWidth"
# Texts in which a line breaks between two letters or digits.
BROKEN_WORDS = """[...document.querySelectorAll("h1, .name, summary b, .past th")]
.filter((part) => {
  const texts = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/[a-z0-9]+/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if ([...range.getClientRects()].filter((box) => box.width).length > 1) return true;
    }
  }
}).map((part) => part.textContent)"""


def one(selector):
    return f"document.querySelector({selector!r})"


def texts(tab, selector):
    shown = f"[...document.querySelectorAll({selector!r})].filter((e) => e.checkVisibility())"
    return tab.evaluate(f"{shown}.map((e) => e.textContent.trim())")


def in_view(tab, selector):
    box = tab.evaluate(f"{one(selector)}.getBoundingClientRect().toJSON()")
    return box["height"] > 0 and 50 < box["top"] < box["bottom"] <= 701


def test_find_your_bot_lets_you_type_and_then_choose(tab, crowded):
    tab.open(crowded, 1280)
    tab.evaluate(f"{one('#finder')}.focus()")
    tab.press(*"student-12")
    assert tab.evaluate("document.activeElement.id") == "finder"
    assert texts(tab, ".bot[open] > summary > b") == []
    tab.press("Enter")
    assert texts(tab, ".bot[open] > summary > b") == ["student-12"]


@pytest.mark.parametrize("chooser", ["#replay-picker", ".eyes select"])
def test_right_steps_the_replay_after_a_choice(tab, league, chooser):
    tab.open(league / "report.html", 1280)
    tab.click(".featured li:last-child a")  # a match with hidden dice
    deadline = time.monotonic() + 10
    while tab.evaluate("document.activeElement.id") != "viewer" and time.monotonic() < deadline:
        time.sleep(0.01)
    tab.evaluate(f"{one(chooser)}.focus()")
    tab.evaluate(f"{one('#replay-picker')}.selectedIndex = 0")
    tab.press("ArrowDown")
    tab.press("ArrowRight", "ArrowRight")
    assert tab.evaluate(f"{one(chooser)}.selectedIndex") == 1
    assert texts(tab, "output")[0].startswith("3 of ")


def test_on_a_phone_the_answer_to_a_tap_is_in_view(tab, league, crowded):
    tab.open(league / "report.html", 390)
    tab.click(".fault-count")
    assert in_view(tab, ":target .fault-group")
    tab.click(":target .watch")
    assert in_view(tab, "#viewer .caption") and in_view(tab, "#viewer .fault")
    tab.click(".log [aria-current]")
    assert in_view(tab, "#viewer .fault")

    tab.open(crowded, 390)
    tab.click(".heat td[title]")
    assert in_view(tab, ".readout") and " against " in texts(tab, ".readout")[0]
    tab.click("#division-1 .name a")
    assert "95% interval" in texts(tab, ".bot[open] .placed")[0]
    assert in_view(tab, ".bot[open] .placed")


def test_long_names_are_told_apart_and_a_gauntlet_is_marked_at_320_pixels(tab, crowded):
    tab.open(crowded, 320)
    assert tab.evaluate(FITS)
    assert tab.evaluate(BROKEN_WORDS) == tab.evaluate(OVERLAPS) == []
    assert {"team_roc…alpha", "team_roc…beta"} < set(texts(tab, "#division-1 .heat a"))
    assert texts(tab, ".verdicts .caveat") == ["Only against student-02"]
    assert texts(tab, "[data-role=opponent]") == ["student-02"]


@pytest.fixture(scope="module", params=[(2, 2), (9, 5), (60, 12)], ids=str)
def rounds(request, tmp_path_factory):
    return fields.with_rounds(tmp_path_factory.mktemp("rounds"), *request.param), *request.param


def test_each_line_of_the_rounds_can_be_found(tab, rounds):
    page, size, count = rounds
    for width in (1280, 320):
        tab.open(page, width)
        assert tab.evaluate(FITS) and tab.evaluate(OVERLAPS) == []
    assert len(texts(tab, ".rounds .names span")) == (size if size < 60 else 5)
    tab.evaluate(f"{one('.tracer')}.focus()")
    tab.press("ArrowDown")
    (label,) = texts(tab, ".rounds .names span.traced")
    assert label[-4:] == tab.evaluate(f"{one('.tracer')}.selectedOptions[0].text")[-4:]
    assert len(texts(tab, ".rounds .point.traced")) == count
    tab.click("#bot-1 summary")
    assert tab.evaluate(BROKEN_WORDS) == []
    chosen = tab.evaluate(f"{one('.tracer')}.value")
    new_versions = tab.evaluate(f"document.querySelectorAll('#{chosen} .past .new').length")
    assert len(texts(tab, ".rounds .point.traced.new")) == new_versions >= (count - 1) // 3
