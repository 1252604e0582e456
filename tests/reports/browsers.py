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
