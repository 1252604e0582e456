"""The pages in Chromium. Any script error, dialog or request fails the test."""

import random
import shutil
import subprocess

import pytest
from axe_playwright_python.sync_playwright import Axe

from arena.reports import summarise, write_reports
from arena.reports.feedback import render_feedback
from arena.reports.replay import write_replay_page
from arena.store.archive import open_archive
from arena.text import printable
from tests.reports import fields, stores
from tests.reports.browsers import DESKTOP, OVERLAPS, PHONE

pytestmark = pytest.mark.slow


def test_a_table_sorts(visit, league):
    ranking = stores.summary_of(league).divisions[1].ranking
    table = visit(league / "report.html").locator("#division-2 .ranking")

    def after_clicking(heading):
        table.get_by_role("button", name=heading).click()
        return table.locator("tbody .name").all_inner_texts()

    assert after_clicking("Bot") == ["Ada_1", "brahe", "curie", "dirac", "euler"]
    assert after_clicking("Bot") == ["euler", "dirac", "curie", "brahe", "Ada_1"]
    assert after_clicking("Faults") == [
        s.bot for s in sorted(ranking, key=lambda s: -s.fault_count)
    ]
    assert after_clicking("#") == [line.bot for line in ranking]


def test_a_bot_opens_and_leads_to_its_first_fault(visit, league):
    page = visit(league / "report.html")
    card = page.locator(".bot", has=page.locator("summary", has_text="curie"))
    assert not card.get_by_text("Bust rate").is_visible()
    page.locator("#overall").get_by_role("link", name="curie").click()
    card.get_by_text("Bust rate").wait_for()
    for text in (
        "Best scores against",
        "Worst scores against",
        "Time a move",
        "curie.py",
        "arena replay",
    ):
        assert text in card.inner_text()
    card.get_by_role("link", name="Watch its first fault").first.click()
    assert page.inner_text(".caption") == "curie forfeits: error."
    assert page.inner_text("#viewer .fault") == "Its code raised an exception."

    page.select_option("#finder", label="dirac")
    assert set(page.locator(".ranking .mine .name").all_inner_texts()) == {"dirac"}


def test_a_replay_steps_to_its_end_by_keyboard(visit, league):
    match = stores.summary_of(league).divisions[1].featured[0].match
    page = visit(league / "report.html")
    page.select_option("#replay-picker", label="perudo-2p: A close finish")
    page.focus("#viewer")
    for event in match.events():
        assert page.inner_text(".caption") == match.game.describe(event, match.bots)
        page.keyboard.press("ArrowRight")
    assert page.inner_text(".caption") == f"{match.bots[match.places.index(1)]} wins."
    page.keyboard.press("Home")
    assert page.inner_text("output").startswith("1 of ")


def test_a_match_page_shows_one_seat_or_all_and_answers_to_touch(visit, league, tmp_path):
    match = stores.matches_of(league)[-1]
    write_replay_page(match, tmp_path / "match.html")
    page = visit(tmp_path / "match.html", viewport=PHONE, has_touch=True)

    def pips():
        return page.eval_on_selector_all(".pips", "dice => dice.map(die => die.children.length)")

    cups = match.events()[0].dice
    assert pips() == [face for cup in cups for face in cup]
    page.select_option(".eyes select", "2")
    assert pips() == list(cups[2])
    assert page.locator(".covered").count() == 15
    assert "Cups up" not in page.inner_text(".log")

    page.tap("[data-do=next]")
    for kind, x in (("pointerdown", 300), ("pointerup", 100)):
        page.dispatch_event(".stage", kind, {"pointerType": "touch", "clientX": x})
    assert page.inner_text("output").startswith("3 of ")


def test_tables_and_plots_need_no_script(visit, league):
    page = visit(league / "report.html", java_script_enabled=False)
    for part in (".ranking tbody tr", ".plot .dot", ".heat td[title]", "polyline", ".seats .bar"):
        assert page.locator(f"#division-1 {part}").first.is_visible(), part
    page.click("#bot-1 summary")
    assert page.locator("#bot-1 .measures").first.is_visible()
    assert not page.locator("#viewer").is_visible()


def test_hostile_text_stays_text(visit, hostile, tmp_path):
    page = visit(hostile / "report.html", viewport=PHONE, bypass_csp=True)
    names = page.locator(".ranking tbody .name").all_text_contents()
    assert set(names) == set(map(printable, stores.HOSTILE_NAMES))
    page.click("text=First fault of >> visible=true >> nth=-1")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    write_replay_page(next(m for m in stores.matches_of(hostile) if m.faults), tmp_path / "m.html")
    alone = visit(tmp_path / "m.html", bypass_csp=True)
    alone.click(".log li:has-text('forfeits')")
    assert "</script><img src=x" in alone.inner_text(".fault")
    for shown in (page, alone):
        assert shown.locator("script").count() == 2
        assert shown.locator("img, [onmouseover], [onerror]").count() == 0


@pytest.mark.parametrize("size", [2, 8, 60])
def test_nothing_overlaps_or_overflows_and_a_hopeless_bot_squashes_nobody(visit, tmp_path, size):
    bots = {f"student-{n:02}": 1 for n in range(size)}
    rng = random.Random(size)

    def places(seated, deal):
        form = [rng.random() - (bot == "student-00") + int(bot[-2:]) / size / 4 for bot in seated]
        return [1 + sum(other > own for other in form) for own in form]

    played = [stores.division("perudo", bots)]
    write_reports(stores.build(tmp_path, played, bots, 400 // size, player=stores.scripted(places)))
    page = visit(tmp_path / "report.html")
    for viewport in (DESKTOP, {"width": 768, "height": 1024}, PHONE):
        page.set_viewport_size(viewport)
        assert page.evaluate("document.documentElement.scrollWidth") == viewport["width"]
        assert page.evaluate(OVERLAPS) == []
    dots = page.eval_on_selector_all(
        ".plot .dot[style]", "d => d.map(e => parseFloat(e.style.left))"
    )
    assert max(dots) - min(dots) > 40


def test_the_dark_theme_is_for_screens_only(visit, league):
    page = visit(league / "report.html", color_scheme="dark")
    paper = "Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])"
    assert page.evaluate(paper) < 40
    page.emulate_media(media="print")
    assert page.evaluate(paper) == 255


def test_five_divisions_fit_on_a4_and_each_page_names_its_division(visit, crowded, tmp_path):
    page = visit(crowded, viewport={"width": 688, "height": 1000})  # A4 less its margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 688
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext on the PATH")
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    text = subprocess.check_output(["pdftotext", tmp_path / "report.pdf", "-"], encoding="utf-8")
    parts = ("Could be", "Head to head", "ratings settled", "seat matter")
    sheets = [sheet for sheet in text.split("\f") if any(part in sheet for part in parts)]
    assert len(sheets) > 5
    assert all(sheet.startswith("perudo-classic-table-") for sheet in sheets)


@pytest.mark.parametrize(("theme", "viewport"), [("light", DESKTOP), ("dark", PHONE)])
def test_axe_finds_no_barrier(visit, league, tmp_path, theme, viewport):
    with open_archive(league) as archive:
        page = render_feedback(archive, summarise(archive), "curie")
    (tmp_path / "curie.html").write_text(page, "utf-8")
    write_replay_page(stores.matches_of(league)[0], tmp_path / "match.html")
    rounds = fields.with_rounds(tmp_path / "rounds", 9, 3)
    report = league / "report.html" if theme == "light" else rounds
    for path in (report, tmp_path / "curie.html", tmp_path / "match.html"):
        page = visit(path, color_scheme=theme, viewport=viewport, bypass_csp=True)
        page.evaluate("document.querySelector('#bot-3')?.toggleAttribute('open')")
        violations = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
        assert {v["id"]: [n["html"][:90] for n in v["nodes"][:3]] for v in violations} == {}, path
