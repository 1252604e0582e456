"""The teams on a roster, and finding one by the name that a download or an entry gives it."""

from collections import defaultdict
from collections.abc import Sequence

from arena.classroom.people import team_key
from arena.classroom.roster import Student


class Teams:
    """A roster's teams."""

    def __init__(self, roster: Sequence[Student]) -> None:
        self.members: dict[str, list[Student]] = {}
        """Each team's students, by the team's name."""
        self._by_key = defaultdict[str, set[str]](set)
        for student in (each for each in roster if each.team):
            self.members.setdefault(student.team, []).append(student)
            # Before version 4.1, Moodle gave each member a copy, called "Team Red-Ann Lee".
            for name in (student.team, f"{student.team}-{student.name}"):
                self._by_key[team_key(name)].add(student.team)

    def named(self, *names: str) -> str:
        """Return the team that the first fitting one of these names stands for, or ""."""
        for name in filter(None, names):
            if name in self.members:
                return name
            if len(fitting := self._by_key.get(team_key(name), ())) == 1:
                return min(fitting)
        return ""
