"""Removing what is private from a summary: contestants' code, error texts and student ids."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from msgspec import structs

from arena.match import Fault
from arena.plugins.entrant import Exclusion
from arena.reports.model import DivisionSummary, FaultGroup, Featured, Origin, Standing, Summary
from arena.reports.reasons import public_reason
from arena.submissions.files import without_numbers

_ADDRESS = r"[\w.+-]{1,64}@[\w-]+\.[\w.-]+"
_LONG_NUMBER = re.compile(r"\d{4,}(?!\.?\d)")  # but not the start of a version, such as 2026.1
_SHORTEST_ID = 3  # a shorter id cannot be told from a number in the config


def for_sharing(summary: Summary) -> Summary:
    """Return the summary without contestants' code, error texts, email addresses or student ids.

    Every shared format is rendered from the result. Only the terminal and the private pages show
    the full summary.
    """
    redact = _redactor(summary)
    # In a class, a public note that two entries are identical would be an accusation.
    is_class = bool(summary.origin and summary.origin.student_ids)
    notes = (n for n in summary.notes if not (is_class and n.endswith("identical submissions.")))
    rounds = (
        replace(
            past,
            ranking=tuple(
                line | {"source": line["source"] and redact(line["source"])}
                for line in past.ranking
            ),
        )
        for past in summary.rounds
    )
    return replace(
        summary,
        divisions=tuple(map(_public_division, summary.divisions)),
        excluded=tuple(map(_public_exclusion, summary.excluded)),
        notes=tuple(redact(without_numbers(note)) for note in notes),
        rounds=tuple(rounds),
        origin=summary.origin and _public_origin(summary.origin, redact),
    )


def _public_exclusion(out: Exclusion) -> Exclusion:
    return structs.replace(out, reason=out.public or public_reason(out.reason, out.bot))


def _public_division(division: DivisionSummary) -> DivisionSummary:
    ranking, featured = (
        map(_public_standing, division.ranking),
        map(_public_featured, division.featured),
    )
    return replace(division, ranking=tuple(ranking), featured=tuple(featured))


def _public_standing(line: Standing) -> Standing:
    """Return a bot's row of a ranking without the private details of its faults.

    Faults that were grouped by their wording are merged into one group for each kind.
    """
    groups: dict[str, FaultGroup] = {}
    for group in line.fault_groups:
        kind = group.example.kind
        groups.setdefault(
            kind, FaultGroup(line.faults[kind], group.example.in_public(), group.match_id)
        )
    return replace(line, fault_groups=tuple(groups.values())) if groups else line


def _public_featured(featured: Featured) -> Featured:
    faults = tuple(map(Fault.in_public, featured.match.faults))
    return replace(featured, match=replace(featured.match, faults=faults))


def _public_origin(origin: Origin, redact: Callable[[str], str]) -> Origin:
    entries = {bot: replace(e, source=redact(e.source)) for bot, e in origin.entries.items()}
    return replace(origin, entries=entries, config_text=redact(origin.config_text))


def _redactor(summary: Summary) -> Callable[[str], str]:
    """Return a function that blanks email addresses and likely student ids in a text.

    The ids are those on the roster, and long numbers in the entries' paths. Such a number stays if
    every path has it, as with the year, or if a bot's name shows it anyway.
    """
    origin = summary.origin
    if origin is None:
        return str
    paths = {entry.source for entry in origin.entries.values()}
    paths.update(line["source"] for past in summary.rounds for line in past.ranking)
    numbers = [set(_LONG_NUMBER.findall(path)) for path in paths if path and path != "house"]
    ids = set().union(*numbers) - (set.intersection(*numbers) if len(numbers) > 1 else set())
    ids -= {number for bot in origin.entries for number in _LONG_NUMBER.findall(bot)}
    ids |= {each for each in origin.student_ids if len(each) >= _SHORTEST_ID}
    exact = (rf"(?<!\d){re.escape(each)}(?!\d)" for each in sorted(ids, key=len, reverse=True))
    return partial(re.compile("|".join([_ADDRESS, *exact]), re.IGNORECASE).sub, "…")
