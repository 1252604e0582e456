"""Writing each contestant's private feedback page, the only page with their errors and log."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from arena.files.names import cut_to_bytes, is_reserved_on_windows
from arena.files.writing import write_text
from arena.league.logs import printed_by
from arena.reports import bot_wording, marks, wording
from arena.reports.files import reports_folder, students_of
from arena.reports.html import Replay, metrics_of, render_with_parts
from arena.reports.league import everyone
from arena.reports.marks import Mark, as_text
from arena.reports.model import Summary
from arena.reports.pages import remove_if_ours
from arena.reports.review import Review, review
from arena.reports.steps import fault_text, viewer_data
from arena.store.archive import Archive
from arena.store.match import BrokenMatch
from arena.store.students import Enrolment
from arena.text import printable

FEEDBACK_NAME = "feedback"
_GENERATOR = '<meta name="generator" content="Arena feedback">'
# How many moves the coach judges for one page. A limit in seconds would make pages vary by run.
_MOVES_A_PAGE = 600
_LEAST_MOVES_A_DIVISION = 150
_LONGEST_NAME_BYTES = 120
_UNSAFE = re.compile(r"[^\w ,.'()+&@=-]+|^[ .-]+|[ .]+$")


def render_feedback(
    archive: Archive, summary: Summary, bot: str, mark: Mark | None = None, config: str = ""
) -> str:
    """Return the HTML of one bot's private page. `summary` must be `summarise(archive)`.

    `mark` is its reader's, and by default just the sum of the bot's grades. For a name that is not
    in the league, the page says that no entry was found. `config` is what the reader's copy of the
    config is called, if not the same as the organiser's.
    """
    manifest = archive.manifest
    entered = {each.name for each in manifest.divisions if bot in each.entrants}
    entered |= {k.division for k in summary.rounds if any(x["bot"] == bot for x in k.ranking)}
    divisions = [each for each in summary.divisions if each.name in entered]
    moves = max(_LEAST_MOVES_A_DIVISION, _MOVES_A_PAGE // max(1, len(divisions)))
    reviews = [review(archive, division, bot, moves) for division in divisions]
    return render_with_parts(
        "feedback.html",
        list(_replays(reviews, bot)),
        generator=_GENERATOR,
        summary=summary,
        bot=bot,
        version=manifest.versions.get(bot),
        notes=_notes(archive, summary, bot),
        config=config or manifest.config_path,
        mark=mark or Mark(manifest, Enrolment.of_entry(bot)),
        marks=marks,
        missing=bot not in everyone(archive),
        reviews=reviews,
        log=_log(archive, bot),
        fault_text=fault_text,
        ids={},
        by_name=lambda division: {line.bot: line for line in division.ranking},
        metrics_of=metrics_of,
    )


def render_plain_feedback(archive: Archive, summary: Summary, bot: str, mark: Mark) -> str:
    """Return a student's feedback as plain text: the mark, the rank and any error."""
    parts = [f"Feedback from {summary.name} for {bot}", as_text(mark)]
    parts += [bot_wording.places(summary, bot), *_notes(archive, summary, bot)]
    parts += [wording.exclusion(out) for out in summary.excluded if out.bot == bot]
    for division in (d for d in summary.divisions if any(x.bot == bot for x in d.ranking)):
        found = review(archive, division, bot, _LEAST_MOVES_A_DIVISION)
        for group in found.line.fault_groups if found.line else ():
            parts.append(f"A fault in {division.name}: {group.example.detail}")
        for habit, example in found.habits:
            mistake = habit.mistake
            parts.append(f"A habit in {division.name}: {mistake.name}. {mistake.cure}\n{example}")
    return printable("\n\n".join(parts), lines=True) + "\n"


def write_feedback(archive: Archive, summary: Summary) -> dict[str, Path]:
    """Write each contestant's private page, delete stale pages, and return the paths by name.

    A student on the roster who has no entry gets a page too.
    """
    run = archive.manifest
    entries = run.contestants()
    readers: dict[str, list[Enrolment]] = {bot: [] for bot in entries}
    for student in students_of(archive) or ():
        if student.bot is not None and student.bot in entries:
            readers[student.bot].append(student)
        elif not student.unclear:
            readers[page_title(archive, student, readers)] = [student]
    folder, names = reports_folder(archive) / FEEDBACK_NAME, page_names([*readers])
    for path in folder.glob("*.html"):
        if path.name not in names.values():
            remove_if_ours(path, _GENERATOR)
    for bot, name in names.items():
        mark = Mark.shared_by(run, readers[bot]) if readers[bot] else None
        write_text(folder / name, render_feedback(archive, summary, bot, mark), private=True)
    return {bot: folder / name for bot, name in names.items()}


def page_title(archive: Archive, student: Enrolment, taken: Collection[str] = ()) -> str:
    """Return the name that a student's page is about: their bot's, or with no bot their own.

    Their own name gets a number if it is a bot's or is `taken`, so that it shows nobody's results.
    """
    if student.bot is not None and student.bot in archive.manifest.contestants():
        return student.bot
    spellings = chain([student.name], (f"{student.name} ({n})" for n in count(2)))
    return next(name for name in spellings if name not in taken and name not in everyone(archive))


def page_names(bots: Sequence[str]) -> dict[str, str]:
    """Return a page's file name for each bot, distinct and safe on any system.

    The file is named after the bot. A name that is unsafe or clashes is cleaned and gets a hash.
    """

    def folded(name: str) -> str:
        return unicodedata.normalize("NFKD", name).casefold()

    def stem(bot: str) -> str:
        composed = unicodedata.normalize("NFC", bot)
        plain = _UNSAFE.sub("_", cut_to_bytes(composed, _LONGEST_NAME_BYTES))
        if is_reserved_on_windows(plain):
            plain = f"_{plain}"
        if plain == composed and alike[folded(bot)] == 1:
            return bot
        return f"{plain}~{hashlib.sha256(bot.encode(errors='replace')).hexdigest()[:8]}"

    alike = Counter(map(folded, bots))
    return {bot: f"{stem(bot)}.html" for bot in bots}


def _notes(archive: Archive, summary: Summary, bot: str) -> list[str]:
    """Return the league's notes on one entry, and the private remark on its files."""
    notes = [note for note in summary.notes if note.startswith((f"{bot}: ", f"{bot} plays "))]
    return notes + [e.remark for e in archive.manifest.entrants if e.name == bot and e.remark]


def _replays(reviews: Sequence[Review], bot: str) -> Iterator[Replay]:
    """Yield the replays for a bot's private page, with other bots' fault details removed."""
    for each in reviews:
        for featured, notes in each.to_watch:
            match = featured.match
            faults = (f if match.bots[f.seat] == bot else f.in_public() for f in match.faults)
            try:
                data = viewer_data(replace(match, faults=tuple(faults)), notes)
            except BrokenMatch:
                continue  # skip a damaged match, which `arena verify` reports
            yield Replay(each.division, featured, data)


def _log(archive: Archive, bot: str) -> str | None:
    """Return what the bot's current version printed, or None if there is no log of that version."""
    entrant = next((each for each in archive.manifest.entrants if each.name == bot), None)
    return printed_by(entrant, archive.folder / "logs") if entrant else None
