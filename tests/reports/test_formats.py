"""Every format gives the same numbers, and keeps other people's text as text."""

import csv
import html
import json
import re
import shlex

import pytest
from markdown_it import MarkdownIt

from arena.errors import ArenaError
from arena.reports import write_reports
from arena.reports.replay import print_replay
from arena.reports.terminal import print_summary
from arena.text import printable
from tests.reports import stores

OBEYED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")


def read(folder, name):
    return (folder / name).read_text(encoding="utf-8")


def from_markdown(folder):
    return MarkdownIt("commonmark").enable("table").render(read(folder, "report.md"))


def rankings(page):
    """The text of each cell of each division's table in some HTML, less the plot."""
    page = re.sub(r'<td class="plot".*?</td>', "", page, flags=re.S)
    return [
        [
            [
                html.unescape(re.sub("<.*?>", "", cell))
                for cell in re.findall("<t[dh].*?</t[dh]>", row)
            ]
            for row in table.split("<tr")[2:]
        ]
        for table in re.findall("<table.*?</table>", page, re.S)
        if "Could be" in table
    ]


def test_html_markdown_csv_json_and_the_terminal_agree(league, capsys):
    divisions = json.loads(read(league, "report.json"))["divisions"]
    expected = [
        [
            [
                str(line["rank"]),
                line["bot"],
                f"{line['elo']:.0f}",
                f"at most {line['high']:.0f}"
                if line["low"] is None
                else f"{line['low']:.0f} to {line['high']:.0f}",
                "–".join(map(str, sorted({line["rank_low"], line["rank_high"]}))),
                str(line["matches"]),
                f"{100 * line['wins'] / line['matches']:.1f}%",
                str(sum(line["faults"].values())),
            ]
            for line in division["ranking"]
        ]
        for division in divisions
    ]
    assert [len(table) for table in expected] == [5, 5, 5]
    assert rankings(read(league, "report.html")) == expected
    assert rankings(from_markdown(league)) == expected

    print_summary(stores.summary_of(league))
    printed = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert all(" ".join(row).split() in printed for table in expected for row in table)

    header, *rows = csv.reader(read(league, "rankings.csv").splitlines())
    assert (
        ",".join(header) == "division,rank,bot,elo,low,high,rank_low,rank_high,matches,wins,faults"
    )
    lines = [
        line | {"division": division["name"], "faults": sum(line["faults"].values())}
        for division in divisions
        for line in division["ranking"]
    ]
    assert rows == [["" if s[key] is None else str(s[key]) for key in header] for s in lines]


def test_the_overall_scores_agree(league):
    for line in json.loads(read(league, "report.json"))["overall"][:5]:
        score, low, high = (f"{100 * line[key]:.1f}%" for key in ("score", "low", "high"))
        row = re.compile(
            f"{line['bot']}(</a>)?</t[dh]>\\s*<td[^>]*>{score}</td>\\s*<td[^>]*>{low} to {high}"
        )
        assert row.search(read(league, "report.html"))
        assert row.search(from_markdown(league))


def test_every_json_field_is_documented(league, pytestconfig):
    manual = read(pytestconfig.rootpath, "docs/reports.md")
    data = json.loads(read(league, "report.json"))
    keys = {
        *data,
        *data["overall"][0],
        *data["excluded"][0],
        *stores.matches_of(league)[0].exported(),
    }
    for division in data["divisions"]:
        line = division["ranking"][0]
        keys |= {*division, *division["seats"][0], *line, *line["style"]}
    assert {key for key in keys if f"`{key}`" not in manual} == set()


def test_the_terminal_is_plain_and_fits_80_columns(league, capsys):
    print_summary(stores.summary_of(league))
    printed = capsys.readouterr().out
    assert not OBEYED.search(printed)
    assert max(len(line) for line in printed.splitlines() if "arena replay" not in line) <= 80
    assert "fermi is excluded from the league: SyntaxError" in printed
    assert "ZeroDivisionError" in printed


def test_an_incomplete_or_unconfined_run_says_so_first(league, tmp_path, capsys):
    bots = {"a": 1, "b": 0}
    stores.build(
        tmp_path, [stores.division("perudo", bots)], bots, sandbox="process", finished=False
    )
    print_summary(write_reports(tmp_path))
    for text in (
        capsys.readouterr().out,
        read(tmp_path, "report.md"),
        read(tmp_path, "report.html"),
    ):
        assert text.index("Incomplete") < text.index("Unconfined") < text.index("Could be")
    assert not re.search("Incomplete|Unconfined", read(league, "report.html"))


def test_hostile_text_cannot_steer_a_terminal(hostile, capsys):
    print_summary(stores.summary_of(hostile))
    print_replay(next(match for match in stores.matches_of(hostile) if match.faults))
    printed = capsys.readouterr().out + stores.arena("export", hostile).stdout
    assert r"[bold]\x1b[2J\u202e" in printed
    files = [read(hostile, f"report.{kind}") for kind in ("md", "json", "html")]
    assert not any(map(OBEYED.search, [printed, read(hostile, "rankings.csv"), *files]))


def test_the_replay_command_survives_a_shell(hostile, capsys):
    print_summary(stores.summary_of(hostile))
    line = next(line for line in capsys.readouterr().out.splitlines() if "arena replay" in line)
    *command, match_id = shlex.split(line)
    assert command == ["arena", "replay", str(hostile)]
    assert next(match for match in stores.matches_of(hostile) if match.id == match_id).faults


def test_hostile_text_is_text_in_markdown(hostile):
    page = from_markdown(hostile)
    layout = {
        "h1",
        "h2",
        "p",
        "strong",
        "ul",
        "li",
        "code",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    }
    assert set(re.findall(r"<([^/\s>]+)", page)) == layout
    assert page.count("<h1>") == 1
    assert {row[1] for row in rankings(page)[0]} == set(map(printable, stores.HOSTILE_NAMES))


def test_names_are_exact_in_json_and_inert_in_a_spreadsheet(hostile):
    ranking = json.loads(read(hostile, "report.json"))["divisions"][0]["ranking"]
    assert {line["bot"] for line in ranking} == set(stores.HOSTILE_NAMES)
    names = [row["bot"] for row in csv.DictReader(read(hostile, "rankings.csv").splitlines())]
    assert len(names) == len(ranking)
    assert "'=1+1" in names


def test_a_report_that_cannot_be_written_leaves_no_litter(tmp_path):
    stores.build(tmp_path, [], {})
    (tmp_path / "report.json").mkdir()
    with pytest.raises(ArenaError, match=r"Cannot write .*report\.json"):
        write_reports(tmp_path)
    assert not list(tmp_path.glob(".*"))


def test_arena_report_writes_the_same_files_again(league):
    before = {
        path: path.read_bytes() for path in (*league.glob("report.*"), league / "rankings.csv")
    }
    for path in before:
        path.unlink()
    done = stores.arena("report", league)
    assert done.returncode == 0
    assert "Overall" in done.stdout
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("command", ["report", "export"])
def test_a_folder_with_no_results_is_a_wrong_call(tmp_path, command):
    done = stores.arena(command, tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "holds no matches.sqlite" in done.stderr


def test_a_huge_fault_does_not_swell_the_reports(tmp_path):
    bots, huge = {"a": 1, "b": 1}, "x" * 1_000_000
    faults = {"a": (1, stores.fault("error", f"First{huge}", f"{huge}Last"))}
    write_reports(stores.build(tmp_path, [stores.division("pikopiko", bots)], bots, 1, faults))
    page = read(tmp_path, "report.html")
    assert "Firstx" not in page
    assert "Its code raised an exception." in page
    assert len(page) + len(read(tmp_path, "report.md")) < 200_000


def test_a_match_that_cannot_be_replayed_is_rated_but_not_featured(tmp_path):
    def player(*arguments):
        return stores.play(*arguments)._replace(moves=b"\x92\0\0")  # the same bid twice

    bots = {"a": 1, "b": 0}
    stores.build(tmp_path, [stores.division("perudo", bots)], bots, player=player)
    assert write_reports(tmp_path).matches == 8
    assert 'id="viewer"' not in read(tmp_path, "report.html")
