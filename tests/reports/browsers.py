"""Fixtures that open pages in Chromium, and in Firefox where it is installed."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.reports import firefox

PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}

# Pairs of labels whose boxes cross, within each plot or table heading.
OVERLAPS = """[...document.querySelectorAll(".ranking thead, .settling")].flatMap((plot) => {
  const labels = [...plot.querySelectorAll(
    "button, th.interval, .axis span, .level span, .count, .names span")]
    .map((label) => [label.textContent, label.getBoundingClientRect()]);
  return labels.flatMap(([one, a], at) => labels.slice(0, at)
    .filter(([, b]) => a.left < b.right && b.left < a.right)
    .filter(([, b]) => a.top < b.bottom - 0.5 && b.top < a.bottom - 0.5)  // less rounding
    .map(([other]) => [one, other]));
})"""

# Text that crosses or touches other text, is squeezed or leaves the screen, and sideways scrolling.
COLLISIONS = """() => {
  const style = (element) => getComputedStyle(element);
  const isInline = (element) => ["inline", "contents"].includes(style(element).display);
  const blockOf = (element) => (isInline(element) ? blockOf(element.parentElement) : element);
  function seen(element, {left, right, top, bottom}) {
    for (let e = element; e !== document.body; e = e.parentElement) {
      const {overflowX, clipPath} = style(e), box = e.getBoundingClientRect();
      if (clipPath !== "none") return null;
      if (overflowX === "visible") continue;
      [left, right] = [Math.max(left, box.left), Math.min(right, box.right)];
      [top, bottom] = [Math.max(top, box.top), Math.min(bottom, box.bottom)];
    }
    return right - left > 1 && bottom - top > 1 ? {left, right, top, bottom} : null;
  }
  const texts = [], found = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    const element = node.parentElement, block = blockOf(element), range = new Range();
    const isVisible = style(element).visibility === "visible"
      && (isInline(element) ? block : element).checkVisibility({opacityProperty: true})
      && style(element).opacity !== "0";
    if (!node.data.trim() || !isVisible) continue;
    range.setStart(node, node.data.search(/\\S/));
    range.setEnd(node, node.data.trimEnd().length);
    const lines = [...range.getClientRects()].map((each) => seen(element, each));
    if (lines.filter(Boolean).length > 2 + node.data.length / 3) found.push(`thin: ${node.data}`);
    for (const box of lines) {
      if (box) texts.push({...box, node, text: node.data.trim().slice(0, 30), block});
    }
  }
  texts.sort((a, b) => a.top - b.top);
  texts.forEach((a, at) => {
    for (let next = at + 1, b; (b = texts[next]) && b.top < a.bottom; next++) {
      const shared = Math.min(a.bottom, b.bottom) - b.top;
      const isSameLine = shared > 0.4 * Math.min(a.bottom - a.top, b.bottom - b.top);
      const gap = Math.max(a.left, b.left) - Math.min(a.right, b.right);
      if (a.node === b.node) continue;  // an ellipsis gives a text two boxes
      if (isSameLine && gap < (a.block === b.block ? -1 : 2)) found.push(`${a.text} | ${b.text}`);
    }
  });
  const beyond = texts.filter(({left, right}) => left < -0.5 || right > innerWidth + 0.5);
  const scrolls = document.documentElement.scrollWidth > innerWidth ? ["scrolls sideways"] : [];
  return [...new Set([...scrolls, ...beyond.map(({text}) => `off the screen: ${text}`), ...found])];
}"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on the PATH")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, chromium_sandbox=not as_root)


@pytest.fixture
def visit(browser):
    troubles, contexts = [], []

    def visit(path, **options):
        contexts.append(browser.new_context(offline=True, **{"viewport": DESKTOP} | options))
        page, address = contexts[-1].new_page(), path.as_uri()
        page.on("pageerror", troubles.append)
        page.on("console", troubles.append)  # where the page's policy reports a refusal
        page.on("dialog", lambda dialog: (troubles.append(dialog), dialog.dismiss()))
        page.on("request", lambda sent: sent.url == address or troubles.append(sent))
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert troubles == []


class Chromium:
    """With the few commands that `firefox.Firefox` has."""

    def __init__(self, visit):
        self._visit = visit

    def open(self, path, width):
        page = self._visit(path, viewport={"width": width, "height": 700})
        self.evaluate, self.click, self._keyboard = page.evaluate, page.click, page.keyboard

    def press(self, *keys):
        for key in keys:
            self._keyboard.press(key)


@pytest.fixture(scope="module")
def installed_firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("needs firefox on the PATH")
    with firefox.launch(program, tmp_path_factory.mktemp("firefox")) as started:
        yield started


@pytest.fixture(params=["chromium", "firefox"])
def tab(request):
    if request.param == "firefox":
        return request.getfixturevalue("installed_firefox")
    return Chromium(request.getfixturevalue("visit"))
