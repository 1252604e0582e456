"""What a course site says about when work arrived, and how many days late that makes it."""

import math
import re
from dataclasses import dataclass
from datetime import datetime

from arena.config.league import LateChoice

DAY = 86_400
# The words of a Moodle worksheet's status, in English, French, German, Spanish, Dutch, Portuguese
# and Italian.
_LATE = re.compile(
    r"(?i)\b(late|en retard|zu spät|später|verspätet|tarde|después|retraso|laat|atrasado|ritardo)\b"
)
_SUBMITTED = re.compile(
    r"(?i)submitted|remis|zur bewertung abgegeben|enviado|ingestuurd|submetido|consegnato"
)
_EXTENDED = re.compile(r"(?i)extension|prolongation|verlänger|prórroga|ampliaci|uitstel|proroga")
_UNITS = {
    "year|an|jahr|año|jaar": 365 * DAY,
    "day|jour|tag|d[ií]a|dag|giorn": DAY,
    "hour|heure|stund|hora|uur|uren|or[ae]": 3600,
    "min": 60,
    "se[ckg]|s\\b": 1,
}


@dataclass(frozen=True)
class Timing:
    """What a course site says about when some work arrived. A part that it omits is None."""

    is_late: bool | None = None
    seconds_late: float | None = None
    arrived: datetime | None = None
    """When the work was handed in. With no `tzinfo`, it is read in the time zone of `late.due`."""

    def days_late(self, rule: LateChoice) -> int | None:
        """Return how many days had begun since the work was due, or None if that is not known."""
        seconds = self.seconds_late
        if self.is_late is not None and seconds is None:
            return int(self.is_late)
        if seconds is None and self.arrived and rule.due:
            arrived = self.arrived.replace(tzinfo=self.arrived.tzinfo or rule.due.tzinfo)
            seconds = arrived.timestamp() - rule.due.timestamp()
        if seconds is None:
            return None
        return math.ceil(seconds / DAY) if seconds > rule.grace_seconds else 0

    @property
    def remark(self) -> str:
        """A sentence that explains the one day charged when a site says only "late", or else ""."""
        is_vague = self.is_late and self.seconds_late is None
        return 'The course site says only "late", which counts as one day.' if is_vague else ""


UNKNOWN = Timing()


def timing_in(status: str) -> Timing:
    """Parse a worksheet's status, such as 'Submitted for grading - 1 day 3 hours late'."""
    part = next(filter(_LATE.search, status.split(" - ")), None)
    if part is None:
        return Timing(is_late=False)
    amounts = [
        int(number) * seconds
        for unit, seconds in _UNITS.items()
        for number in re.findall(rf"(?i)\b(\d{{1,6}}) ?(?:{unit})", part)
    ]
    return Timing(True, sum(amounts) if amounts else None)


def expects_work(status: str) -> bool:
    """Return whether a worksheet's status says that work was handed in, or may still be."""
    is_overdue = "overdue" in status or _LATE.search(status)
    return bool(_SUBMITTED.match(status) or (_EXTENDED.search(status) and not is_overdue))
