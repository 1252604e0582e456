"""Shared files hold no contestant's code, error text or id. The organiser still gets them."""

import json

import pytest

from arena.match import Limits
from arena.match.limits import out_of_time
from arena.plugins.entrant import Entrant, Exclusion, Plugin
from arena.plugins.loader import LoadError, load_bots
from arena.reports import write_reports
from arena.reports.reasons import WITHHELD, public_reason
from arena.reports.terminal import print_summary
from arena.store.students import STUDENTS_NAME
from tests.reports import stores
from tests.support import Outcome, bot_source

SHARED = ("report.html", "report.md", "report.json", "rankings.csv")
STRUCK = "It had more than 25 strikes (timeouts, memory faults and crashes). The last: "
HOOK = "\n@hookimpl\ndef arena_bots(): return "
PLAYS = "def act(self, view): pass"


def test_no_shared_file_holds_a_secret_and_the_terminal_has_them(tmp_path, capsys):
    sources = {"ann": "in/2026/20481234.py", "bob": "in/2026/bob@uni.example/bot.py"}
    sources["cy"] = "in/2026/ab007_cy.py"
    skills = dict.fromkeys(sources, 1)
    stores.build(
        tmp_path,
        [stores.division("perudo", skills)],
        skills,
        faults={"ann": (0.5, stores.fault("error", "KeyError: SECRET", "SECRET()"))},
        entrants=tuple(Entrant.of(b, Plugin("file", b, b), {}, at) for b, at in sources.items()),
        excluded=tuple(
            Exclusion(f"out{n}", None, f"SyntaxError in SECRET.py, line 3: SECRET{n}")
            for n in range(8)
        ),
        notes=("The folder 'Ann_77771_file' holds several bots.",),
        config_text="\n".join(f"- use: {source}" for source in sources.values()),
    )
    roster = [{"id": "AB007", "name": "Cy", "bot": "cy"}]
    (tmp_path / STUDENTS_NAME).write_text(json.dumps(roster))
    print_summary(write_reports(tmp_path))

    shared = "".join((tmp_path / name).read_text("utf-8") for name in SHARED)
    secrets = ("SECRET", "KeyError", "20481234", "uni.example", "ab007", "77771")
    assert [secret for secret in secrets if secret in shared] == []
    report = json.loads((tmp_path / "report.json").read_text("utf-8"))
    assert all("SyntaxError" in each["reason"] for each in report["excluded"])
    assert "in/2026/….py" in [line["source"] for line in report["divisions"][0]["ranking"]]
    printed = capsys.readouterr().out
    assert all(text in printed for text in ("KeyError: SECRET", "SECRET0", "SECRET7"))


@pytest.mark.parametrize(
    ("code", "kept"),
    [
        ("SECRET(:", "SyntaxError"),
        ("import SECRET", "ModuleNotFoundError"),
        ("import nonesuch as SECRET", "No module named 'nonesuch'"),
        ("raise ValueError('It has SECRET')", "ValueError"),
        ("class SECRET(Exception): pass\nraise SECRET", "raised an exception"),
        ("SECRET = 1", "It has no arena_bots() hook. At the end of the file, add `@hookimpl`"),
        ("def arena_bots(): SECRET", "Put `@hookimpl` on the line above"),
        ("@hookimpl\ndef SECRET(): pass", "is not a hook"),
        (f"{HOOK}'SECRET'", "Return a list of classes"),
        (f"class SECRET: pass{HOOK}[SECRET]", "does not extend arena.Bot"),
        (f"class SECRET: pass{HOOK}[SECRET()]", "with no () after"),
        (f"class SECRET(Bot): pass{HOOK}[SECRET]", "cannot move"),
        (f"class SECRET(Bot):\n {PLAYS}{HOOK}[SECRET]", "names no game"),
        (f"class SECRET(Bot):\n game = 'SECRET'\n {PLAYS}{HOOK}[SECRET]", "unknown game"),
        (f"class A(Bot):\n game = '*'\n {PLAYS}\nclass SECRET(A): pass{HOOK}[A, SECRET]", "both"),
    ],
)
def test_the_loaders_reasons_keep_their_kind_and_lose_the_code(tmp_path, code, kept):
    (tmp_path / "SECRET.py").write_text(f"from arena import Bot, hookimpl\n{code}\n")
    with pytest.raises(LoadError) as refusal:
        load_bots(Plugin("file", "SECRET.py", ""), tmp_path)
    for public in (refusal.value.public, public_reason(str(refusal.value), "ann")):
        assert kept in public and "SECRET" not in public


@pytest.mark.no_hosts
def test_a_reason_has_a_kind_and_a_public_part_that_no_pattern_decides(contest, monkeypatch):
    monkeypatch.setattr("arena.reports.sharing.public_reason", None)
    contest.add("files.zip", "SECRET")
    contest.add("manifest/bot.yaml", "SECRET: 1")
    contest.add("house.py", "from arena.house.expert import *  # SECRET")
    contest.add("loading.py", "raise KeyError('It has SECRET')")
    contest.add("qualifier.py", bot_source("raise ValueError('SECRET')"))
    contest.add("strikes.py", bot_source("if self.rng.random() < 0.02: os._exit(3)"))
    contest.configure(matches=100, house_code="forbidden", limits={"strikes": 0}).run()
    excluded = Outcome(contest.results).manifest.excluded
    assert {out.bot: out.kind for out in excluded} == {
        "files": "files", "manifest": "files", "house": "house code", "loading": "loading",
        "qualifier": "qualifier", "strikes": "strikes",
    }  # fmt: skip
    assert sum("SECRET" in out.reason for out in excluded) == 3
    public = {out.bot: out.public for out in excluded}
    assert "raised KeyError." in public["loading"] and "raised ValueError." in public["qualifier"]
    assert [out["reason"] for out in contest.report()["excluded"]] == [o.public for o in excluded]
    assert not any("SECRET" in (contest.results / name).read_text("utf-8") for name in SHARED)


@pytest.mark.parametrize(
    "reason",
    [
        STRUCK + out_of_time(Limits(), in_one_move=False),
        "It needed more than 10 s to start. Do less work at import.",
        "Its process crashed with SIGSEGV.",
        "It is empty. Put a bot.py in it.",
        "The zip has a password. Zip the bot's folder again without one.",
        "'ann.rar' is an archive that Arena does not open. Send a .zip.",
    ],
)
def test_arenas_own_words_stay_whole(reason):
    assert public_reason(reason, "ann") == reason


@pytest.mark.parametrize(
    ("reason", "public"),
    [
        (
            "This league has `house_code: forbidden`, and it uses the house expert in SECRET.py, "
            "line 3. Choose moves.",
            WITHHELD,
        ),
        ("Some new SECRET wording.", WITHHELD),
        ("open: SECRET", WITHHELD),
        (f"{STRUCK}SECRET", f"{STRUCK}The organiser has the details."),
        (f"{STRUCK}It used 9 s. It was in SECRET.py, line 4.", f"{STRUCK}It used 9 s."),
        ("'s12.pdf' is not a plugin.", "'….pdf' is not a plugin."),
        ("It has both 'O'Neil 12.py' and 'bot.py'.", "It has both '….py' and 'bot.py'."),
        ("It returned 'SECRET', which is not a move.", "It returned …, which is not a move."),
    ],
)
def test_what_may_be_the_entrys_is_left_out(reason, public):
    assert public_reason(reason, "ann") == public


def test_wrong_parameters_are_told_of_in_a_whole_sentence_that_names_none():
    public = public_reason("Wrong parameters for SECRET: got 'SECRET'.", "ann")
    assert public.startswith("It does not take the `params`") and "SECRET" not in public
