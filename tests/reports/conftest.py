import pytest

from arena.plugins.entrant import Exclusion
from arena.reports import write_reports
from tests.reports import fields, stores
from tests.reports.browsers import browser, installed_firefox, tab, visit

__all__ = ["browser", "installed_firefox", "tab", "visit"]


@pytest.fixture(scope="session")
def league(tmp_path_factory):
    """A reported league of both games and two table sizes, with faults and an exclusion."""
    skills = {"Ada_1": 1, "brahe": 0.9, "curie": 0.7, "dirac": 0.5, "euler": 0}
    divisions = [
        stores.division("pikopiko", skills),
        stores.division("perudo", skills),
        stores.division("perudo", skills, 4),
    ]
    faults = {
        "curie": (0.15, stores.fault(traceback='File "curie.py", line 14, in act')),
        "dirac": (0.15, stores.fault("timeout", "Used 1.2 s on one move.")),
    }
    folder = stores.build(
        tmp_path_factory.mktemp("league"),
        divisions,
        skills,
        deals=6,
        faults=faults,
        excluded=(Exclusion("fermi", None, "SyntaxError in fermi.py, line 3"),),
        notes=("brahe and curie share most of their code.",),
    )
    write_reports(folder)
    return folder


@pytest.fixture(scope="session")
def crowded(tmp_path_factory):
    return fields.crowded(tmp_path_factory.mktemp("crowded"))


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    """Every text that a stranger or an organiser can write holds markup and escapes."""
    skills = dict.fromkeys(stores.HOSTILE_NAMES, 0.8)
    nasty = stores.HOSTILE_TEXT
    folder = stores.build(
        tmp_path_factory.mktemp("hostile") / "it's $(here); x",
        [stores.division("perudo", skills, name=f"division {nasty}")],
        skills,
        deals=2,
        faults=dict.fromkeys(stores.HOSTILE_NAMES[:2], (0.5, stores.fault("error", nasty, nasty))),
        name=nasty,
        config_text=nasty,
        excluded=(Exclusion(f"out {nasty}", None, nasty),),
        notes=(nasty,),
    )
    write_reports(folder)
    return folder
