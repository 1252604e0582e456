"""The show for a room: which scene is on the screen when, and for how long.

The templates hold the scenes, and show.js steps through the frames that this module lists. Whatever
a frame shows, and however long it lasts, follows only from results that the room has already seen.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

from arena.games import Row
from arena.house.commentary import Interest, commentary
from arena.reports import cup_wording, names, podium
from arena.reports.figures import ordinal
from arena.reports.model import LINES_ON_A_SCREEN, Cup, DivisionSummary, HeatSummary, Summary
from arena.reports.pages import render_page
from arena.reports.sharing import for_sharing
from arena.reports.steps import decided_by, last_scene, outcome, plain_row, seat_names, steps_of
from arena.store.match import BrokenMatch, StoredMatch

Stop = Literal["", "cue", "wait", "stage"]
"""How a frame takes part in the host's controls.

The clicker jumps to any frame that has a stop. At "wait" the show waits for a click. "stage" waits
too, and begins a part that can be skipped to.
"""
_GENERATOR = '<meta name="generator" content="Arena show">'
_NAME_WIDTH = 16
_ONE_BY_ONE = 10
"""The top places of a ranking are revealed singly, and the rest this many at a time."""
_SECONDS_OF_SCORING = 7.0
"""How long a heat's score takes to rise, however many matches the heat has."""
_MOST_TICKS = 40
_WHOLE_MATCH_POINTS = 3
"""Further match points of a heat are joined near their end, so that a level heat is not endless."""


@dataclass
class CupScenes:
    """What the templates need to lay out one cup's scenes, besides its summary."""

    id: str
    division: DivisionSummary
    cup: Cup
    podium: podium.Podium
    labels: Mapping[str, str]
    """Each bot's name, shortened to fit the bracket."""
    sheets: dict[str, Sequence[HeatSummary]] = field(default_factory=dict)
    """The heats of the stages that are too large for the tree, a screenful for each scene."""
    turn: dict[str, int] = field(default_factory=dict)
    """How many heats the show has finished before each heat, by its title."""
    known: dict[tuple[str, str], int] = field(default_factory=dict)
    """How many heats the show must finish before a bot appears in a heat, by (title, bot)."""


class Show:
    """A show's frames, in order. Each `add_` method appends one part of the evening."""

    def __init__(self) -> None:
        self.frames: list[dict[str, Any]] = []
        self.cups: list[CupScenes] = []
        self.overall: podium.Podium | None = None
        self.starts: dict[str, int] = {}
        """The first frame of each division, by its name."""
        self._rows: dict[Row, int] = {}

    def data(self) -> dict[str, Any]:
        """Return the JSON data that show.js plays."""
        rows = list(map(plain_row, self._rows))
        return {"frames": self.frames, "rows": rows, "starts": list(self.starts.items())}

    @property
    def seconds(self) -> float:
        """How long the show lasts at the usual speed, if it runs by itself."""
        return float(sum(frame["seconds"] for frame in self.frames))

    def _add(
        self, scene: str, at: int, seconds: float, stop: Stop = "", *say: str, **more: Any
    ) -> None:
        """Append a frame: a scene, how far it has come, and the texts for its numbered places."""
        frame = {"scene": scene, "at": at, "seconds": round(seconds, 2), "stop": stop, "say": say}
        self.frames.append(frame | more)

    def add_ranking(self, scene: str, division: DivisionSummary) -> None:
        """Reveal a league's ranking from the bottom up. `at` counts the rows revealed."""
        self.starts[division.name], count, shown = len(self.frames), len(division.ranking), 0
        self._add(scene, 0, 3, "stage")
        while (veiled := count - shown) > 0:
            shown += max(1, min(_ONE_BY_ONE, veiled - _ONE_BY_ONE))
            self._add(scene, shown, 6 if shown == count else 2, "wait")

    def add_match(
        self, match: StoredMatch, title: str, least: Interest, pace: float = 1, score: str = ""
    ) -> None:
        """Play out a match, with its events of at least this interest, `pace` times as slowly."""
        labels = names.labels(dict.fromkeys(match.bots), _NAME_WIDTH)
        match = replace(match, bots=tuple(labels[bot] for bot in match.bots))
        try:
            steps, seats = steps_of(match), seat_names(match)
        except BrokenMatch:
            return  # a damaged match costs only its replay, and `arena verify` reports it

        def add(text: str, rows: Sequence[Row], seconds: float, stop: Stop, **more: Any) -> None:
            numbers = [self._rows.setdefault(row, len(self._rows)) for row in rows]
            table = {"rows": numbers, "names": seats, **more}
            self._add("match", 0, seconds, stop, title, score, text, table=table)

        remarks = commentary(match.game, match.events(), seats)
        for number, (step, remark) in enumerate(zip(steps, remarks, strict=True)):
            if remark.interest >= least or not number:
                seconds, stop = remark.seconds * pace, "" if number else "cue"
                add(remark.text or step.text, step.scene, seconds, stop, actor=step.seat)  # type: ignore[arg-type]
        end = last_scene(match, steps)
        why = "" if match.faults else decided_by(match, end)
        places = list(map(ordinal, match.places))
        add(why or outcome(match), end, 3.5 if why else 1.8, "cue", places=places)

    def add_cup(self, division: DivisionSummary) -> None:
        """Show a finished cup heat by heat, and then its podium."""
        cup = division.cup
        assert cup
        labels = names.labels((line.bot for line in division.ranking), _NAME_WIDTH)
        scenes = CupScenes(f"cup-{len(self.cups)}", division, cup, podium.of_cup(division), labels)
        self.cups.append(scenes)
        self.starts[division.name] = len(self.frames)
        self._add(f"{scenes.id}-title", 0, 6, "stage")
        last_seen: dict[str, int] = {}
        for number, stage in enumerate(cup.stages):
            is_last = stage is cup.stages[-1]
            heats = stage.played[::-1] if is_last else stage.played  # the final comes last
            screenful = max(2, LINES_ON_A_SCREEN // division.players)
            for index, heat in enumerate(heats):
                sheet, turn = f"{scenes.id}-tree", len(scenes.turn)
                if stage not in cup.tree:
                    sheet = f"{scenes.id}-sheet-{number}-{index // screenful}"
                    scenes.sheets.setdefault(sheet, heats[index : index + screenful])
                heading = heat.title if is_last else stage.name
                if index and not is_last:
                    self._add(sheet, turn, 2.5, "cue", heading, "")
                else:
                    self._add(sheet, turn, 5, "stage", heading, cup_wording.byes(stage))
                scenes.turn[heat.title] = turn
                for line in heat.lines:
                    scenes.known[heat.title, line.bot] = last_seen.get(line.bot, 0)
                    last_seen[line.bot] = turn + 1
                stages_left = (
                    len(cup.stages) - number - 1 + 2 * (heat.title == cup_wording.PLAY_OFF)
                )
                self._add_heat(scenes, heat, stages_left)
        self._add(f"{scenes.id}-tree", len(scenes.turn), 4, "stage", "The cup is decided", "")
        self._add(f"{scenes.id}-podium", len(cup.heats), 10, "wait")

    def _add_heat(self, scenes: CupScenes, heat: HeatSummary, stages_left: int) -> None:
        """Show who meets whom, the rising score with each match point played out, and the result.

        `at` counts the matches shown, and is one more than all of them at the result.
        """
        scene, cup = f"{scenes.id}-heat-{scenes.turn[heat.title]}", scenes.cup
        short = replace(
            heat, lines=tuple(replace(line, bot=scenes.labels[line.bot]) for line in heat.lines)
        )
        usual = cup.deals * len(heat.lines)
        matches = {each.heat: each.match for each in scenes.division.featured}
        least = Interest.MAJOR if stages_left > 1 else Interest.MINOR

        def add(shown: int, seconds: float, stop: Stop, text: str, at: int | None = None) -> None:
            points = heat.scores[shown - 1] if shown else [0.0] * len(heat.lines)
            self._add(scene, at or shown, seconds, stop, text, *map(cup_wording.points, points))

        add(0, 4, "wait", cup_wording.outlook(short))
        stride = -(-usual // _MOST_TICKS)
        for number in range(deciding := heat.match_points[-1] + 1):
            if number >= usual and not number % len(heat.lines):
                add(number, 2, "cue", "All level! One more deal.")
            if number in heat.match_points:
                add(number, 1.8, "cue", cup_wording.match_point(short, number))
                is_late = heat.match_points.index(number) >= _WHOLE_MATCH_POINTS
                self.add_match(
                    matches[heat.title, number],
                    f"{heat.title}, match {number + 1}",
                    Interest.CLIMAX if is_late else least,
                    pace=1 if stages_left else 1.25,
                    score=cup_wording.standing_before(short, number),
                )
                if number + 1 < deciding:
                    add(number + 1, 1.5, "cue", "It is not over yet!")
            elif not (number + 1) % stride:
                seconds = min(1.0, _SECONDS_OF_SCORING * stride / usual)
                add(number + 1, seconds, "", f"Match {number + 1}")
        said = " ".join([f"{cup_wording.result(short)}!", *cup_wording.remarks(cup, short)])
        add(len(heat.scores), 3.5, "wait", said, at=len(heat.scores) + 1)

    def add_ending(self, summary: Summary) -> None:
        """Reveal the overall podium, if there is one, and end."""
        self.overall = podium.overall(summary)
        for shown in range(len(self.overall.steps) + 1) if self.overall else ():
            self._add("overall", shown, 4, "wait" if shown else "stage")
        self._add("end", 0, 0, "stage")


def finished_cups(summary: Summary) -> Iterator[DivisionSummary]:
    return (each for each in summary.divisions if each.cup and each.cup.champion)


def show_of(summary: Summary) -> Show:
    """Return the show of a summary's cups. If none was finished, it only says so."""
    show = Show()
    for division in finished_cups(summary):
        show.add_cup(division)
    show.add_ending(summary if show.cups else replace(summary, overall=()))
    return show


def render_show(summary: Summary) -> str:
    """Return the text of show.html, with everything private removed."""
    summary = for_sharing(summary)
    show = show_of(summary)
    return render_page(
        "show.html",
        styles=("base.css", "viewer.css", "bracket.css", "show.css"),
        scripts=("felt.js", "show.js"),
        generator=_GENERATOR,
        summary=summary,
        show=show,
        key=sha256(repr(show.frames).encode()).hexdigest()[:16],
        replays=[],
    )


def is_a_show(path: Path) -> bool:
    """Return whether this file is a show that Arena wrote."""
    return path.is_file() and _GENERATOR.encode() in path.read_bytes()[:2000]
