"""The result of a check. As JSON it is public: add fields, and change none."""

import json
import textwrap
from typing import Literal

import msgspec

from arena.text import printable

Status = Literal["passed", "warning", "failed", "skipped"]
Outcome = Literal["accepted", "forfeits", "excluded"]
_MARKS = {"passed": "ok", "warning": "warning", "failed": "FAILED", "skipped": "not tried"}


class Problem(msgspec.Struct):
    message: str
    position: str = ""
    traceback: str = ""
    output: str = ""
    cure: str = ""


class CheckStep(msgspec.Struct):
    name: str
    status: Status
    summary: str = ""
    problems: list[Problem] = []


class Report(msgspec.Struct):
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

    def as_json(self) -> str:
        return json.dumps(msgspec.to_builtins(self))

    def as_text(self) -> str:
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
    parts = [problem.message]
    for title, text in (
        ("The position:", problem.position),
        ("Its traceback:", textwrap.dedent(problem.traceback)),
        ("The last that it printed:", problem.output),
    ):
        if text.strip():
            parts += [title, textwrap.indent(text.rstrip(), "  | ", lambda _: True)]
    return "\n".join(filter(None, [*parts, problem.cure]))
