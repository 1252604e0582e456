"""Entries that are source code, as people type and save them. Nothing here is built."""

import pytest

from arena.games.registry import find_game
from arena.kit.scaffold import find_language, starter, starter_folder
from tests.support import arena

CPP = "// arena: perudo\nint main() {}\n"
BOTH = ("perudo", "pikopiko")


@pytest.mark.parametrize(
    ("comment", "games"),
    [
        ("// arena: perudo", ("perudo",)),
        ("//Arena:Piko Piko", ("pikopiko",)),
        ("/* arena: perudo, pikopiko */", BOTH),
        ("/**\n * By Ann.\n * arena: [pikopiko perudo]\n */", BOTH),
        ("//! arena: Perudo and Piko Piko.", BOTH),
        ("#include <map> // arena: perudo", ("perudo",)),
        ("// Arena: my first bot\n// arena::run();\n// arena: perudo", ("perudo",)),
    ],
)
def test_a_comment_names_the_games(contest, comment, games):
    contest.write({"bots/ann.cpp": f"{comment}\nint main() {{}}"})
    entrant = contest.only()
    assert (entrant.name, entrant.plugin.games) == ("ann", games)
    assert entrant.plugin.build[0] == "g++" and entrant.plugin.build[-1] == "ann.cpp"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_version_is_the_same_however_the_file_was_saved(contest, encoding):
    source = f"// Zoë\n{CPP}"
    contest.write({"bots/ann.cpp": source})
    clean = contest.only()
    contest.write({"bots/ann.cpp": source.replace("\n", "\r\n").encode(encoding)})
    assert contest.only() == clean and contest.frozen(clean) == {"ann.cpp": source}


@pytest.mark.parametrize("name", ["-o.CPP", "@options.cpp"])
def test_a_file_name_is_never_an_option(contest, name):
    contest.write({f"bots/{name}": CPP})
    assert contest.only().plugin.build[-1] == f"./{name[:-4]}.cpp"


def test_the_files_beside_it_come_too(contest):
    files = {"work/mine.cpp": CPP, "work/odds.hpp": "", "work/train.py": "print(1)", "README": ""}
    contest.write({"bots/ann.zip": contest.zip(files)})
    assert contest.frozen(contest.only()).keys() == {"mine.cpp", "odds.hpp", "train.py"}


@pytest.mark.parametrize(
    ("source", "file", "main"),
    [
        ("public class Mine { public static void main(String[] a) {} }", "Mine.java", "Mine"),
        (
            "package a.b; class Helper { public class Inner {} char c = '}'; }\n"
            '/* public class Old */ final class Go { String s = "\\" class X {";\n'
            "  class Inner { void main(int n) {} } static public void main(String... a) {} }",
            "Bot-2.java",
            "a.b.Go",
        ),
        ("public record R() {} class Go { static void main (String[] a) {} }", "R.java", "Go"),
    ],
)
def test_java_is_started_by_its_main_class_whatever_the_file_is_called(contest, source, file, main):
    contest.write({"bots/Bot-2.java": f"// arena: perudo\n{source}"})
    plugin = contest.only().plugin
    assert (plugin.build[-1], plugin.command) == (file, ("java", main))


def manifest(*lines):
    return "\n".join(["games: perudo", *lines])


LONE_STARTER = starter_folder(find_game("perudo"), find_language("cpp"))["bot.cpp"]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"bad.cpp": "int main() {}"}, "`// arena: perudo`"),
        ({"bad.js": "const settings = {\n arena: perudo }"}, "`// arena: perudo`"),
        ({"bad/a.rs": "", "bad/mine.rs": "fn main() {}"}, "'mine.rs' is not a plugin until"),
        ({"bad.cpp": "// arena: perudp"}, "Did you mean 'perudo'?"),
        ({"bad.cpp": "// arena:"}, "The games are"),
        ({"bad.cpp": LONE_STARTER}, "its whole folder"),
        ({"bad.cpp": f"// arena: perudo\n{LONE_STARTER}"}, "its whole folder"),
        ({"bad.java": "// arena: perudo\nclass A {}"}, "no main method"),
        ({"bad.exe": b"MZ\0"}, "Hand in the source"),
        ({"bad": b"\xcf\xfa\xed\xfe"}, "Hand in the source"),
        ({"bad/bot.cpp": LONE_STARTER, "bad/b.cpp": ""}, "no bot.yaml. Add one"),
        ({"bad/bot.cpp": LONE_STARTER, "bad/perudo.hpp": ""}, "no bot.yaml. Add one"),
        ({"bad/bot.cpp": "", "bad/bot.yaml.txt": ""}, "called bot.yaml.txt"),
        ({"bad/Cargo.toml": "", "bad/src/main.rs": ""}, "`build: [cargo"),
        ({"bad/bot.yaml": manifest("command: ./bot", "build: gcc a.c")}, "no file 'a.c'"),
        ({"bad/Makefile": "", "bad/a.c": ""}, "`build: [make]`"),
        (
            {"bad/bot.yaml": manifest("command: java Bot"), "bad/Bot.java": ""},
            "bot.yaml:2: the Java source has no build step. Add `build: [javac",
        ),
        ({"bad/bot.yaml": manifest("command: ./bot"), "bad/bot.c": ""}, "Add `build: [gcc"),
        ({"bad/bot.yaml": manifest("command: ./bot", "build: make && strip bot")}, "[sh, -c"),
        ({"bad/bot.yaml": manifest("command: ./bot", "build: /bin/make")}, "bot.yaml:3"),
        ({"bad/bot.yaml": manifest("command: ./bot", "build: ./make.sh")}, "no file 'make.sh'"),
        ({"bad/bot.yaml": manifest("command: ../bot", "build: make")}, "cannot begin with"),
    ],
)
def test_what_is_missing_is_said(contest, files, said):
    contest.write({f"bots/{name}": content for name, content in files.items()})
    assert said in contest.reason()


def test_a_build_is_written_as_in_a_shell(contest):
    files = {"bot.yaml": manifest("build: javac *.java lib\\C.java", "command: java B")}
    files |= dict.fromkeys(["B.java", "A.java", "lib/C.java"], "")
    contest.write({f"bots/ann/{name}": text for name, text in files.items()})
    before = contest.only()
    assert before.plugin.build == ("javac", "A.java", "B.java", "lib/C.java")
    contest.write({"bots/ann/B.class": "", "bots/ann/B$1.class": ""})  # built at home
    contest.write({"bots/ann/out/CMakeCache.txt": "", "bots/ann/out/Makefile": ""})
    assert contest.only() == before


@pytest.mark.parametrize("edited", [None, "cpp/perudo-starter/bot.cpp", "bots/my_perudo_bot.py"])
def test_of_a_whole_kit_the_edited_starter_plays(contest, edited):
    game = find_game("perudo")
    kit = {"bots/my_perudo_bot.py": starter(game, "my_bot")}
    for language in ("cpp", "rust"):
        files = starter_folder(game, find_language(language))
        kit |= {f"{language}/perudo-starter/{name}": text for name, text in files.items()}
    if edited:
        kit[edited] += "\n"
    contest.write({"bots/ann.zip": contest.zip(kit)})
    assert contest.only().plugin.build[:1] == (("g++",) if "cpp" in str(edited) else ())


def test_a_python_file_never_wins_over_a_program_in_silence(contest):
    files = {"example.py": starter(find_game("pikopiko"), "example"), "mine/bot.cpp": CPP}
    contest.write({"bots/ann.zip": contest.zip(files)})
    assert contest.only().plugin.kind == "program"
    contest.write({"bots/ann.zip": contest.zip(files | {"example.py": files["example.py"] + "#"})})
    assert contest.only().plugin.kind == "file"
    assert "'mine/bot.cpp' plays perudo" in contest.gather().notes[0]
    rival = starter(find_game("perudo"), "example") + "#"
    contest.write({"bots/ann.zip": contest.zip(files | {"example.py": rival})})
    assert "Took 'example.py', not 'mine/bot.cpp'" in contest.gather().notes[0]


PYTHON_STARTER = starter(find_game("perudo"), "bot")
CPP_STARTER = starter_folder(find_game("perudo"), find_language("cpp"))


@pytest.mark.parametrize(
    ("files", "note"),
    [
        ({"bot.py": PYTHON_STARTER, "mine.c": "int main() {}"}, "'mine.c' is not a plugin until"),
        ({"bot.py": PYTHON_STARTER, "bot.cpp": LONE_STARTER + "\n", "a.hpp": ""}, "no bot.yaml"),
        (CPP_STARTER | {"bot.py": PYTHON_STARTER + "\n"}, "Delete it to enter 'bot.py'"),
        (CPP_STARTER | {"bot.py": PYTHON_STARTER, "bot.cpp": LONE_STARTER + "\n"}, None),
        ({"bot.py": PYTHON_STARTER + "\n", "helper.c": ""}, None),
        (CPP_STARTER, None),
    ],
)
def test_an_unchanged_starter_never_wins_over_other_code_in_silence(contest, files, note):
    contest.write({"bots/ann.zip": contest.zip(files)})
    notes = " ".join(contest.gather().notes)
    assert (note in notes and "unchanged starter" in notes) if note else not notes


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_requirements_that_are_not_installed_are_named_in_private(contest, encoding):
    lines = [
        "# what I use",
        "--index-url https://example.org/simple",
        "NumPy>=1.20  # installed",
        "markdown_it.py \\",
        "  --hash=sha256:00",
        "scipy==0.1",
        "no-such-library[all]",
        "pywin32; python_version < '3'",
        "-e ../mine",
    ]
    requirements = "\r\n".join(lines).encode(encoding)
    contest.write({"bots/ann/mine.py": "code", "bots/ann/requirements.txt": requirements})
    field = contest.gather()
    said = field.remarks["ann"]
    assert "here: 'scipy==0.1' (version 1." in said and field.notes == ()
    assert " is), 'no-such-library[all]' and '-e ../mine'. " in said
    contest.write({"bots/ann/requirements.txt": "numpy\n"})
    assert contest.gather().remarks == {}


def test_a_class_hands_in_source_files(contest):
    java = "// arena: perudo\npublic class Bot { public static void main(String[] a) {} }"
    download = {
        "leeann_11_901_Bot.java": "// arena: perudo\nan earlier try",
        "leeann_11_902_Bot-1.java": java,
        "chenbo_12_903_mine.cpp": CPP,
        "diazcy_13_904_bot.py": "def arena_bots(): pass",
        "diazcy_13_905_requirements.txt": "no-such-library",
    }
    contest.write({"submissions.zip": contest.zip(download)})
    done = arena("import", "submissions.zip")
    assert "no-such-library" in done.stdout + done.stderr
    built = {each.plugin.build[-1:] for each in contest.gather().entrants}
    assert built == {("Bot.java",), ("mine.cpp",), ()}
