import csv
import json
import re
import shutil

import pytest

from arena.errors import ArenaError
from arena.reports import anonymous
from arena.reports.anonymous import write_anonymous_copy
from tests.reports import stores


def key_of(folder):
    with (folder / "anonymous-key.csv").open(encoding="utf-8") as key:
        return {row["bot"]: row["alias"] for row in csv.DictReader(key)}


def copy_of(folder):
    files = list((folder / "anonymous").iterdir())
    assert {p.name for p in files} == {"report.html", "report.md", "report.json", "rankings.csv"}
    return "\n".join(path.read_text("utf-8") for path in files)


def small(folder, names, **manifest):
    skills = dict.fromkeys(names, 1)
    write_anonymous_copy(
        stores.build(folder, [stores.division("perudo", names)], skills, 1, **manifest)
    )
    return key_of(folder)


def test_the_copy_has_the_same_figures_and_nothing_that_tells_who_is_who(league, tmp_path):
    folder = shutil.copytree(league, tmp_path / "results")
    named = json.loads((folder / "report.json").read_text("utf-8"))
    done = stores.arena("report", folder, "--anonymous")
    assert done.returncode == 0
    assert str(folder / "anonymous-key.csv") in done.stderr

    key, lines = key_of(folder), [s for d in named["divisions"] for s in d["ranking"]]
    assert len(set(key.values())) == 6
    private = [
        *key,
        *(line[field] for line in lines for field in ("source", "fingerprint")),
        *(match.deal for match in stores.matches_of(folder)),
        *(division["digest"] for division in named["divisions"]),
        *(named["seed_hash"], str(tmp_path), "league.yaml", "entries/", "share most"),
        *("ZeroDivision", "SyntaxError", "line 14", "Used 1.2", "Own cup"),
    ]
    shown = copy_of(folder) + done.stdout
    assert [text for text in private if text in shown] == []
    assert "Watch its first fault" in shown

    copied = json.loads((folder / "anonymous/report.json").read_text("utf-8"))
    for original, division in zip(named["divisions"], copied["divisions"], strict=True):
        assert {line["bot"]: line for line in division["ranking"]} == {
            key[line["bot"]]: line | {"bot": key[line["bot"]], "source": None, "fingerprint": None}
            for line in original["ranking"]
        }
    assert json.loads((folder / "report.json").read_text("utf-8")) == named


def test_aliases_outlast_new_bots_absences_and_a_lost_key(tmp_path):
    before = small(tmp_path, ["mia", "noah"])
    (tmp_path / "anonymous-key.csv").unlink()
    assert small(tmp_path, ["aaron", "mia"])["mia"] == before["mia"]
    assert small(tmp_path, ["aaron", "mia", "noah"]).items() > before.items()


def test_aliases_do_not_follow_from_the_names_or_the_seed(tmp_path):
    names = ["aaron", "mia", "noah", "zoe"]
    assert small(tmp_path / "one", names) != small(tmp_path / "other", names)


def test_a_public_seed_and_a_title_that_names_a_bot_are_left_out(tmp_path):
    small(tmp_path, ["mia", "noah"], secret=False, name="Noah-rematch")
    assert stores.SEED not in copy_of(tmp_path)
    assert "noah" not in copy_of(tmp_path).lower()


def test_a_division_that_names_a_bot_in_another_spelling_is_renamed(tmp_path):
    bots = {"greedy_gus": 1, "perudo_king": 1}
    divisions = [stores.division("perudo", bots, name="vs Greedy Gus", twin=1)]
    stores.build(tmp_path, [*divisions, stores.division("perudo", bots)], bots, 1)
    copy = write_anonymous_copy(tmp_path)
    assert [each.name for each in copy.summary.divisions] == ["division 1", "perudo-2p"]
    assert "greedy" not in copy_of(tmp_path).lower()


def test_no_title_that_a_person_wrote_is_kept(tmp_path):
    bots = {"Li Wei": 1, "Bo": 1}
    divisions = [stores.division("perudo", bots, name="vs Li")]
    stores.build(tmp_path, divisions, bots, 1, name="The tall one's rematch")
    summary = write_anonymous_copy(tmp_path).summary
    assert (summary.name, summary.divisions[0].name) == ("league", "division 1")
    assert not re.search("vs Li|tall one", copy_of(tmp_path))


def test_there_are_aliases_for_any_number_of_bots(tmp_path):
    aliases = anonymous._aliases(tmp_path / "record", [str(number) for number in range(2000)])
    assert len(set(aliases.values())) == 2000


def test_a_damaged_record_is_not_silently_replaced(tmp_path):
    small(tmp_path, ["mia", "noah"])
    (tmp_path / ".aliases.json").write_text("{", encoding="utf-8")
    with pytest.raises(ArenaError, match="delete it to draw new aliases"):
        write_anonymous_copy(tmp_path)
