"""Adding a student's grades, lateness and adjustments up to their mark, and explaining each step.

The gradebook, the feedback, `arena marks` and `arena grade` all take their figures from here.
"""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from msgspec.structs import replace

from arena.formats.share import PRECISION
from arena.reports.figures import between, whole
from arena.store.records import Grade, Manifest, Worth, bot_in
from arena.store.students import Enrolment
from arena.text import counted, listing


class Mark:
    """One student's points for each grade of a run, and their mark."""

    def __init__(self, run: Manifest, student: Enrolment, *, for_a_team: bool = False) -> None:
        self.run, self.student, self.for_a_team = run, student, for_a_team
        self.grades = {grade.name: grade for grade in run.grades if grade.bot == student.bot}
        # An interrupted run has yet to decide some grades.
        awaited = student.unclear or bool(self.grades) or student.bot in run.contestants()
        self.results = dict.fromkeys(run.grade_names, "undecided" if awaited else "no")
        self.results |= {name: grade.result for name, grade in self.grades.items()}
        self.earned = {name: self._points_for(name) for name in run.grade_names}
        """The points for each grade, or None for one that is undecided."""
        self.subtotal = sum(points or 0 for points in self.earned.values())
        self.days_charged = max((student.late_days or 0) - student.excused_days, 0)
        self.deduction = self.subtotal * min(self.days_charged * run.late_per_day, 1)

    @classmethod
    def shared_by(cls, run: Manifest, members: Sequence[Enrolment]) -> "Mark":
        """Return the mark to show on a page that all these students read.

        For a team, it leaves out what concerns just one member.
        """
        if len(members) == 1 and not (members[0].team and members[0].bot):
            return cls(run, members[0])
        team = min(members, key=lambda member: (member.is_personal, member.late_days or 0))
        if team.is_personal:
            team = replace(team, points=None, excused_days=0, reason="")
        return cls(run, team, for_a_team=True)

    def _points_for(self, name: str) -> float | None:
        worth, grade = self.run.worth(name), self.grades.get(name)
        if grade and grade.share is not None:
            return points_for_share(grade.share, worth)
        return {"yes": worth.points, "no": 0.0}.get(self.results[name])

    @property
    def doubt(self) -> str:
        """The reason to leave the mark blank, with the cure, or "". Only the organiser sees it."""
        student, run = self.student, self.run
        if student.points is not None or not run.grade_names:
            return ""
        if student.unclear and not self.grades:
            return student.absence or (
                "An entry of this name may be a namesake's. Follow the advice of `arena import`."
            )
        own = [out for out in run.excluded if out.bot == student.bot]
        if any(out.kind == "server" for out in own):
            return "The server could not unpack the entry."
        if lacks := next((out.reason for out in own if out.kind == "toolchain"), ""):
            return f"The entry could not be tried. {lacks} Then run again."
        undecided = [
            n for n, points in self.earned.items() if points is None and run.worth(n).points
        ]
        if student.doubt or not undecided:
            return student.doubt
        if any(name not in self.grades for name in undecided):
            return "The grades have yet to be played."
        tested = all(not self.grades[name].struck_out for name in undecided)
        cure = "Raise its `max_deals`" if tested else "Raise `strikes`"
        return f"The grade {listing(undecided)} is undecided. {cure}, and run again."

    @property
    def points(self) -> float | None:
        """The mark, or None if it is in doubt or the run has no grades."""
        if self.student.points is not None:
            return self.student.points
        return None if self.doubt or not self.run.grade_names else self.subtotal - self.deduction

    @property
    def cell(self) -> str | None:
        """The mark as text for a table, or None to leave its cell blank."""
        return None if self.points is None else figure(self.points)

    @property
    def lateness(self) -> str:
        """A sentence on how late the work was and how much of that is excused, or ""."""
        days, excused = self.student.late_days or 0, self.student.excused_days
        said = f"{counted(days, 'day')} late" + f", {min(excused, days)} excused" * bool(excused)
        return f"{said}." if days else ""

    def steps(self) -> list["Step"]:
        """Return how the mark adds up, in words that the student may read. The mark comes last."""
        run, student = self.run, self.student
        steps = [
            Step(name, "undecided" if points is None else out_of(points, run.worth(name).points))
            for name, points in self.earned.items()
        ]
        if self.lateness:
            cost = f"Each day costs {percent(run.late_per_day)} of the points earned."
            said = _joined(self.lateness, cost * bool(self.deduction), student.remark)
            steps.append(Step("Lateness", figure(-self.deduction or 0), said))
        if student.points is not None:
            steps.append(Step("Set by the organiser", figure(student.points)))
        said = _joined(
            student.remark * (not self.lateness),
            student.reason and f"The organiser's note: {student.reason}",
            "This is before any member's own extension or adjustment." * self.for_a_team,
        )
        mark = "not decided yet" if self.points is None else out_of(self.points, run.full_marks)
        return [*steps, Step("The team's mark" if self.for_a_team else "Mark", mark, said)]

    @property
    def note(self) -> str:
        """What the gradebook says about the mark."""
        student = self.student
        replaced = "" if student.points is None else "The adjustments file sets the mark."
        struck = [name for name, grade in self.grades.items() if grade.struck_out == grade.bot]
        out = f"The bot had too many strikes in {listing(struck)}." * bool(struck)
        return _joined(out, self.lateness, student.remark, replaced, student.reason, self.doubt)


class Step(NamedTuple):
    """One line of the sum that leads to a mark."""

    label: str
    figure: str
    remark: str = ""


def points_for_share(share: float, worth: Worth) -> float:
    """Return the points for winning this share of the matches, on the grade's straight line."""
    assert worth.shares
    low, high = worth.shares
    return worth.points * min(max((share - low) / (high - low), 0.0), 1.0)


def rounded(points: float) -> Decimal:
    """Round points to two decimals as people do: a half goes up, whatever its binary form."""
    return Decimal(f"{points:.8f}").quantize(Decimal("0.01"), ROUND_HALF_UP)


def figure(points: float) -> str:
    """Write points with up to two decimals, and no zeros at the end."""
    return str(rounded(points)).rstrip("0").rstrip(".")


def out_of(points: float, most: float) -> str:
    return f"{figure(points)} of {figure(most)}"


def percent(share: float) -> str:
    return f"{figure(100 * share)}%"


def task(grade: Grade, run: Manifest) -> str:
    """Say what a grade asks for, as in 'beats steady in perudo-2p'."""
    verb = "against" if run.worth(grade.name).shares else "beats"
    return f"{verb} {grade.beats} in {grade.division}"


def why(grade: Grade, run: Manifest) -> str:
    """Say why a grade came out as it did, for the bot's author and the organiser."""
    played = counted(grade.matches, "match", "matches")
    if grade.struck_out:
        limit = f"more than {counted(run.limits.strikes, 'strike')}"
        said = f"had {limit} (timeouts, memory faults and crashes) in {played}"
        if grade.struck_out == grade.bot:
            return f"It {said}, so it gets no points. The last: {grade.last_strike}"
        return f"Play stopped early, since {bot_in(grade.struck_out)} {said}."
    if not grade.matches:
        barred = (o for o in run.excluded if o.bot == grade.bot and o.kind != "strikes")
        reason = next((o.reason for o in barred if o.division in (None, grade.division)), "")
        for division in (d for d in run.divisions if d.name == grade.division and not reason):
            if division.entrants and grade.bot not in division.entrants:
                reason = f"It has no bot for {division.game}."
        return _joined(f"It did not play {grade.beats}.", reason.partition("\n")[0])
    if grade.share is not None:
        low, high = map(percent, run.worth(grade.name).shares or (0, 1))
        return (
            f"It won {percent(grade.share)} of {played} against {grade.beats}, give or take "
            f"{figure(100 * PRECISION)} percentage points. The points rise evenly from none at "
            f"{low} to all at {high}."
        )
    if grade.elo is None:
        return f"It played {grade.beats} in {played}."
    gap = f"{whole(abs(grade.elo))} Elo {'ahead of' if grade.elo >= 0 else 'behind'} {grade.beats}"
    bounds = between(grade.low, grade.high, "{:+z.0f}".format)
    known = "" if grade.low is None and grade.high is None else f" (its lead could be {bounds})"
    is_level = grade.result == "no" and grade.elo >= 0 and grade.played
    level = " That is equally strong, which is not enough." if is_level else ""
    once = f" {grade.repeats:,} of them repeat another move for move, and do not count."
    return f"Head to head, it is {gap} over {played}{known}.{level}{once * bool(grade.repeats)}"


def as_text(mark: Mark) -> str:
    """Return a mark and the reasons for it as plain text."""
    lines = []
    for position, step in enumerate(mark.steps()):
        grade = mark.grades.get(step.label) if position < len(mark.earned) else None
        asked = f" ({task(grade, mark.run)})" if grade else ""
        remark = why(grade, mark.run) if grade else step.remark
        lines += [f"{step.label}{asked}: {step.figure}", *[f"  {remark}"] * bool(remark)]
    return "\n".join(lines)


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
