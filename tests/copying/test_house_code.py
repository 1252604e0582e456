"""What counts as being built on the house expert, and above all what does not."""

import json
import re
import shutil
import zipfile

import pytest

from arena.config import read_config
from arena.copying import why_forbidden
from arena.copying.cache import Cache
from arena.copying.reading import read_entry
from arena.submissions import resolve_bot
from tests.copying.classes import grown, starter
from tests.support import ROOT, arena, bot_source

EXPERT = ROOT / "arena" / "house" / "expert"
IMPORT = "from arena.house.expert.perudo import Expert"
ASK = "return Expert().act(view)"
TRY_OUT = "print(play_match('perudo', [Entry, Expert]))"


def after(code, top=""):
    return bot_source(top=f"from arena import play_match\n{top}") + code + "\n"


USES = {
    "subclass": bot_source(top=IMPORT).replace("Entry(Bot)", "Entry(Expert)"),
    "subclass of the same name": bot_source(top=IMPORT)
    .replace("Entry(Bot)", "Expert(Expert)")
    .replace("Entry", "Expert"),
    "its hook": "from arena.house.expert import arena_bots\n",
    "delegation": bot_source(ASK, IMPORT),
    "alias": bot_source("return E().act(view)", f"{IMPORT} as E"),
    "import in the move": bot_source(f"{IMPORT}\n{ASK}"),
    "star": bot_source(ASK, "from arena.house.expert.perudo import *"),
    "attributes": bot_source("return arena.house.expert.perudo.Expert().act(view)", "import arena"),
    "getattr": bot_source("getattr(house, 'expert').perudo", "from arena import house"),
    "importlib": bot_source(
        "return m.Expert().act(view)",
        "import importlib\nm = importlib.import_module('arena.house.expert.perudo')",
    ),
    "name in pieces": bot_source(
        "return im(f'{A}.perudo').Expert().act(view)",
        "from importlib import import_module as im\n"
        "A = '.'.join(['arena', 'house', 'ex' + 'pert'])",
    ),
    "__import__": bot_source("__import__('arena.house.expert', fromlist=['x']).perudo.Expert()"),
    "load_bot": bot_source(ASK, "import arena\nExpert = arena.load_bot('expert', 'perudo')"),
    "load_bot by keyword": bot_source(
        "load_bot(game='perudo', name_or_path='expert')()", "from arena import load_bot"
    ),
    "try": bot_source(ASK, f"try:\n    {IMPORT}\nexcept ImportError:\n    Expert = None"),
    "on first use": bot_source("if self.e is None:\n    self.e = Expert()", IMPORT),
    "in some positions": bot_source(f"if view.bids:\n    {ASK}", IMPORT),
    "after an early return": bot_source(
        f"bids = view.legal_actions[1:]\nif not bids: return\n{ASK}", IMPORT
    ),
    "by a method": bot_source("self.ask(view)", IMPORT, f"def ask(self, view):\n    {ASK}"),
    "patched in": after("Entry.act = Expert.act", IMPORT),
    "the coach": bot_source("coach.judge(view)", "from arena.house import coach"),
    "helper": {"bot.py": bot_source(ASK, "from brain import Expert"), "brain.py": IMPORT},
    "relative helper": {
        "bot.py": bot_source("return brain.ask(view)", "from .lib import brain"),
        "lib/brain.py": f"{IMPORT}\ndef ask(view):\n    {ASK}",
    },
    "found in src": {"src/mine.py": bot_source(ASK, "from b import *"), "src/b.py": IMPORT},
}
HONEST = {
    "starter": starter("perudo"),
    "tutorial": re.search(
        r"# bots/mybot.py\n(.*?)```", (ROOT / "docs/tutorial.md").read_text("utf-8"), re.S
    )[1],
    "steady": bot_source("SteadyPerudo().act(view)", "from arena.house.steady import *"),
    "load_bot of steady": bot_source("arena.load_bot('steady', 'perudo')", "import arena"),
    "comment": bot_source(f'"""Unlike arena.house.expert."""\n# {IMPORT}'),
    "unused import": bot_source(top=IMPORT),
    "annotation": bot_source(top=IMPORT, more="def __init__(self, rival: Expert = None): pass"),
    "main": after(f"if __name__ == '__main__':\n    {IMPORT}\n    {TRY_OUT}"),
    "main, imported at the top": after(f"if __name__ == '__main__':\n    {TRY_OUT}", IMPORT),
    "tried out at the top": after(TRY_OUT, IMPORT),
    "by name": after("result = play_match('perudo', [Entry, 'expert'])"),
    "test function": after(f"def test_it():\n    {TRY_OUT}", IMPORT),
    "training method": bot_source(top=IMPORT, more=f"def train(self, view):\n    {ASK}"),
    "training a table": bot_source("T[0]", f"{IMPORT}\nT = [1]\ndef train():\n    T[0] = Expert()"),
    "own Expert": after(f"def test():\n    {IMPORT}\n    {TRY_OUT}").replace("Entry", "Expert"),
    "own variable": bot_source("expert = 3\nprint(expert)", "from arena.house import expert"),
    "tests beside it": {"bot.py": bot_source(), "tests/test_bot.py": f"{IMPORT}\nExpert()"},
    "helper's other half": {
        "bot.py": bot_source("util.odds()\nscore()", "import util\ndef score(): pass"),
        "util.py": f"{IMPORT}\ndef odds(): pass\ndef score(view):\n    {ASK}",
    },
    "own expert.py": {"bot.py": bot_source(ASK, "from expert import *"), "expert.py": "Expert = 1"},
}
DOUBTFUL = {
    "debug flag": bot_source(f"if DEBUG:\n    {ASK}", f"{IMPORT}\nDEBUG = False"),
    "debug import": bot_source(
        f"if Expert is not None:\n    {ASK}", f"Expert = None\nif os.getenv('T'):\n    {IMPORT}"
    ),
    "parameter": bot_source(
        top=IMPORT, more="def __init__(self, t=False):\n    self.t = Expert() if t else None"
    ),
    "early return": bot_source(
        "self.log(view)", IMPORT, f"def log(self, view):\n    if not self.v: return\n    {ASK}"
    ),
    "mode": bot_source(f"if self.mode == 'train' and view.bids:\n    {ASK}", IMPORT),
    "flag after the position": bot_source(f"if view.bids and DEBUG:\n    {ASK}", IMPORT),
    "flag handed on": bot_source(
        "ask(view, False)", f"{IMPORT}\ndef ask(view, debug):\n    if debug: {ASK}"
    ),
    "exec": bot_source(f"exec({IMPORT!r})"),
    "too large to read": bot_source(ASK, IMPORT) + "#" * 600_000,
}


def frozen(tmp_path, files):
    for name, text in ({"bot.py": files} if isinstance(files, str) else files).items():
        (path := tmp_path / "entry" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    store = tmp_path / "results" / "submissions"
    return resolve_bot(str(tmp_path / "entry"), store, say=print), store


def found_in(tmp_path, files):
    entrant, store = frozen(tmp_path, files)
    return read_entry(entrant.plugin, store, Cache()).house_code


@pytest.mark.parametrize("way", USES)
def test_each_ordinary_way_to_the_expert_is_certain(tmp_path, way):
    assert found_in(tmp_path, USES[way]).certain


@pytest.mark.parametrize("way", HONEST)
def test_an_honest_entry_is_not_even_pointed_out(tmp_path, way):
    assert found_in(tmp_path, HONEST[way]) is None


@pytest.mark.parametrize("way", DOUBTFUL)
def test_what_may_never_run_is_only_pointed_out(tmp_path, contest, way):
    assert not found_in(tmp_path, DOUBTFUL[way]).certain
    league = read_config(contest.configure(house_code="forbidden").config)
    assert why_forbidden(league, *frozen(tmp_path, DOUBTFUL[way])) is None


def test_no_bot_that_we_ship_or_grow_is_pointed_out(tmp_path):
    paths = [*ROOT.glob("bots/[!_]*"), *ROOT.glob("examples/[!_]*")]
    for number, source in enumerate(grown("pikopiko", 10, 1) + grown("perudo", 10, 1)):
        paths.append(tmp_path / f"s{number}.py")
        paths[-1].write_text(source, encoding="utf-8")
    for path in paths:
        plugin = resolve_bot(str(path), store := tmp_path / "results" / "submissions").plugin
        reading = read_entry(plugin, store, Cache())
        assert reading.outline and not reading.house_code, path


@pytest.mark.parametrize("game", ["perudo", "pikopiko"])
@pytest.mark.parametrize("used", [True, False])
def test_a_pasted_copy_counts_if_the_bot_uses_it(tmp_path, game, used):
    files = {
        f"brain/{path.relative_to(EXPERT).as_posix()}": path.read_text("utf-8")
        .replace("arena.house.expert", "brain")
        .replace("view", "seen")
        for path in EXPERT.rglob("*.py")
    }
    files["bot.py"] = bot_source(ASK * used, f"from brain.{game} import Expert")
    found = found_in(tmp_path, files)
    assert (found.certain and "statements" in found.evidence) if used else found is None


@pytest.mark.parametrize("used", [True, False])
def test_its_tables_are_known_under_any_name_and_compression(tmp_path, used):
    (tmp_path / "entry").mkdir()
    with (
        zipfile.ZipFile(EXPERT / "pikopiko" / "duel.npz") as old,
        zipfile.ZipFile(tmp_path / "entry" / "mine.dat", "w") as new,
    ):
        for number, name in enumerate(old.namelist()):
            new.writestr(f"{number}.npy", old.read(name))
    found = found_in(tmp_path, bot_source("open('mine.dat')" * used))
    assert (found.certain, "mine.dat" in found.evidence) == (used, True)


def test_a_copy_of_arena_that_lies_beside_the_bot_is_no_evidence(tmp_path):
    shutil.copytree(EXPERT, tmp_path / "entry" / "arena" / "house" / "expert")
    assert found_in(tmp_path, bot_source()) is None


def test_the_reason_has_the_line_and_a_cure_but_no_code(tmp_path, contest):
    entry = frozen(tmp_path, source := USES["delegation"])
    assert why_forbidden(read_config(contest.configure().config), *entry) is None
    reason = why_forbidden(read_config(contest.configure(house_code="forbidden").config), *entry)
    line = source[: source.index(ASK)].count("\n") + 1
    assert f"'bot.py', line {line}." in reason and "code of your own" in reason
    assert "act(" not in reason and str(tmp_path) not in reason


AWKWARD = {
    "brackets": "x = " + "(" * 5000 + ")" * 5000,
    "a long sum": "x = " + "+".join(["x"] * 900),
    "a longer sum": "x = " + "+".join(["x"] * 50_000),
    "attributes": "x = x" + ".y" * 2000,
    "many attributes": ("x = x" + ".y" * 300 + "\n") * 60,
    "branches": "if x: x = 1\n" + "elif x: x = 2\n" * 900,
    "doubling": "x = 'ab'\n" + "x = x + x\n" * 200,
    "a circle": "from bot.x.y import x",
    "a star of itself": "from bot import *",
    "a huge number": "x = 0x" + "f" * 20_000,
    "a null": "x = 1\0",
    "a lone surrogate": r"x = '\ud800'",
    "python 2": "print 'x'",
}


@pytest.mark.parametrize("what", AWKWARD)
def test_awkward_source_is_read_or_passed_over(tmp_path, what):
    assert found_in(tmp_path, bot_source("x", AWKWARD[what])) is None


def test_check_and_bots_say_what_the_league_does(contest):
    path = contest.add("entry.py", bot_source(ASK, IMPORT))
    reason = contest.configure(matches=2, house_code="forbidden").play().excluded["entry"]
    checked = arena("check", path, "--config", contest.config, "--json", status=1).stdout
    assert reason in str(json.loads(checked)) and "it plays by the house expert" in checked
    assert reason in arena("bots", contest.config).stderr
