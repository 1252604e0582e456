"""Every page on a narrow phone, with long names and large numbers."""

import dataclasses
import os
import re
import time

import msgspec
import pytest

from arena.contest.board import VersionRating, read_board, write_board
from arena.contest.engine.check import league_for
from arena.kit.check.verdict import check
from arena.web.manual import PAGES
from tests.reports.browsers import COLLISIONS, browser  # noqa: F401
from tests.support import arena, bot_source
from tests.web.browsing import SITE, browsing

pytestmark = [pytest.mark.slow, pytest.mark.no_hosts]

NAMES = [
    "Department of Applied Mathematics, Thursday lab, team North",
    "Department of Applied Mathematics, Thursday lab, team South",
    "Wolfeschlegelsteinhausenbergerdorff_und_Söhne_WWWWWWWWWWWW",
    "情報科学部 木曜実験 第三班",
]
SHORT = {"dice": 2}
DIVISIONS = [
    {"game": "perudo", "name": "perudo-head-to-head-championship", "rules": SHORT},
    {"game": "perudo", "players": 4, "rules": SHORT},
    {"game": "perudo", "players": 3, "score": "wins", "rules": SHORT},
    {"game": "pikopiko", "rules": {"max_turns": 4}},
    {
        "game": "pikopiko",
        "players": 4,
        "name": "Regenwormenkampioenschap",
        "rules": {"max_turns": 4},
    },
]
CUP = {"game": "perudo", "name": "cup", "format": "knockout", "seeded_by": "perudo-4p", "deals": 1}
NO_PAGES = re.compile(
    r"^/(api|assets|wheels)/|\.(zip|csv|jsonl|html)$|/versions/|/match$|^/learn/$"
)


def inflated(board):
    """The board with a million matches for each bot, and a long history at a high Elo."""

    def line(old):
        met = {bot: dataclasses.replace(m, matches=123_456) for bot, m in old.meetings.items()}
        return dataclasses.replace(old, matches=1_234_567, wins=1_000_000, meetings=met)

    divisions = tuple(
        dataclasses.replace(each, matches=12_345_678, ranking=tuple(map(line, each.ranking)))
        for each in board.summary.divisions
    )
    for past in board.history[NAMES[0]].values():
        past |= {n: VersionRating(2106, 1917, 2361, 1000) for n in range(100, 103)}
    summary = dataclasses.replace(board.summary, divisions=divisions)
    return msgspec.structs.replace(board, summary=summary)


@pytest.fixture
def served(offline):
    rounds = [
        {"name": "the-first-qualifying-round", "deadline": "2090-01-01 18:00 UTC"},
        {"name": "final", "deadline": "2090-02-01 18:00 UTC", "freeze": "1 h"},
    ]
    served = offline(
        name="The Grand Interdepartmental Programming Contest",
        divisions=[*(each | {"matches_per_bot": 12} for each in DIVISIONS), CUP],
        contest={"joining": "code", "rounds": rounds},
        grades=[
            {"name": "beats-the-house", "beats": "random", "max_deals": 3, "division": "perudo-4p"}
        ],
    )
    for number, name in enumerate(NAMES):
        act = f"print('x' * 200); assert self.rng.random() > {number} / 40"
        served.enter(name, bot_source(act, game="*"))
    served.settle()
    served.move(time.time())
    served.settle()
    served.enter(NAMES[0], bot_source("return view.legal_actions[-1]", game="*"))
    served.settle()
    broken = served.enter(NAMES[0], bot_source(f"return view.{'a_very_long_name' * 6}"), "queued")
    report = check(NAMES[0], league_for(served.setup.league, broken), 1, print, upload=True)
    served.records.uploads.mark(broken, "rejected", report.summary, report)
    write_board(served.setup.ladder_board, inflated(read_board(served.setup.ladder_board)))
    return served


def addresses(served):
    """The pages that each kind of visitor can see."""
    first = "round=the-first-qualifying-round"
    ladder = served.contest.results.ladder().board
    replays = [f"/replay/ladder/{lines[0].id}/1" for lines in ladder.lineups.values()]
    return {
        None: ["/", "/enter", "/nowhere", *(f"/learn/{page}" for page in PAGES)],
        NAMES[0]: [
            *("/entry", "/entry/edit", "/entry/feedback", f"/entry/feedback?{first}", "/enter"),
            *(f"/ladder?division={division.name}" for division in served.setup.league.divisions),
            *(f"/ladder?{first}", f"/ladder?{first}&division=cup", f"/bot?name={NAMES[0]}"),
            *(f"/bot?name={NAMES[2]}&{first}", *replays, "/projector", f"/projector?{first}"),
        ],
        "newcomer": ["/entry"],
        "organiser": ["/organiser", "/organiser/copying", "/entry?of=1"],
    }


def files(served, folder):
    """The pages that are files: a report, a replay and a tuning."""
    final = served.final()
    match = next(m for m in served.matches(final.board) if m.players == 4)
    arena("replay", final.folder, match.id, "--html", folder / "replay.html")
    names = ["aggression_when_behind", "bluffing_probability", "depth", "strategy"]
    more = f"def __init__(self, {', '.join(f'{name}=0' for name in names)}): pass"
    (folder / "a_bot_with_a_very_long_name.py").write_text(bot_source(more=more))
    values = ["0.001:1000:log", "0.0:1.0", "1000:900000", "cautious,reckless,counting,mirror"]
    params = [f"--param={name}={each}" for name, each in zip(names, values, strict=True)]
    bot = folder / "a_bot_with_a_very_long_name.py"
    arena("tune", bot, *params, "--matches", 600, "--rules", "dice=1", "--seed", 1, "--out", folder)
    return [final.folder / "report.html", folder / "replay.html", folder / "tuning.html"]


def collisions(page, address):
    """Open everything on a page, and return what is wrong with it at each width."""
    page.goto(address)
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    page.evaluate("document.querySelector('[data-do=last]')?.click()")
    found = []
    for width in (320, 390):
        page.set_viewport_size({"width": width, "height": 740})
        page.evaluate("scrollTo(0, 0)")
        found += [f"{address} at {width}: {each}" for each in page.evaluate(COLLISIONS)]
        if folder := os.environ.get("SCREENSHOTS"):
            name = re.sub(r"\W+", "-", address.removeprefix(SITE))[-60:]
            page.screenshot(path=f"{folder}/{width}{name}.png", full_page=True)
    return found


BROKEN_WORDS = """[...document.querySelectorAll("#overall :is(th, td)")].flatMap((cell) => {
  const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), broken = [];
  for (let node; (node = walker.nextNode()); ) {
    for (const {0: word, index} of node.data.matchAll(/[a-z]+/gi)) {
      const range = new Range();
      range.setStart(node, index), range.setEnd(node, index + word.length);
      if (range.getClientRects().length > 1 && word.length < 25) broken.push(word);
    }
  }
  return broken;
})"""


def test_no_page_has_text_that_collides_or_scrolls_sideways(browser, served, tmp_path):  # noqa: F811
    found, visited, routes = [], set(), served.app.url_map
    for visitor, paths in addresses(served).items():
        with browsing(browser, served.client(visitor)) as page:
            for path in paths:
                found += collisions(page, SITE + path)
                if path != "/nowhere":
                    assert "Error 4" not in page.content(), path
                    visited.add(routes.bind("").match(path.partition("?")[0])[0])
    pages = {
        r.endpoint
        for r in routes.iter_rules()
        if "GET" in r.methods and not NO_PAGES.search(r.rule)
    }
    assert pages - visited == set()

    with browsing(browser, served.client()) as page:
        report, *others = files(served, tmp_path)
        for path in (*others, report):
            found += collisions(page, path.as_uri())
        page.set_viewport_size({"width": 688, "height": 1000})  # A4, less its margins
        page.emulate_media(media="print")
        found += [f"in print: {each}" for each in page.evaluate(BROKEN_WORDS)]
        found += [f"in print: {each}" for each in page.evaluate(COLLISIONS)]
    assert not found, "\n".join(found)


def test_the_detector_sees_each_kind_of_collision(browser):  # noqa: F811
    cases = {
        "<table style='border-spacing:0'><td style='padding:0'>2106<td style='padding:0'>1917": 1,
        "<p>one<p style='margin-top:-2em'>two": 1,
        "<p style='width:500px'>wide": 1,
        "<p style='width:1em;overflow-wrap:anywhere'>squeezed": 1,
        "<p>un<b>broken</b> <i>words</i><table><td>1<td>2": 0,
    }
    with browsing(browser, None, 320) as page:
        for html, count in cases.items():
            page.set_content(html)
            assert len(page.evaluate(COLLISIONS)) == count, html
