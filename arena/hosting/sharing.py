"""Tracking how well one entrant's matches can share a process."""

from collections import Counter

_RECURRENCES_TO_TRUST = 8


class SharingRecord:
    """What a worker has learnt about running many of one entrant's matches in one process.

    It limits how many matches a process gets at once, and counts the errors that recur when a match
    is played alone.
    """

    def __init__(self) -> None:
        self.at_once: int | None = None
        """The most matches to give one of the entrant's processes at once, or None for no limit."""
        self.takes_batches: bool | None = None
        """Whether a program may be sent several requests before it answers. None until tested."""
        self.failed_batches = 0
        """How many of a program's processes were lost in such a batch, which is no fault."""
        self._recurrences: Counter[str] = Counter()

    def too_many(self, matches: int) -> None:
        """Halve how many matches a bot's process may play at once, after it failed under load.

        `matches` is how many that process held. None of them was to blame by itself.
        """
        self.at_once = max(min(matches, self.at_once or matches) // 2, 1)

    def recurred(self, detail: str) -> None:
        """Record that an error was the bot's own, and not an effect of sharing a process."""
        self._recurrences[_type_and_line(detail)] += 1

    def cleared(self) -> None:
        """Forget the counted errors, because a fault did not recur when its match was played alone.

        The next doubtful fault will then be retried too.
        """
        self._recurrences.clear()

    def is_known(self, detail: str) -> bool:
        """Return whether an error has recurred so reliably that it can count without a retry.

        Each retry costs a new process, and errors are not strikes, so nothing else bounds that
        cost. The error is still retried each time that its count doubles.
        """
        count = self._recurrences[_type_and_line(detail)]
        return count > _RECURRENCES_TO_TRUST and count.bit_count() > 1


def _type_and_line(detail: str) -> str:
    """Return the error's type and line from a fault's detail, without the message."""
    return detail.partition(":")[0]
