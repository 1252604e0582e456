"""Rendering report.md: the rankings and what they mean, for a repository or a forum."""

import re
from collections.abc import Iterable, Iterator

from arena.reports import cup_wording, figures, wording
from arena.reports.model import Cup, HeatSummary, Summary
from arena.reports.sharing import for_sharing
from arena.text import printable

_MARKUP = re.compile(
    r"""[\\`*\[\]|~#$@]                 # markup wherever it stands
      | (?<![^\W_])_ | _(?![^\W_])      # an underscore, unless inside a word
      | ^[-+=]                          # a list or a rule
      | :(?=//) | (?<=www)\.            # a bare link
    """,
    re.VERBOSE,
)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def _escape(text: str) -> str:
    """Escape text so that Markdown shows it literally, with no markup, HTML or links."""
    escaped = _MARKUP.sub(r"\\\g<0>", printable(text).strip()).translate(_ENTITIES)
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", escaped)  # not a numbered list


def _code(text: str) -> str:
    """Return text as inline Markdown code, fenced with more backticks than it contains."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{printable(text)}{padding}{fence}"


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {_escape(item)}" for item in items)


def _table(table: figures.TextTable) -> str:
    header, *rows = ([_escape(cell) for cell in row] for row in (table.header, *table.rows))
    rule = [":--" if column == 1 else "--:" for column in range(len(header))]
    lines = (["Rank", *header[1:]], rule, *rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) if rows else ""


def _verdict(verdict: wording.Verdict) -> str:
    return f"**{_escape(verdict.headline)}.** {_escape(verdict.detail)}"


def _faults(summary: Summary) -> Iterator[str]:
    for division, line in wording.faulty(summary):
        yield _bullets([f"{line.bot} in {division.name}: {wording.fault_summary(line)}."])
        for group in line.fault_groups:
            if command := figures.replay_command(summary, group.match_id):
                count = wording.faults_of(group.example.kind, group.count)
                yield f"  - {count}. {group.example.detail} To see one: {_code(command)}"


def _bracket(summary: Summary, cup: Cup) -> Iterator[str]:
    """Yield a heading and a list of heats for each stage, with each deciding match's replay."""

    def item(heat: HeatSummary) -> str:
        deciding = None if heat.deciding is None else heat.match_ids[heat.deciding]
        command = figures.replay_command(summary, deciding)
        replay = f" The deciding match: {_code(command)}" if command else ""
        return _bullets([cup_wording.in_a_line(cup, heat)]) + replay

    for stage in cup.stages:
        yield f"### {stage.name}"
        yield _escape(cup_wording.byes(stage))
        yield "\n".join(map(item, stage.played))
    yield "### Places" if cup.stages else ""


def _blocks(summary: Summary) -> Iterator[str]:
    """Yield the report's headings, paragraphs, tables and lists in order. Some may be empty."""
    yield f"# {_escape(summary.name)}"
    yield f"{wording.overview(summary)}."
    yield from (f"> **{warning}**" for warning in wording.warnings(summary))
    if summary.has_overall:
        yield "## Overall"
        yield _verdict(wording.overall_verdict(summary))
        yield _table(figures.overall_table(summary))
        yield _bullets(wording.overall_notes(summary))
    for division in summary.divisions:
        yield f"## {_escape(division.name)}"
        yield f"{_escape(wording.setting(division))}."
        yield _verdict(wording.verdict(summary, division))
        if division.cup:
            yield from _bracket(summary, division.cup)
        yield _table(figures.ranking_table(division))
        yield _bullets(wording.division_notes(division))
    for title, body in (
        ("Faults", "\n".join(_faults(summary))),
        ("Excluded", _bullets(map(wording.exclusion, summary.excluded))),
        ("Notes", _bullets(summary.notes)),
    ):
        if body:
            yield f"## {title}\n\n{body}"
    yield "## About these results"
    yield (
        "Elo is a Bradley-Terry fit to all matches, so their order does not matter. “Could be” is "
        "the range of ranks that the results allow. A fault forfeits its match."
    )
    facts = [f"Played with Arena {summary.arena_version} on Python {summary.python_version}."]
    if origin := summary.origin:
        facts.append("The seed is secret." if origin.seed is None else f"Seed: {origin.seed}")
        facts.append(f"SHA-256 of the seed: {origin.seed_hash}")
        facts.extend(f"Digest of {d.name}: {d.digest}" for d in summary.divisions)
    yield _bullets(facts)


def render_markdown(summary: Summary) -> str:
    """Return the text of report.md, with everything private removed."""
    return "\n\n".join(filter(None, _blocks(for_sharing(summary)))) + "\n"
