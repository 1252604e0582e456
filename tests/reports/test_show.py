"""A cup in the reports, and its show in a real browser."""

import json
import re
from dataclasses import replace
from itertools import pairwise

import pytest

from arena.reports.anonymous import write_anonymous_copy
from arena.reports.show.cup import CupScenes
from arena.reports.show.timeline import Timeline
from tests.conftest import LAUNCHER
from tests.launchers import NoProcesses
from tests.reports import stores
from tests.reports.browsers import PHONE
from tests.support import ROOT, Contest, arena, bot_source

pytestmark = pytest.mark.slow

PROJECTOR, FULL_HD = {"width": 1280, "height": 720}, {"width": 1920, "height": 1080}
HOSTILE = "<img src=x onerror=alert(1)>"
NAMES = [HOSTILE, "W" * 40, "Ada", "Bo", "Cyrus", "Dana", "Emil", "Farah", "Gus", "Hana", "Ivo"]
NAMES += ["Jun", "Kira", "Lev", "Mona"]

# Step through the paused show with the clicker, and record what the room sees at each frame.
WATCH = """() => {
  const { frames } = JSON.parse(document.querySelector(".show-data").textContent);
  const press = (key) =>
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  press("p");
  return frames.map(() => {
    const scene = document.querySelector(".scene:not([hidden])");
    const visible = (selector) =>
      [...scene.querySelectorAll(selector)].filter((e) => e.checkVisibility());
    const seen = {
      scene: scene.dataset.scene,
      text: document.title + location.hash + document.body.innerText,
      looks: visible("*").map((e) => `${e.getAttribute("class")} ${e.style.cssText}`).join(),
      cups: visible(".concealed").length,
      lifted: visible(".lifted").length,
      spills: [scene, ...visible(".felt, .rival, .tree, .line, .podium")].some(
        (e) => e.scrollHeight > e.clientHeight + 6 || e.scrollWidth > e.clientWidth + 6),
    };
    press("PageDown");
    return seen;
  });
}"""


def cup_of(folder, game, names, players=2):
    """A league and its cup, in which the last bot raises a private error now and then."""
    contest = Contest(folder)
    gambler = str(ROOT / "bots" / "gambler.py")
    bots = [
        {"use": gambler, "name": name, "params": {"nerve": number / 10 - 0.4}}
        for number, name in enumerate(names)
    ]
    contest.add("shaky.py", bot_source("assert self.rng.random() < 0.99, 'PRIVATE'", game=game))
    table = {"game": game, "players": players}
    cup = {"name": "cup", "format": "knockout", "seeded_by": "league"}
    divisions = [table | {"name": "league", "matches_per_bot": 30}, table | cup]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(LAUNCHER, NoProcesses)
        contest.configure([*bots, "bots/*"], divisions=divisions, seed=None).run("--seed", "a cup")
    return contest


@pytest.fixture(scope="module")
def sixteen(tmp_path_factory):
    return cup_of(tmp_path_factory.mktemp("sixteen") / "cup", "perudo", NAMES)


def heats_in(contest):
    """The heats of report.json in the order of the show, which keeps the final for last."""
    *earlier, last = contest.report()["divisions"][1]["bracket"]
    heats = [heat for stage in earlier for heat in stage["heats"]] + last["heats"][::-1]
    return [heat for heat in heats if heat["matches"]]


def test_no_result_is_on_the_screen_before_its_moment(sixteen, visit):
    page = visit(sixteen.results / "show.html", viewport=PROJECTOR, reduced_motion="reduce")
    seen, heats = page.evaluate(WATCH), heats_in(sixteen)
    assert not page.locator("a, progress, input").count()
    assert not [frame["text"] for frame in seen if frame["spills"]]
    exported = map(json.loads, arena("export", sixteen.results).stdout.splitlines())
    winners = {match["id"]: match["bots"][match["places"].index(1)] for match in exported}
    over, played = 0, 0
    assert not any(name[:9] in seen[0]["text"] for name in NAMES)
    for frame, following in pairwise(seen):
        text, scene = frame["text"], frame["scene"]
        assert "PRIVATE" not in text
        if scene.endswith("tree"):
            # A bot is listed once in the first stage, and once more for each place it has reached.
            reached = [bot for heat in heats[:over] for bot in heat["through"]][:14]
            semis = heats[12 : min(over, 14)]  # whose losers reach the play-off
            reached += [b for heat in semis for b in heat["bots"] if b not in heat["through"]]
            for name in NAMES[2:]:
                assert len(re.findall(rf"\b{name}\b", text)) == 1 + reached.count(name)
            assert frame["looks"].count("through") == over
        elif "heat" in scene:
            heat = heats[over]
            score = [int(figure) for figure in re.findall(r"(?m)^\d+$", text)]
            if "heat" not in following["scene"] and following["scene"] != "match":
                assert score == heat["points"] and "through" in frame["looks"]
                over, played = over + 1, 0
            else:
                assert not re.search("through|wins|third place|upset|beaten", text + frame["looks"])
                assert sum(score) - played in (0, 1)  # it rises match by match
                played = sum(score)
                so_far = [winners[match] for match in heat["matches"][:played]]
                assert score == [so_far.count(bot) for bot in heat["bots"]]
        elif scene == "match":
            assert ("wins" in text or "1st" in text) == (following["scene"] != "match")
            assert bool(frame["cups"]) >= ("No way" in text)
            assert following["lifted"] or "No way" not in text
        else:
            assert over == (0 if scene.endswith("title") else 16)
    scenes = list(dict.fromkeys(frame["scene"] for frame in seen))
    assert scenes[-3:] == ["cup-0-podium", "overall", "end"] and "publish" in seen[-1]["text"]


def frames_of(division):
    CupScenes(timeline := Timeline(), division)
    return timeline.frames


def test_the_show_so_far_is_the_same_whoever_wins_the_next_match(sixteen):
    """Every match point is played out, so the room cannot guess a result from being shown one."""
    division = stores.summary_of(sixteen.results).divisions[1]
    saved = next(heat for heat in division.cup.heats if len(heat.match_points) > 1)
    first = saved.match_points[0]
    won_at_once = replace(
        saved, match_points=(first,), deciding=first, scores=saved.scores[:10], by_seed=False
    )
    stages = tuple(
        replace(stage, heats=tuple(won_at_once if h is saved else h for h in stage.heats))
        for stage in division.cup.stages
    )
    real, other = (
        frames_of(division),
        frames_of(replace(division, cup=replace(division.cup, stages=stages))),
    )
    parting = next(
        at for at, pair in enumerate(zip(real, other, strict=False)) if pair[0] != pair[1]
    )
    assert "places" in real[parting - 1]["table"]
    assert real[parting - 1]["say"][0].endswith(f"match {first + 1}")


def test_a_match_point_is_a_match_that_one_bot_could_win_the_heat_with(sixteen):
    for heat in stores.summary_of(sixteen.results).divisions[1].cup.heats:
        expected = []
        for number, before in enumerate([(0, 0), *heat.scores[:-1]]):
            needed = max(10, number + 2 - number % 2) // 2 + 1
            expected += [number] * (max(before) == needed - 1 and (number < 10 or number % 2))
        assert (list(heat.match_points), heat.deciding) == (expected, expected[-1])


def test_the_host_drives_it_and_a_reload_keeps_the_place(sixteen, visit):
    page = visit(sixteen.results / "show.html", viewport=PROJECTOR)
    page.clock.install()
    page.clock.pause_at("2100-01-01")
    screen = page.locator(".scene:visible").inner_text

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return screen()

    title = screen()
    page.clock.run_for(60_000)
    assert screen() == title
    bracket = press(" ")
    introduction = press("ArrowRight")
    assert "%" in introduction and press("PageUp") == bracket and press("ArrowLeft") == title
    assert press("PageDown", "ArrowDown") == introduction
    assert "Match 1" in press(" ")
    page.clock.run_for(1500)
    assert "Match 3" in screen()
    page.get_by_role("button", name="Pause").click()
    page.clock.run_for(60_000)
    page.reload()
    assert "Match 3" in screen() and "Match 2" in press("PageUp")
    press("+", "+", "b")
    page.clock.run_for(800)
    assert "Match 4" in screen()
    assert any(page.clock.run_for(500) or "goes through" in screen() for _ in range(400))
    assert "goes through" in press(" ")  # too soon to be meant for the result
    assert press("s").startswith("Quarter-finals") and press("s", "s", "s").startswith("Final")

    press("Home", "-", "-", "a", "f")
    page.clock.run_for(11 * 60_000)
    assert "That was the show" not in screen()
    page.clock.run_for(8 * 60_000)
    assert "That was the show" in screen() and press(" ", " ") == screen() != title
    assert page.evaluate("Boolean(document.fullscreenElement)")


def test_it_plays_in_firefox_too(sixteen, installed_firefox):
    installed_firefox.open(sixteen.results / "show.html", 1280)
    seen = json.loads(installed_firefox.evaluate(f"JSON.stringify(({WATCH})())"))
    assert seen[-1]["scene"] == "end" and any(frame["lifted"] for frame in seen)


@pytest.mark.parametrize("motion", ["reduce", "no-preference"])
def test_it_moves_only_if_motion_is_welcome(sixteen, visit, motion):
    page = visit(sixteen.results / "show.html", reduced_motion=motion)
    for key in ("s", "s", "s", "s", "s", "s", " "):
        page.keyboard.press(key)
    animation = page.locator(".step-1:visible").evaluate("e => getComputedStyle(e).animationName")
    assert (animation == "none") == (motion == "reduce")


@pytest.mark.parametrize(("game", "players"), [("pikopiko", 2), ("pikopiko", 7), ("perudo", 4)])
def test_other_tables_fit_the_screen(tmp_path, visit, game, players):
    contest = cup_of(tmp_path / "cup", game, NAMES[: players + 2], players)
    page = visit(contest.results / "show.html", viewport=FULL_HD, reduced_motion="reduce")
    seen = page.evaluate(WATCH)
    assert seen[-1]["scene"] == "end" and not [frame["text"] for frame in seen if frame["spills"]]


def test_the_report_has_every_heat_with_its_odds_and_replay(sixteen, visit):
    page, heats = visit(sixteen.results / "report.html", viewport=PHONE), heats_in(sixteen)
    heats[-2:] = heats[:-3:-1]
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    cards = page.locator(".heat-card")
    assert cards.locator("th").all_inner_texts() == [bot for heat in heats for bot in heat["bots"]]
    assert cards.locator(".through th").all_inner_texts() == [heat["through"][0] for heat in heats]
    for card in cards.all():
        odds = [int(text.strip("<>%")) for text in card.locator(".odds").all_inner_texts()]
        outsider = int(card.locator(".through .odds").inner_text().strip("<>%"))
        assert 99 <= sum(odds) <= 101
        assert outsider == 40 or ("An upset" in card.inner_text()) == (outsider < 40)
    page.get_by_label("Watch the deciding match of Semi-final 2").click()
    assert sorted(page.locator(".felt .label b").all_inner_texts()) == sorted(heats[13]["bots"])
    page.emulate_media(media="print")
    assert cards.last.is_visible()


def test_shared_copies_keep_secrets_and_private_pages_have_the_cup(sixteen):
    ids = [match for heat in heats_in(sixteen) for match in heat["matches"]]
    copy = write_anonymous_copy(sixteen.results).folder
    for name in ("show.html", "report.html", "report.md", "report.json"):
        text = (copy / name).read_text(encoding="utf-8")
        assert not re.search("|".join(["Cyrus", "Farah", *(each[:10] for each in ids)]), text)
        assert "PRIVATE" not in (sixteen.results / name).read_text(encoding="utf-8")
    arena("report", sixteen.results, "--feedback")
    page = (sixteen.results / "feedback" / "Cyrus.html").read_text(encoding="utf-8")
    assert re.search(r"of 16 in cup", page) and "Last 16, heat" in page
