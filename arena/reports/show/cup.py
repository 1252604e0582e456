"""A cup's part of the show: the bracket as it fills, each heat, and the podium."""

import math
from collections.abc import Sequence
from dataclasses import replace

from arena.formats.bracket import FINAL
from arena.house.commentary import Interest
from arena.reports import cup_wording, names
from arena.reports.model import LINES_ON_A_SCREEN, DivisionSummary, HeatSummary, StageSummary
from arena.reports.show import podium
from arena.reports.show.timeline import NAME_WIDTH, Stop, Timeline
from arena.text import counted, listing

_SECONDS_A_HEAT = 50
"""The time that the show aims to give a heat, for each two seats."""
_SECONDS_OF_SCORING = 7.0
"""How long a heat's score would take to rise to its end, however many matches the heat has."""
_MOST_TICKS = 40
_MOST_MATCH_POINTS = 3
"""After this many in one heat, the score runs on, and the deciding match follows as a replay."""


class CupScenes:
    """Adds a finished cup to a timeline, and keeps what the template needs to lay out its scenes.

    In a scene of the bracket, a frame's `at` counts the heats that are over.
    """

    def __init__(self, timeline: Timeline, division: DivisionSummary) -> None:
        assert division.cup
        self.division, self.cup, self.podium = division, division.cup, podium.of_cup(division)
        self.id = f"cup-{len(timeline.starts)}"
        self.labels = names.labels((line.bot for line in division.ranking), NAME_WIDTH)
        """Each bot's name, shortened to fit the bracket."""
        self.sheets: dict[str, Sequence[HeatSummary]] = {}
        """The heats of the stages that are too large for the tree, a screenful for each scene."""
        self.turn: dict[str, int] = {}
        """Each heat's position in the show's running order, from 0, by the heat's title."""
        self.known: dict[tuple[str, str], int] = {}
        """How many heats must be over before a bot appears in a heat, by (title, bot)."""
        self._timeline, self._began = timeline, timeline.seconds
        self._matches = {each.heat: each.match for each in division.featured}
        self._last_seen: dict[str, int] = {}

        timeline.starts[division.name] = len(timeline.frames)
        timeline.add(f"{self.id}-title", 0, 5, "stage")
        for stage in self.cup.stages:
            self._add_stage(stage)
        timeline.add(f"{self.id}-tree", len(self.turn), 4, "stage", "The cup is decided", "")
        timeline.add(f"{self.id}-podium", 0, 8, "wait")

    def _add_stage(self, stage: StageSummary) -> None:
        is_last = stage.name == FINAL
        heats = stage.played[::-1] if is_last else stage.played  # the final comes last
        screenful = max(2, LINES_ON_A_SCREEN // self.division.players)
        scene, is_in_tree = f"{self.id}-tree", stage in self.cup.tree
        for index, heat in enumerate(heats):
            turn = self.turn[heat.title] = len(self.turn)
            if not is_in_tree and not index % screenful:
                scene = f"{self.id}-sheet-{turn}"
                self.sheets[scene] = heats[index : index + screenful]
            heading, byes = heat.title if is_last else stage.name, cup_wording.byes(stage)
            if index and not is_last:
                self._timeline.add(scene, turn, 2.2, "cue", heading, byes)
            else:
                self._timeline.add(scene, turn, 4, "stage", heading, byes)
            for line in heat.lines:
                self.known[heat.title, line.bot] = self._last_seen.get(line.bot, 0)
                self._last_seen[line.bot] = turn + 1
            self._add_heat(heat)

    def _add_heat(self, heat: HeatSummary) -> None:
        """Show who meets whom, the rising score with each match point played out, and the result.

        `at` counts the matches shown, and is one more than all of them at the result.
        """
        scene, seats = f"{self.id}-heat-{self.turn[heat.title]}", len(heat.lines)
        short = replace(heat, lines=tuple(replace(x, bot=self.labels[x.bot]) for x in heat.lines))

        def add(at: int, seconds: float, stop: Stop, text: str) -> None:
            points = heat.points_after(min(at, len(heat.scores)))
            self._timeline.add(scene, at, seconds, stop, text, *map(cup_wording.points, points))

        add(0, 3.5, "wait", cup_wording.outlook(short))
        usual, deciding = self.cup.deals * seats, heat.deciding or 0
        stride, played = math.ceil(usual / _MOST_TICKS), list[int]()
        for number in range(deciding + 1):
            is_worn = len(played) >= _MOST_MATCH_POINTS
            if number >= usual and not number % seats:
                add(number, 0.6 if is_worn else 1.6, "cue", "All level! One more deal.")
            elif number - 1 in played and number not in heat.match_points:
                add(number, 1.4, "cue", "It is not over yet!")
            if number in heat.match_points and not is_worn:
                add(number, 1.8, "cue", cup_wording.match_point(short, number))
                self._add_match(heat, number, cup_wording.score_after(short, number), len(played))
                played.append(number)
            elif not (number + 1) % stride or number == deciding:
                seconds = min(1.0, _SECONDS_OF_SCORING * stride / usual)
                add(number + 1, seconds, "", f"Match {number + 1}")
            if struck := [line.bot for line in short.lines if line.struck_out == number + 1]:
                add(number + 1, 3, "cue", f"One strike too many for {listing(struck)}!")
        if deciding not in played and not heat.by_seed:
            add(deciding + 1, 2, "cue", "That settles it! Here is how.")
            score = cup_wording.score_after(short, deciding + 1)
            self._add_match(heat, deciding, score, len(played))
        said = [f"{cup_wording.result(short)}!", *cup_wording.remarks(self.cup, short)]
        if rest := len(heat.scores) - deciding - 1:
            said.append(f"The score includes {counted(rest, 'later match', 'later matches')}.")
        add(len(heat.scores) + 1, 3, "wait", " ".join(said))

    def _add_match(self, heat: HeatSummary, number: int, score: str, earlier: int) -> None:
        """Add the frames that play out one match of a heat.

        `earlier` counts the heat's matches that have been played out already. If there are any,
        and the show is running late, only the end of this match is shown.
        """
        due = self._began + _SECONDS_A_HEAT * len(self.turn) * self.division.players / 2
        if heat.title == FINAL:
            least, pace = Interest.MAJOR if earlier else Interest.MINOR, 1.25
        elif earlier and self._timeline.seconds > due:
            least, pace = Interest.CLIMAX, 1
        else:
            least, pace = Interest.MAJOR, 1
        title = f"{heat.title}, {'the end of ' * (least == Interest.CLIMAX)}match {number + 1}"
        match, sides = self._matches[heat.title, number], [line.bot for line in heat.lines]
        self._timeline.add_match(match, (title, score), least, pace, sides)
