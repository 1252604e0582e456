"""A show's frames: which scene is on the screen when, and for how long."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from arena.games import Row
from arena.house.commentary import Interest, commentary
from arena.reports import names
from arena.reports.figures import ordinal
from arena.reports.model import DivisionSummary, Summary
from arena.reports.show import podium
from arena.reports.steps import decided_by, last_scene, plain_row, seat_names, steps_of, who_won
from arena.store.match import BrokenMatch, StoredMatch

Stop = Literal["", "cue", "wait", "stage"]
"""How a frame takes part in the host's controls.

A click jumps to the next frame that has a stop. At "wait" the show waits for a click. "stage" waits
too, and begins a part that the host can skip to.
"""
NAME_WIDTH = 16
_ONE_BY_ONE = 10
"""The top places of a ranking are revealed singly, and the rest this many at a time."""


class Timeline:
    """A show's frames, in order. Each `add` method appends to them."""

    def __init__(self) -> None:
        self.frames: list[dict[str, Any]] = []
        self.seconds = 0.0
        """How long the show lasts at the usual speed, if it runs by itself."""
        self.starts: dict[str, int] = {}
        """The first frame of each division, by its name."""
        self.overall: podium.Podium | None = None
        self._rows: dict[Row, int] = {}

    def data(self) -> dict[str, Any]:
        """Return the JSON data that show.js plays."""
        rows = list(map(plain_row, self._rows))
        return {"frames": self.frames, "rows": rows, "starts": list(self.starts.items())}

    def add(self, scene: str, at: int, seconds: float, stop: Stop, *say: str) -> None:
        """Append a frame: a scene, how far it has come, and the texts for its numbered places."""
        self.seconds += seconds
        frame = {"scene": scene, "at": at, "seconds": round(seconds, 2), "stop": stop, "say": say}
        self.frames.append(frame)

    def add_ranking(self, scene: str, division: DivisionSummary) -> None:
        """Reveal a league's ranking from the bottom up. `at` counts the rows revealed."""
        self.starts[division.name], count, shown = len(self.frames), len(division.ranking), 0
        self.add(scene, 0, 3, "stage")
        while (veiled := count - shown) > 0:
            shown += max(1, min(_ONE_BY_ONE, veiled - _ONE_BY_ONE))
            self.add(scene, shown, 6 if shown == count else 2, "wait")

    def add_match(
        self,
        match: StoredMatch,
        banner: tuple[str, str],
        least: Interest,
        pace: float = 1,
        sides: Sequence[str] = (),
    ) -> None:
        """Play out a match's events of at least this interest, `pace` times as slowly as usual.

        `banner` has the texts above the table, and `sides` the order in which to draw the bots.
        """
        order = [(sides or match.bots).index(bot) for bot in match.bots]
        labels = names.labels(match.bots, NAME_WIDTH)
        match = replace(match, bots=tuple(labels[bot] for bot in match.bots))
        try:
            steps, seats, first = steps_of(match), seat_names(match), len(self.frames)
        except BrokenMatch:
            return  # a damaged match costs only its replay, and `arena verify` reports it

        def add(text: str, rows: Sequence[Row], seconds: float, **more: object) -> None:
            is_cue = len(self.frames) == first or "places" in more
            self.add("match", 0, seconds, "cue" if is_cue else "", *banner, text)
            numbers = [self._rows.setdefault(row, len(self._rows)) for row in rows]
            self.frames[-1]["table"] = {"rows": numbers, "names": seats, "sides": order, **more}

        remarks = commentary(match.game, match.events(), seats)
        for step, remark in zip(steps, remarks, strict=True):
            if remark.interest >= least or (step is steps[0] and least < Interest.CLIMAX):
                add(remark.text or step.text, step.scene, remark.seconds * pace, actor=step.seat)
        end = last_scene(match, steps)
        tie_break = "" if match.faults else decided_by(match, end)
        places = list(map(ordinal, match.places))
        add(tie_break or who_won(match), end, 3.5 if tie_break else 1.6, places=places)

    def add_ending(self, summary: Summary) -> None:
        """Reveal the overall podium, if there is one, and end. An empty show only ends."""
        self.overall = podium.overall(summary) if self.frames else None
        for shown in range(len(self.overall.steps) + 1) if self.overall else ():
            self.add("overall", shown, 3, "wait" if shown else "stage")
        self.add("end", 0, 0, "stage")
