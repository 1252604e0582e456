"""The report of `arena check`, as data, text and JSON.

The JSON is a public format: fields may be added, but not changed or removed.
"""

import json
import textwrap
from typing import Literal

import msgspec

from arena.text import printable

Status = Literal["passed", "warning", "failed", "skipped"]
Outcome = Literal["accepted", "forfeits", "excluded"]
_MARKS = {"passed": "ok", "warning": "warning", "failed": "FAILED", "skipped": "not tried"}


class Problem(msgspec.Struct):
    """One thing that a check found wrong with a bot, with the evidence and how to fix it."""

    message: str
    position: str = ""
    traceback: str = ""
    output: str = ""
    cure: str = ""


class CheckStep(msgspec.Struct):
    """The result of one numbered step of a check, such as "Plays legally"."""

    name: str
    status: Status
    summary: str = ""
    problems: list[Problem] = []


class Report(msgspec.Struct):
    """The full result of checking a bot: the outcome, each step, and its use of time and memory."""

    bot: str
    ok: bool
    outcome: Outcome
    summary: str
    games: list[str]
    matches: int
    steps: list[CheckStep]
    used: dict[str, float | None]
    limits: dict[str, float]
    notes: list[str]
    needs: str = ""
    """What this machine must install before the bot can be checked, if anything."""

    @property
    def warnings(self) -> list[Problem]:
        return [each for step in self.steps if step.status == "warning" for each in step.problems]

    def warn(self, problem: Problem) -> None:
        """Add a warning about what the bot plays, to the first step and to the summary."""
        self.steps[0].status = "warning"
        self.steps[0].problems.append(problem)
        self.summary += f" {problem.message}"

    def as_json(self) -> str:
        return json.dumps(msgspec.to_builtins(self))

    def as_text(self) -> str:
        """Return the report as `arena check` prints it, made safe for a terminal."""
        lines = []
        for number, step in enumerate(self.steps, 1):
            lines.append(f"{number}. {step.name}: {_MARKS[step.status]}")
            blocks = [step.summary] if step.summary else []
            blocks += map(_block, step.problems)
            if blocks:
                lines.append(
                    textwrap.indent("\n\n".join(blocks), "   ") + "\n" * bool(step.problems)
                )
        lines += ["", *(f"Note: {note}" for note in self.notes), self.summary]
        return printable("\n".join(lines).replace("\n\n\n", "\n\n"), lines=True)


def _block(problem: Problem) -> str:
    """Format a problem as text: its message, its evidence quoted, and then its cure."""
    parts = [problem.message]
    for title, text in (
        ("The position:", problem.position),
        ("Its traceback:", textwrap.dedent(problem.traceback)),
        ("Its output:", problem.output),
    ):
        if text.strip():
            parts += [title, textwrap.indent(text.rstrip(), "  | ", lambda _: True)]
    return "\n".join(filter(None, [*parts, problem.cure]))
