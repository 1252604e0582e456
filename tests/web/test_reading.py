"""Using the site in a browser while things change: updates, a lost server, drafts and links."""

import pytest
from playwright.sync_api import expect

from tests.reports.browsers import browser  # noqa: F401
from tests.support import bot_source, wait_until
from tests.web.browsing import SITE, browsing
from tests.web.served import DOUBTER, RANDOM

pytestmark = [pytest.mark.slow, pytest.mark.no_hosts]


def test_the_ladder_keeps_the_readers_place_and_says_when_it_is_stale(browser, offline):  # noqa: F811
    served = offline(matches=40)
    for number in range(8):
        served.enter(f"bot {number}", RANDOM)
    served.settle()
    with browsing(browser, served.client(), height=400) as page:
        page.clock.install()
        page.goto(f"{SITE}/ladder")

        def refresh_until(selector, text):
            wait_until(lambda: page.clock.run_for(5000) or text in page.inner_text(selector))

        page.locator(".heat tbody tr").first.locator("td[title]").first.click()
        expect(page.locator(".readout")).to_contain_text("steady against")
        row = page.locator(".ranking tbody tr").nth(6)
        link = page.locator(".ranking").get_by_role("link", name=row.get_attribute("data-name"))
        link.focus()
        link.scroll_into_view_if_needed()
        before = link.bounding_box()["y"]

        served.enter("a newcomer with a long name", DOUBTER)
        served.settle()
        refresh_until(".ranking", "a newcomer")
        expect(link).to_be_focused()
        assert link.bounding_box()["y"] == pytest.approx(before, abs=2)
        expect(page.locator(".readout")).to_be_visible()

        page.is_down = True
        refresh_until("#phase", "Offline")
        expect(page.locator("#stale")).to_contain_text("cannot be reached")
        page.is_down = False
        refresh_until("#phase", "Open")
        expect(page.locator("#stale")).to_be_hidden()


def test_the_winner_of_four_is_on_a_phones_screen(browser, offline):  # noqa: F811
    served = offline(matches=4, division={"game": "pikopiko", "players": 4})
    for name in ("ada", "bo"):
        served.enter(name, bot_source(game="pikopiko"))
    table = served.settle().lineups["pikopiko-4p"][0].id
    with browsing(browser, served.client(), 360, 640) as page:
        for number in range(1, 5):
            page.goto(f"{SITE}/replay/ladder/{table}/{number}")
            page.get_by_label("Last step").click()
            expect(page.locator(".row", has_text="1st")).to_be_in_viewport(ratio=1)


def test_nothing_is_lost_without_a_warning(browser, offline):  # noqa: F811
    served = offline(contest={"joining": "code"})
    mate, asked = served.client("mate").token, []
    with browsing(browser, served.client("ada")) as page:
        page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
        page.goto(f"{SITE}/entry/edit")
        page.get_by_label("Code").fill("# a draft")
        page.goto(f"{SITE}/enter#{mate}")
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("link", name="Stay as ada").click()
        page.get_by_role("button", name="Sign out").click()
        assert len(asked) == 2 and all("saved" in each for each in asked)
        page.get_by_role("link", name="Edit the starter here").click()
        expect(page.get_by_label("Code")).to_have_value("# a draft")


def test_the_editor_opens_at_the_line_that_was_rejected(browser, offline):  # noqa: F811
    served = offline()
    served.enter("ada", "\n" * 90 + "    oops(\n" + "\n" * 90, "rejected", "Error in a.py, line 91")
    with browsing(browser, served.client("ada")) as page:
        page.goto(f"{SITE}/entry/edit?version=1")
        expect(page.locator("#line")).to_have_text("Line 91")
        selected = "(box) => box.value.slice(box.selectionStart, box.selectionEnd)"
        assert page.get_by_label("Code").evaluate(selected) == "oops("
