"""Measure how close partial marks come to the truth, for 200 students of known strength.

    python -m tests.benchmarks.marks

Each student's bot wins a match against the examiner with a known chance, and otherwise resigns. The
class goes through `arena run` and `arena marks`, and one point is one percent of the matches won.
"""

import tempfile
import time
from pathlib import Path

from tests.classroom.course import Course, table
from tests.support import arena_process, bot_source

STUDENTS = 200
_ACT = """
    if not view.last_bid or view.last_bid == perudo.Bid(1, 4):
        wins = random.Random(f"{number} {{self.rng.random()}}").random() < {chance}
        return perudo.Bid(1, 5) if wins else None
"""


def main():
    chances = {f"student {number}": 0.15 + 0.7 * number / STUDENTS for number in range(STUDENTS)}
    with tempfile.TemporaryDirectory() as folder:
        course = Course(Path(folder))
        for number, (name, chance) in enumerate(chances.items()):
            act = _ACT.format(number=number, chance=chance)
            course.write(f"bots/{name}.py", bot_source(act, top="import random"))
        division = {"game": "perudo", "rules": {"dice": 1}, "matches_per_bot": 2}
        course.configure(
            divisions=[division | {"format": "gauntlet", "opponents": ["examiner"]}],
            grades=[{"name": "strength", "against": "examiner", "points": 100}],
            roster=None,
            late=None,
        )
        began = time.monotonic()
        for command in ("run", "marks"):
            arena_process(command, "league.yaml", cwd=folder)
        marks = {row["name"]: float(row["points"]) for row in table(course.grades_csv)}
        megabytes = (course.results / "matches.sqlite").stat().st_size >> 20
    errors = [abs(marks[name] - 100 * chance) for name, chance in chances.items()]
    print(f"{sum(error <= 2 for error in errors)} of {STUDENTS} marks are within 2 points.")
    print(f"The largest error is {max(errors):.2f} points.")
    print(f"It took {time.monotonic() - began:.0f} seconds, and the store has {megabytes} MB.")


if __name__ == "__main__":
    main()
