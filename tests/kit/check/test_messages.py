"""A message names what went wrong and its cure, and a check says what a league does."""

import pytest
from typer.testing import CliRunner

from arena.cli import make_app
from arena.config import read_config
from arena.games import perudo, pikopiko
from arena.games.registry import find_game
from arena.kit.check.verdict import check
from arena.plugins.moves import MoveCodes, NotAMove
from tests.support import bot_source, needs_sandbox


def assert_both_say(contest, report, words):
    assert words in contest.play().excluded["entry"]
    assert report.outcome == "excluded" and words in report.as_text()


@needs_sandbox
@pytest.mark.parametrize(
    ("act", "words"),
    [
        ("os.nice(1)", "the system call behind `os.nice(1)`"),
        ("try: os.nice(1)\nexcept OSError as e: raise KeyError from e", "behind `try: os.nice(1)`"),
        ("open('notes.txt', 'w')", "cannot use notes.txt so: read from its own folder, and write"),
        ("import socket; socket.socket()", "cannot use the network"),
        ("import subprocess; subprocess.run([sys.executable, '-V'])", "cannot start a process"),
    ],
    ids=["a call", "wrapped", "a file", "a socket", "a process"],
)
def test_a_refusal_is_named_and_the_sandbox_is_not_said_to_be_kept(contest, checked, act, words):
    report = checked(bot_source(act))
    assert (report.steps[1].status, report.steps[4].status) == ("failed", "warning")
    assert_both_say(contest, report, words)


@needs_sandbox
def test_a_limit_of_the_kernels_is_named_with_its_cure(contest, checked):
    report = checked(bot_source(top="FILES = [open(__file__) for _ in range(300)]"))
    assert_both_say(contest, report, "may have 256 files open")


def test_temporary_files_asyncio_and_pools_of_threads_are_no_warning(checked):
    top = """
        import asyncio, multiprocessing.pool, pathlib, tempfile
        asyncio.run(asyncio.sleep(0))
        with multiprocessing.pool.ThreadPool(2) as pool: pool.map(abs, [1, 2])
        tempfile.TemporaryFile().close()
        with tempfile.TemporaryDirectory() as folder:
            (inner := pathlib.Path(folder, "inner")).mkdir()
            (inner / "a").write_text("a")
            (inner / "a").rename(inner / "b").read_text()
    """
    report = checked(bot_source(top=top))
    assert [step.status for step in report.steps] == ["passed"] * 5, report.as_text()


LIBRARY = """
def look(path):
    try: open(path).close()
    except OSError: pass
look({elsewhere!r})
"""


def test_a_library_s_own_probing_is_no_warning_but_a_file_that_it_is_given_is(checked, tmp_path):
    """The library is compiled under a name outside the bot's folder, and imported as any is."""
    elsewhere = str(tmp_path / "notes.txt")
    top = f"""
        import importlib.abc, importlib.util
        class Loader(importlib.abc.InspectLoader):
            def get_source(self, name): return {LIBRARY.format(elsewhere=elsewhere)!r}
        spec = importlib.util.spec_from_loader("library", Loader())
        spec.loader.exec_module(library := importlib.util.module_from_spec(spec))
    """
    assert checked(bot_source("library.look('/proc/self/maps')", top)).steps[4].status == "passed"
    [problem] = checked(bot_source(f"library.look({elsewhere!r})", top)).steps[4].problems
    assert problem.message.endswith(f"refuses: {elsewhere}.")


def test_a_slow_first_move_is_told_to_warm_up(contest, checked):
    act = "while not WARM and time.process_time() < 9: pass\nWARM.append(1)"
    report = checked(bot_source(act, "WARM = []"), limits={"move_seconds": 0.03})
    assert "Do less" not in report.as_text()
    assert_both_say(contest, report, "warm that up at import, which may take 10 s")


@pytest.mark.parametrize("file", ["bot.py", "words.py", "words.txt"])
def test_a_file_in_latin_1_is_to_be_saved_as_utf_8(contest, file):
    source = bot_source(top="import words; NAME = 'Zoë' + open('words.txt').read()")
    texts = {"bot.py": source, "words.py": "NAME = 'Zoë'", "words.txt": "Zoë"}
    for name, text in texts.items():
        contest.add(f"entry/{name}", text)
    (contest.bots / "entry" / file).write_text(texts[file], encoding="latin-1")
    report = check(str(contest.bots / "entry"), read_config(contest.configure().config), 600, print)
    assert_both_say(contest, report, "as UTF-8: it is in another encoding")


def test_a_bid_that_is_too_high_is_told_the_range_and_only_the_moves_there_are(contest, checked):
    report = checked(bot_source("return perudo.Bid(99, 3)"))
    assert "whole" not in report.as_text() and "Calza" not in report.as_text()
    assert_both_say(contest, report, "not a move in Perudo: quantity must be from 1 to 10.")


@pytest.mark.parametrize(
    ("game", "move", "words"),
    [
        ("perudo", perudo.Bid(2, 7), "face must be from 1 to 6"),
        ("perudo", perudo.Bid("2", 3), "quantity takes whole numbers"),
        ("perudo", perudo.Bid(float("nan"), [3]), "quantity takes whole numbers"),
        ("pikopiko", pikopiko.Keep(0), "face must be from 1 to 6"),
        ("perudo", {"type": "bid", "quantity": 99, "face": 3}, "quantity must be from 1 to"),
        ("perudo", {"type": "bid"}, '{"type": "bid", "quantity": …, "face": …}'),
    ],
)
def test_the_wrong_part_of_a_move_is_named(game, move, words):
    codes = MoveCodes(find_game(game))
    with pytest.raises(NotAMove) as error:
        (codes.code_of_json if isinstance(move, dict) else codes.code)(move)
    assert words in str(error.value)


def test_no_help_shows_a_type_beside_a_switch():
    app = make_app()
    for command in ([], *([each.name] for each in app.registered_commands)):
        shown = CliRunner().invoke(app, [*command, "--help"]).output
        assert "Show this message" in shown and "bool" not in shown.lower()
