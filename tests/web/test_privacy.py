"""Every route, as a visitor, as another contestant and as the organiser."""

import io
import re
import sqlite3
import time
import zipfile
from contextlib import closing

import pytest

from arena.kit.check.report import CheckStep, Problem, Report
from tests.support import Contest, bot_source
from tests.web.offline import Offline
from tests.web.served import DOUBTER

pytestmark = pytest.mark.no_hosts

NAME = '<img src=x onerror="alert(1)">/../ada'
SEED = "a-seed-that-no-page-may-show"
FAULTY = bot_source(
    """
    print("PRIVATE-LOG <script>")
    if self.rng.random() < 0.1:
        raise ValueError("PRIVATE-ERROR <script>")  # PRIVATE-LINE
    """,
    top="# PRIVATE-CODE",
)


@pytest.fixture(scope="module", params=["ladder", "final"])
def served(request, tmp_path_factory):
    contest = Contest(tmp_path_factory.mktemp("privacy") / "contest")
    served = Offline(contest.configure(["random"], matches=16, seed=SEED))
    served.enter(NAME, FAULTY)
    rejected = served.enter(NAME, "PRIVATE-CODE")
    step = CheckStep("Loads", "failed", "", [Problem("PRIVATE-VERDICT <script>", cure="Mend it.")])
    report = Report(NAME, False, "excluded", "No.", [], 0, [step], {}, {}, [])
    served.records.uploads.mark(rejected, "rejected", "PRIVATE-REASON", report)
    served.enter("bo", DOUBTER)
    served.board = served.settle()
    if request.param == "final":
        served.move(time.time())
        served.board = served.play_final()
    yield served
    served.close()


def addresses(served, method):
    """Every route of the application, aimed at the first contestant wherever it can be aimed."""
    board, urls = served.board, served.app.url_map.bind("")
    tables = [line.id for line in board.lineups["perudo-2p"] if NAME in line.bots]
    values = {
        "results.replay": [
            {"kind": board.kind, "table": table, "number": number}
            for table in tables
            for number in range(1, 9)
        ],
        "entry.download": [{"number": 1}, {"number": 2}],
        "asset": [{"name": "site.css"}],
    }
    for rule in served.app.url_map.iter_rules():
        for given in values.get(rule.endpoint, [{}]) if method in rule.methods else ():
            for aim in ({}, {"of": served.account(NAME).id, "version": 2, "name": NAME}):
                yield urls.build(rule.endpoint, aim | given, method=method)


def all_that_is_served(served, client):
    texts = {}
    for address in addresses(served, "GET"):
        with client.get(address) as answer:
            assert answer.status_code < 500, address
            assert "frame-ancestors 'none'" in answer.headers["Content-Security-Policy"]
            texts[address] = answer.get_data().decode(errors="replace")
            if answer.mimetype == "text/html":
                assert "<img src=x" not in answer.text and not re.search(
                    r"PRIVATE-\w+ <script>", answer.text
                ), address
            if zipfile.is_zipfile(packed := io.BytesIO(answer.get_data())):
                with zipfile.ZipFile(packed) as archive:
                    texts[address] = str([archive.read(name) for name in archive.namelist()])
    return texts


@pytest.mark.parametrize("who", [None, "bo"])
def test_nobody_else_can_read_code_logs_errors_or_the_seed(served, who):
    texts = all_that_is_served(served, served.client(who))
    assert [a for a, text in texts.items() if "PRIVATE" in text or SEED in text] == []
    assert any("forfeits" in text for text in texts.values())


@pytest.mark.parametrize("who", [NAME, "organiser"])
def test_the_owner_and_the_organiser_can(served, who):
    texts = all_that_is_served(served, served.client(who))
    found = {
        kind
        for address, text in texts.items()
        for kind in re.findall(r"PRIVATE-([A-Z]+)", text)
        if "everything" not in address
    }
    assert found >= {"CODE", "LOG", "ERROR", "LINE", "VERDICT"}


def contents(served):
    with closing(sqlite3.connect(served.records.database.path)) as connection:
        return list(connection.iterdump())


@pytest.mark.parametrize("who", [None, "bo"])
def test_the_organisers_routes_refuse_everyone_else(served, who):
    client = served.client(who)
    before = contents(served)
    for method in ("GET", "POST"):
        for address in addresses(served, method):
            if address.startswith(("/organiser", "/api/everything")):
                answer = client.open(address, method=method, data=client.csrf | {"names": "x"})
                assert answer.status_code in ((403,) if who else (302, 401)), address
    assert contents(served) == before


def test_no_form_works_without_its_token_and_the_api_reads_no_cookie(served):
    client = served.client("organiser")
    del client.environ_base["HTTP_AUTHORIZATION"]
    before = contents(served)
    for address in addresses(served, "POST"):
        expected = 401 if address.startswith("/api/") else 400
        assert client.post(address, data={"names": "x", "now": ""}).status_code == expected, address
    assert contents(served) == before


def test_no_token_is_on_the_disk(served):
    token = served.client("bo").token.encode()
    files = [path for path in served.setup.folder.rglob("*") if path.is_file()]
    assert served.records.database.path in files
    assert not any(token in path.read_bytes() for path in files)
