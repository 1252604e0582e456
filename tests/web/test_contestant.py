"""What the site tells a contestant: verdicts, comparisons, limits, the manual and their data."""

import html
import io
import json
import re
import sys
import tempfile
import time
from urllib.parse import urljoin

import pytest

from arena import play_match
from arena.contest.records.uploads import DAY
from arena.web.manual import PAGES
from arena.web.pages.access import CODE_SETTING
from tests.submissions.classes import notebook
from tests.support import ROOT, arena, bot_source
from tests.web.offline import upload
from tests.web.served import DOUBTER, RANDOM

no_hosts = pytest.mark.no_hosts
BOTH = [
    {"game": "perudo", "matches_per_bot": 4, "rules": {"dice": 2}},
    {"game": "pikopiko", "matches_per_bot": 4, "rules": {"max_turns": 2}},
]


def text_of(reply):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", reply.text)).split())


def in_the_editor(client, query=""):
    return html.unescape(
        re.search(r"(?s)<textarea.*?>\n(.*)</textarea>", client.get(f"/entry/edit{query}").text)[1]
    )


def test_verdicts_are_true_of_the_site_and_in_the_contestants_own_terms(offline):
    served = offline(divisions=BOTH)
    ada = served.client("ada")

    def verdict():
        served.site.checks._check_the_next()
        return ada.get("/api/versions").json[-1], ada.get("/entry")

    ada.send("/entry/upload", code=in_the_editor(ada).replace("\n", "\r\n"))
    assert "It plays perudo and pikopiko." in verdict()[0]["check"]
    assert in_the_editor(ada, "?version=1") == in_the_editor(ada)

    act = "import numpy; numpy.mean([]); print(__file__, os.environ['TMPDIR'] + '/x')"
    upload(
        ada,
        notebook("x = 1", bot_source(f"{act}\nfrom arena import Nothing")).encode(),
        "Ada.ipynb.json",
    )
    version, page = verdict()
    assert "ImportError in Ada.ipynb, cell 2" in version["reason"]
    assert "Version 2 was rejected. Version 1 plays on." in text_of(page)
    for said in (text_of(page), version["check"]):
        assert "This upload is rejected" in said and "numpy/" in said
        paths = (sys.prefix, str(ROOT), f"{tempfile.gettempdir()}/")
        assert not [each for each in ("would be", "--seconds", *paths) if each in said]

    upload(ada, bot_source("return 7").encode())
    page = verdict()[1]
    assert "<code>view.legal_actions</code>" in page.text and "`" not in text_of(page)

    upload(ada, RANDOM.encode())
    version, page = verdict()
    left = "Unlike version 1, it does not play pikopiko, so it leaves pikopiko-2p."
    assert version["active"] and left in version["check"]
    assert text_of(page).index(left) < text_of(page).index("Upload a new version")


@no_hosts
def test_my_entry_leads_with_rank_and_feedback(offline):
    served = offline(matches=4)
    served.enter("ada", RANDOM)
    served.settle()
    said = text_of(served.client("ada").get("/entry"))
    order = [
        said.index(each) for each in ("of 3 · Elo", "Private feedback", "Upload a new", "Version 1")
    ]
    assert order == sorted(order)


@no_hosts
def test_going_back_keeps_the_log_and_the_next_version_is_compared_with_that_one(offline):
    served = offline(matches=30)
    ada = served.client("ada")
    for source in (
        RANDOM,
        DOUBTER.replace("    if view", "    print('hello')\n        if view"),
        RANDOM + "#",
    ):
        served.enter("ada", source)
        served.settle()
    assert "hello" not in ada.get("/entry/feedback").text
    ada.send("/entry/activate", version=2)
    served.settle()
    feedback = ada.get("/entry/feedback").text
    assert "hello" in feedback and "arena replay" not in feedback
    served.enter("ada", RANDOM + "##")
    gain = served.settle().history["ada"]["perudo-2p"][4].gain
    assert (gain.other, gain.elo < 0) == ("2", True)


@no_hosts
@pytest.mark.parametrize(
    ("days", "said", "may_retry"),
    [
        ([2], "You can upload again at", True),
        ([0.5], "No more may come before the deadline.", False),
        ([0.5, 9], "No more may come before the deadline of r0. You can upload again at", True),
    ],
)
def test_a_spent_quota_says_whether_any_more_may_come(offline, days, said, may_retry):
    times = (time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(time.time() + n * DAY)) for n in days)
    rounds = [{"name": f"r{number}", "deadline": at} for number, at in enumerate(times)]
    ada = offline(contest={"uploads_per_day": 1, "rounds": rounds}).client("ada")
    assert "<button disabled>" not in ada.get("/entry").text
    upload(ada)
    for page in (ada.get("/entry"), ada.get("/entry/edit")):
        assert said in text_of(page) and "<button disabled>" in page.text
    refusal = upload(ada)
    assert (refusal.status_code, "Retry-After" in refusal.headers) == (429, may_retry)
    assert said in refusal.json["error"]


@no_hosts
def test_a_contestant_downloads_their_own_matches_and_no_rivals_errors(offline):
    served = offline(matches=12, contest={"freeze": "1 h"})
    ada, bo = served.client("ada"), served.client("bo")
    assert ada.get("/api/matches").data == b""
    for name in ("ada", "bo"):
        served.enter(name, bot_source(f"assert view.seat or view.bids, 'secret of {name}'"))
    board = served.settle()
    sent = ada.get("/api/matches")
    assert sent.data == ada.get("/entry/matches.jsonl").data
    assert b"secret of ada" in sent.data and b"secret of bo" not in sent.data

    def as_sent(match):
        faults = [
            f | {"detail": ""} if match.bots[f["seat"]] != "ada" else f
            for f in match.exported()["faults"]
        ]
        return json.loads(json.dumps(match.exported() | {"faults": faults}))

    own = [as_sent(match) for match in served.matches(board) if "ada" in match.bots]
    assert list(map(json.loads, sent.data.splitlines())) == own
    assert len(own) == 12 and any(f["detail"] == "" for match in own for f in match["faults"])

    served.move(time.time() + 600)
    served.enter("ada", DOUBTER)
    served.settle()
    assert ada.get("/api/matches").data == sent.data
    assert served.client().get("/api/matches").status_code == 401
    assert served.client("organiser").get("/api/matches").status_code == 403
    assert bo.get("/entry/matches.jsonl?of=1").status_code == 403


@no_hosts
def test_every_link_in_the_manual_leads_somewhere_on_the_site(offline):
    visitor = offline().client()
    pages = {path: visitor.get(path).text for path in ("/", *(f"/learn/{p}" for p in PAGES))}
    for path, page in pages.items():
        for link in re.findall(r'<a[^>]* href="([^"]+)"', page):
            target, _, anchor = urljoin(path, html.unescape(link)).partition("#")
            there = pages.get(target) or visitor.get(target, follow_redirects=True)
            assert isinstance(there, str) or there.status_code == 200, (path, link)
            assert not anchor or f'id="{anchor}"' in there, (path, link)
    assert visitor.get("/learn/architecture").status_code == 404


@no_hosts
def test_the_tutorials_changes_beat_the_starter_in_the_editor(offline):
    starter = in_the_editor(offline(divisions=BOTH).client("ada"))
    slack, steal, thrift = re.findall(
        r"(?s)```python\n(.*?)```", (ROOT / "docs/first-bot.md").read_text("utf-8")
    )
    better = re.sub(r"(?m)^ +def __init__\(self, slack.*\n", slack, starter)
    better = re.sub(r"(?m)^ +faces =.*\n", lambda line: line[0] + steal, better)
    better = re.sub(r"(?m)^ +face = .*\n", thrift, better)

    def classes(code):
        exec(code, names := {})
        return names["arena_bots"]()

    for new, old in zip(classes(better), classes(starter), strict=True):
        seats = [(seed, seat) for seed in range(200) for seat in (0, 1)]
        table = [new, old, new]
        wins = sum(play_match(new.game, table[s : s + 2], seed=n).places[s] == 1 for n, s in seats)
        assert wins > 220  # two standard errors above an even 200


@pytest.fixture
def joining(offline):
    served = offline(contest={"joining": "code"})
    code = served.records.database.setting(CODE_SETTING)
    served.join = lambda client, name: client.send("/join", code=code, name=name)
    served.names = lambda: [each.name for each in served.records.accounts.contestants()]
    return served


@no_hosts
def test_joining_twice_signs_in_even_if_the_first_answer_never_came(joining):
    ann, name = joining.client(), joining.app.config["SESSION_COOKIE_NAME"]
    before = ann.get_cookie(name).value
    joining.join(ann, "ann")
    ann.set_cookie(name, before)
    for _ in range(2):
        assert joining.join(ann, "ann").status_code == 303
        assert "/enter#" in ann.get("/entry").text
    assert joining.join(joining.client(), "ann").status_code == 409

    again = joining.join(ann, "anna")
    assert again.status_code == 409 and "Save this link first" in again.text
    assert joining.names() == ["ann"] and "New here?" not in ann.get("/enter").text

    joining.records.accounts.new_token(joining.account("ann"), replace=True)
    assert joining.join(ann, "ann").status_code == 409


@no_hosts
def test_an_upload_after_the_link_was_replaced_is_not_lost_in_silence(joining):
    ann = joining.client("ann")
    joining.records.accounts.new_token(joining.account("ann"), replace=True)
    sent = ann.send("/entry/upload", file=(io.BytesIO(b"#"), "a.py"))
    said = text_of(ann.get(sent.location))
    assert "What you sent was not saved" in said and "has been replaced" in said


@no_hosts
def test_a_name_that_only_looks_different_is_refused(joining):
    for name in ("ann", "José", "Team \u2764\ufe0f"):
        assert joining.join(joining.client(), name).status_code == 303
    marks = "\u3164\ufe0f\u034f\u115f\u2800\U000e0100"
    twins = [*(f"ann{mark}" for mark in marks), "\u0430nn", "Team \u2764", "Jos\u0435\u0301"]
    for name in (*twins, "\u3164", "steady\u3164", "\u041erganiser"):
        assert joining.join(joining.client(), name).status_code in (400, 409), ascii(name)
    assert joining.join(joining.client(), "Jose").status_code == 303


@no_hosts
def test_no_number_in_an_address_causes_a_server_error(offline):
    served = offline(matches=2)
    served.enter("ada", RANDOM)
    served.move(time.time())
    served.settle()
    for who in ("ada", "organiser"):
        client = served.client(who)
        for number in ("9" * 23, "-" + "9" * 23, "9" * 5000):
            fields = dict.fromkeys(("of", "version", "edition", "turn"), number)
            for rule in served.app.url_map.iter_rules():
                path = re.sub(r"<int:\w+>", number, rule.rule.replace("<kind>", "final"))
                if "GET" in rule.methods:
                    assert client.get(path, query_string=fields).status_code < 500, path
                elif "/contestants/" in path or "/entry/" in path:
                    reply = client.post(path, query_string=fields, data=client.csrf | fields)
                    assert reply.status_code < 500, path


@no_hosts
def test_a_seat_that_was_out_and_wins_by_forfeit_is_not_called_out(contest):
    contest.add(
        "quitter.py",
        bot_source(
            "self.seat = view.seat; return view.legal_actions[-bool(view.bids)]",
            more="def finish(self, places): assert not self.seat",
        ),
    )
    outcome = contest.configure(["random", "bots/*"], matches=8).play()
    page = contest.folder / "replay.html"
    labels = set()
    for match in (each for each in outcome.matches if each.faults):
        arena("replay", contest.results, match.id, "--html", page)
        [replay] = json.loads(
            re.search(r'id="replay-data">(.*?)</script>', page.read_text("utf-8"))[1]
        )
        rows = (replay["rows"][row] for row in replay["ending"]["rows"])
        labels |= {label for label, _, seat, _ in rows if seat == match.bots.index("random")}
    assert "wins by forfeit" in labels and "out" not in labels
