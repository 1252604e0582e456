"""A served cup, and the projector from the live ladder to the published podium."""

import io
import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.reports.browsers import browser
from tests.support import bot_source
from tests.web.offline import ranked

__all__ = ["browser"]
pytestmark = pytest.mark.no_hosts

LEAGUES = [{"game": "perudo", "players": seats, "matches_per_bot": 12} for seats in (2, 3)]
CUP = {"game": "perudo", "name": "cup", "format": "knockout", "deals": 1}
DOUBT = "if view.last_bid and view.last_bid.quantity > {}: return perudo.Challenge()"


def started(offline, divisions):
    served = offline(divisions=divisions)
    for limit, name in enumerate(("ada", "bo", "cy"), 2):
        served.enter(name, bot_source(DOUBT.format(limit)))
    served.settle()
    return served, served.client("organiser")


def close(served, organiser):
    organiser.send("/organiser/hold", hold="")
    organiser.send("/organiser/deadline", now="")
    served.settle()


def test_a_cup_is_played_in_the_final_and_not_on_the_ladder(offline):
    served, organiser = started(
        offline, [LEAGUES[0], CUP | {"seeded_by": "perudo-2p", "entrants": 4}]
    )
    ada = served.client("ada")
    assert [d["name"] for d in ada.get("/api/leaderboard").json["divisions"]] == ["perudo-2p"]
    assert "for the best 4 of perudo-2p" in ada.get("/").text
    close(served, organiser)
    assert "show-data" in organiser.get("/projector").text
    assert "show-data" not in ada.get("/projector").text
    organiser.send("/organiser/hold")

    league, cup = ada.get("/api/leaderboard").json["divisions"]
    assert {x["bot"] for x in cup["ranking"]} == {x["bot"] for x in league["ranking"][:4]}
    page = ada.get("/ladder?division=cup").text
    assert f"{cup['ranking'][0]['bot']} wins the cup" in re.sub("<.*?>", "", page)
    links = re.findall(r'class="replay" href="([^"]+)"', page)
    assert len(links) == 4 and all(ada.get(link).status_code == 200 for link in links)
    for path in ("/entry", "/entry/feedback", "/bot?name=ada", "/bot?name=random"):
        assert ada.get(path).status_code == 200
    assert (served.setup.folder / "show.html").is_file()


def test_a_cup_with_no_league_gets_a_ladder_to_practise_on(offline):
    _, organiser = started(offline, [CUP])
    assert len(ranked(organiser)) == 5 and "drawn by lot" in organiser.get("/").text
    kit = zipfile.ZipFile(io.BytesIO(organiser.get("/starter.zip").data))
    assert b"matches_per_bot: 1000" in kit.read("league.yaml")


@pytest.mark.slow
def test_the_projector_goes_from_the_ladder_to_the_podium_without_loading_a_page(browser, offline):
    served, organiser = started(offline, [*LEAGUES, CUP | {"seeded_by": "perudo-2p"}])
    troubles = []

    def answer(route):
        sent = route.request
        path, kind = sent.url.removeprefix("http://localhost"), sent.headers.get("content-type")
        reply = organiser.open(
            path, method=sent.method, data=sent.post_data_buffer, content_type=kind
        )
        status = 200 if reply.status_code == 303 else reply.status_code
        route.fulfill(status=status, body=reply.data, headers=dict(reply.headers))

    def after_a_while(locator, text):
        """Run the page's clock, and let its requests be answered, until this text shows."""
        for _ in range(300):
            if locator.count() and text in locator.first.inner_text():
                return
            page.clock.run_for(1000)
            page.wait_for_timeout(10)
        expect(locator.first).to_contain_text(text, timeout=1)

    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page = context.new_page()
        page.on("pageerror", troubles.append)
        page.on("console", troubles.append)
        page.route("**/*", answer)
        page.clock.install()
        page.goto("http://localhost/projector")
        page.keyboard.press("f")
        scene, leaders = page.locator(".scene:visible"), list(ranked(organiser))[:2]
        after_a_while(scene, "From the ladder")
        assert sorted(scene.locator(".seated b").all_inner_texts()) == sorted(leaders)
        after_a_while(page.locator("#screen:visible"), "perudo-3p")

        close(served, organiser)
        after_a_while(page.locator("footer"), "The final")
        assert "perudo-2p" in scene.inner_text() and not re.search("ada|steady", scene.inner_text())
        expect(page.get_by_text("Publish the results")).to_be_hidden()
        order = []
        while "end" not in order:
            assert len(order) < 500
            order.append(scene.get_attribute("data-scene"))
            page.keyboard.press("PageDown")
        parts = [re.sub(r"-heat.*", "", each) for each in order if each != "match"]
        assert list(dict.fromkeys(parts)) == [
            "league-0", "league-1", "cup-2-title", "cup-2-tree", "cup-2", "cup-2-podium", "overall",
            "end",
        ]  # fmt: skip
        overall = served.final().board.summary.overall[0].bot
        assert overall in scene.locator("dd").last.inner_text() and served.round.state == "held"
        page.get_by_text("Publish the results").click()
        page.get_by_role("button", name="Publish them").click()
        after_a_while(page.locator("#publish"), "The results are public")
        assert served.round.state == "published"

        organiser.send("/organiser/disqualify?of=1")
        served.settle()
        after_a_while(page.locator("footer"), "edition 2")
        assert scene.locator(".veiled").count() == 4
        assert "ada was disqualified" in page.locator(".prompt:visible").inner_text()
        assert page.evaluate("Boolean(document.fullscreenElement)")
    assert troubles == []
