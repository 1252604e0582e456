"""Installed bots are listed and frozen without being imported."""

import importlib.util
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from arena.errors import UsageError
from arena.submissions import available

TRAP = "raise SystemExit('imported')"


@pytest.fixture
def install(contest, monkeypatch):
    def install(distribution, entry_point, files):
        info = f"site/{distribution}-1.2.dist-info"
        metadata = {
            f"{info}/METADATA": f"Name: {distribution}\nVersion: 1.2\n",
            f"{info}/entry_points.txt": f"[arena.bots]\n{entry_point}\n",
        }
        contest.write(metadata | {f"site/{name}": text for name, text in files.items()})
        monkeypatch.syspath_prepend(Path("site").resolve())

    return install


@pytest.mark.parametrize(
    ("target", "files"),
    [
        ("clever.play:plugin", {"clever/__init__.py": TRAP, "clever/play.py": TRAP}),
        ("clever.play", {"clever/play.py": TRAP, "clever/weights.txt": "1"}),
        ("clever", {"clever.py": TRAP}),
    ],
)
def test_the_top_level_package_is_frozen(contest, install, target, files):
    install("kit", f"smart = {target}", files | {"unrelated.py": ""})
    (entrant,) = contest.gather("smart").entrants
    assert (entrant.name, entrant.source) == ("smart", "kit 1.2")
    assert (entrant.plugin.kind, entrant.plugin.target) == ("package", target)
    assert contest.frozen(entrant) == files
    assert "clever" not in sys.modules


def test_an_editable_install_that_uses_an_import_hook(contest, install, monkeypatch):
    install("kit", "smart = clever", {})
    contest.write({"project/src/__init__.py": TRAP, "project/secret.txt": ""})
    spec = importlib.util.spec_from_file_location("clever", Path("project/src/__init__.py"))
    hook = SimpleNamespace(find_spec=lambda name, *_: spec if name == "clever" else None)
    monkeypatch.setattr(sys, "meta_path", [*sys.meta_path, hook])
    assert contest.frozen(contest.gather("smart").entrants[0]) == {"clever/__init__.py": TRAP}


@pytest.mark.parametrize("target", ["absent", "../x", "arena.house.steady"])
def test_a_broken_entry_point_is_an_exclusion(contest, install, target):
    install("kit", f"smart = {target}", {})
    (exclusion,) = contest.gather("smart", "steady").excluded
    assert exclusion.bot == "smart"
    assert "entry point" in exclusion.reason


def test_entry_points_that_repeat_a_name(contest, install):
    install("one", "smart = first\nsteady = first", {"first.py": "1"})
    install("two", "smart = second", {"second.py": "2"})
    with pytest.raises(UsageError, match="Write one/smart or two/smart"):
        contest.gather("smart")
    expected = {"smart": "one 1.2", "two/smart": "two 1.2", "steady": "house"}
    assert contest.sources("two/smart", "one/smart", "steady") == expected
    found = {entrant.name: entrant.source for entrant in available(contest.store).entrants}
    assert found.items() >= (expected | {"one/steady": "one 1.2"}).items()
