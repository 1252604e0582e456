"""Parsing dates and durations, as people write them.

A ValueError's message has no subject ("cannot be ..."): the caller puts the key's name in front.
"""

import re
import zoneinfo
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from decimal import Decimal

from arena.config import scalars
from arena.config.nodes import Node, shown
from arena.text import did_you_mean

_UNITS = scalars.SECONDS | {
    word: Decimal(seconds)
    for words, seconds in (
        ("m mins minute minutes", 60),
        ("h hr hrs hour hours", 3600),
        ("d day days", 86_400),
    )
    for word in words.split()
}
_MOMENT = re.compile(
    r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)[T\s,]+(\d\d?):(\d\d)(?::(\d\d))?(?:\s*([ap]m)\b)?\s*(.*)",
    re.I,
)
MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_WRITTEN_DATE = re.compile(rf"^(?:[a-z]+,? +)?(\d\d?) +({'|'.join(MONTHS)})[a-z]* +(\d{{4}})", re.I)
_OFFSET = re.compile(r"(?:UTC|GMT)?\s*([-+])(\d\d?)(?::?(\d\d))?", re.I)
_EXAMPLE = "2027-03-01 18:00 Europe/Berlin"


def duration(node: Node) -> float:
    """Parse a duration such as `30 min`, and return it in seconds. Only 0 may lack a unit."""
    seconds = scalars.number(node, _UNITS)
    if seconds and not scalars.keyword(node)[-1].isalpha():
        raise ValueError(f"is {shown(node)}, with no unit. Add a unit, as in 1 h or 30 min.")
    return seconds


def written(at: float, zone: tzinfo | None, *, seconds: bool = False) -> str:
    """Format a Unix time for people to read, in `zone` or else in this machine's own."""
    local = datetime.fromtimestamp(at, UTC).astimezone(zone)
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M{':%S' * seconds} %Z}"


def moment(text: str, usual_zone: tzinfo | None = None, *, abbreviated: bool = False) -> datetime:
    """Parse a date and time such as `2027-03-01 18:00 Europe/Berlin`, or one from `written`.

    Without a zone in the text, `usual_zone` applies. Without that too, the result has no `tzinfo`,
    and is in this machine's zone. A time that a clock change skips or repeats raises ValueError.
    With `abbreviated`, the zone may also be what the usual zone calls that very time, such as CET.
    """
    found = _MOMENT.fullmatch(_WRITTEN_DATE.sub(_year_first, text.strip()))
    if not found:
        raise ValueError(f"cannot be {text!r}. Write the year first and a time, as in {_EXAMPLE}.")
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
    if found[7] and 1 <= hour <= 12:
        hour = hour % 12 + 12 * (found[7].lower() == "pm")
    try:
        midnight = (hour, minute, second) == (24, 0, 0)
        clock = datetime(year, month, day, 0 if midnight else hour, minute, second)
        clock += timedelta(days=midnight)
        usual = [clock.replace(fold=fold, tzinfo=usual_zone) for fold in (0, 1)]
        names = [each.astimezone(usual_zone).tzname() or "" for each in usual]
    except (ValueError, OverflowError, OSError) as error:
        raise ValueError(f"cannot be {text!r}: {error}. Write it as in {_EXAMPLE}.") from None
    if abbreviated and found[8].upper() in names and names[0] != "UTC":
        early, late = usual if names[0] == names[1] else [usual[names.index(found[8].upper())]] * 2
    else:
        zone = _zone(found[8]) or usual_zone
        early, late = (clock.replace(fold=fold, tzinfo=zone) for fold in (0, 1))
    if early.timestamp() == late.timestamp():
        return early
    raise ValueError(
        f"is {text!r}, a time that is skipped or repeated when the clocks change. "
        "Choose another time, or give an offset such as +01:00 in place of the time zone."
    )


def _year_first(date: re.Match[str]) -> str:
    return f"{date[3]}-{MONTHS.index(date[2].lower()) + 1}-{date[1]}"


def _zone(name: str) -> tzinfo | None:
    """Parse a time zone: UTC, an offset, or a name such as Europe/Berlin. Return None for ""."""
    if not name:
        return None
    if name.upper() in ("Z", "UTC", "GMT"):
        return UTC
    if (offset := _OFFSET.fullmatch(name)) and int(offset[2]) < 15:
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(ahead if offset[1] == "+" else -ahead)
    # Short names such as EST are refused: they are fixed offsets, and an hour out in summer.
    zones = {each.lower(): each for each in zoneinfo.available_timezones() if "/" in each}
    if known := zones.get(name.lower().replace(" ", "_")):
        return zoneinfo.ZoneInfo(known)
    cure = did_you_mean(name[:60], zones.values()) or " Write one such as Europe/Berlin, or UTC."
    if re.fullmatch(r"[A-Z]{2,4}T", name):
        cure = (
            " An abbreviation is ambiguous, and changes with summer time. "
            "Leave it out, or write a name such as Europe/Berlin, or UTC."
        )
    raise ValueError(f"has the unknown time zone {name!r}.{cure}")
