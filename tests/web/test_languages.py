"""The site and other languages: its start page, its kit, its wheels and its checks."""

import html
import io
import re
import time
import zipfile

import pytest
from playwright.sync_api import expect

from arena.hosting import libraries
from arena.web.pages import start
from tests.builds.entries import C_BOT, COMPILERS, GAMES, keep_only_on_the_path, needs
from tests.reports.browsers import browser  # noqa: F401
from tests.submissions.classes import zipped
from tests.support import arena, bot_source, needs_sandbox
from tests.web.offline import upload
from tests.web.served import Server


@pytest.fixture(autouse=True)
def looking_afresh():
    start._languages_at.cache_clear()
    yield
    start._languages_at.cache_clear()


def checked(served, client):
    served.site.checks._check_the_next()
    return client.get("/api/versions").json[-1]


@needs("node")
def test_the_page_and_the_kit_have_only_what_can_be_built(offline, tmp_path, monkeypatch):
    keep_only_on_the_path(monkeypatch, tmp_path / "tools", "node")
    (broken := tmp_path / "tools" / "g++").write_text("#!/bin/sh\nexit 1\n")
    broken.chmod(0o755)
    client = offline().client()
    page = client.get("/").text
    assert "Python or JavaScript" in page and "C++" not in page and "Rust" not in page
    kit = zipfile.ZipFile(io.BytesIO(client.get("/starter.zip").data))
    assert {name.split("/")[0] for name in kit.namelist() if "/" in name} == {"bots", "javascript"}
    (command,) = re.findall(r'value="(pip install [^"]+)"', page)
    readme = kit.read("README.txt").decode()
    assert html.unescape(command) in readme and "javascript/perudo-starter/bot.js" in readme
    assert client.get(command.split()[-1]).status_code == 200
    assert client.get("/wheels/other.whl").status_code == 404


def test_the_libraries_are_those_that_a_bot_would_want(tmp_path, monkeypatch):
    installed = {
        "dice-arena": ["Flask", "numpy", "pytest; extra == 'dev'"],
        "Flask": ["Jinja2"],
        "Dice_Odds": ["helper>=1", "my-tables; extra == 'fast'"],
        **{name: [] for name in ("numpy", "jinja2", "pytest", "helper", "my-tables", "pip")},
    }
    for name, needed in installed.items():
        (info := tmp_path / f"{name.replace('-', '_')}-1.dist-info").mkdir()
        lines = [f"Name: {name}", "Version: 1", *(f"Requires-Dist: {each}" for each in needed)]
        (info / "METADATA").write_text("\n".join(lines))
    monkeypatch.setattr(libraries, "import_path", lambda: [str(tmp_path)])
    for name in ("distributions", "installed_versions"):
        monkeypatch.setattr(libraries, name, getattr(libraries, name).__wrapped__)
    assert [*libraries.libraries_for_bots()] == ["dice-odds", "my-tables", "numpy"]


@needs_sandbox
@needs("gcc")
def test_a_missing_compiler_costs_no_upload_and_an_error_does(offline, tmp_path, monkeypatch):
    served = offline(contest={"uploads_per_day": 1})
    ada = served.client("ada")
    with monkeypatch.context() as patch:
        keep_only_on_the_path(patch, tmp_path / "tools")
        upload(ada, C_BOT.encode(), "mine.c")
        assert "does not count against" in checked(served, ada)["reason"]
    assert "build-essential" in served.said[-1]
    assert "build-essential" in served.client("organiser").get("/organiser").text

    assert upload(ada, b"// arena: perudo\n#error oops", "My Bot.c").status_code == 202
    assert "My Bot.c:2:2: error" in checked(served, ada)["reason"]
    assert upload(ada, C_BOT.encode(), "mine.c").status_code == 429


@needs_sandbox
@needs("gcc")
def test_a_final_waits_for_a_compiler_that_has_gone(offline, tmp_path, monkeypatch):
    served = offline(matches=2)
    upload(served.client("ada"), C_BOT.encode(), "mine.c")
    served.accept_all()
    served.move(time.time())
    with monkeypatch.context() as patch:
        keep_only_on_the_path(patch, tmp_path / "tools")
        served.engine.work(), served.engine.work()
    assert "Install GCC" in served.statuses[-1].trouble and not served.round.edition
    served.engine._put_off.clear()
    final = served.play_final()
    assert "ada" in [line.bot for line in final.summary.divisions[0].rated]


def test_a_check_and_a_run_name_the_missing_requirements(contest, monkeypatch):
    monkeypatch.setattr("arena.kit.check.evidence.MATCHES_A_GAME", 2)
    contest.add("ann/bot.py", bot_source())
    contest.add("ann/requirements.txt", "numpy\nno-such-library\n")
    config = contest.configure(matches=2).config
    for said in (
        arena("check", contest.bots / "ann", "--config", config).stdout,
        arena("check", "ann", "--config", config).stdout,  # as the site checks an upload
        contest.run().stderr,
    ):
        assert "not installed here: 'no-such-library'." in " ".join(said.split())
    assert "no-such-library" not in (contest.results / "report.html").read_text(encoding="utf-8")


@pytest.mark.slow
@needs_sandbox
@needs(*COMPILERS.values())
def test_every_starter_of_the_kit_is_uploaded_in_a_browser(browser, contest):  # noqa: F811
    divisions = [{"game": game, "matches_per_bot": 8} for game in GAMES]
    contest.configure(["random"], divisions=divisions)
    names = [f"{language}/{game}-starter" for language in COMPILERS for game in GAMES]
    with Server(contest) as server:
        people = server.invite(*names)
        kit = zipfile.ZipFile(io.BytesIO(people[0].ask("/starter.zip").body))
        pages = []
        for name, person in zip(names, people, strict=True):
            pages.append(page := browser.new_context().new_page())
            page.goto(f"{server.url}/enter#{person.token}")
            files = {path: kit.read(path) for path in kit.namelist() if path.startswith(name)}
            zip_file = {"name": "bot.zip", "mimeType": "application/zip", "buffer": zipped(files)}
            page.set_input_files("[type=file]", zip_file)
            page.get_by_role("button", name="Upload").last.click()
        for page in pages:
            expect(page.locator("#version-1 .pill")).to_have_text("Active", timeout=240_000)
            expect(page.locator("#version-1")).to_contain_text("It was built with")
            assert ".cpp" in page.get_attribute("[type=file]", "accept").split(",")
            page.close()
        server.organiser.post("/organiser/deadline", now="")
        server.final()
        for number, game in enumerate(GAMES):
            *ahead, last = server.ranking(division=number).values()
            assert {line["bot"] for line in ahead} == {name for name in names if game in name}
            assert last["bot"] == "random" and not any(line["faults"] for line in ahead)
