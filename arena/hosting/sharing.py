"""What a worker has learnt about how well one entrant's matches share a host."""

from collections import Counter

_PROOF = 8


class SharingRecord:
    def __init__(self) -> None:
        self.at_once: int | None = None
        """The most matches to give one of its hosts at a time. None while there is no limit."""
        self._recurrences: Counter[str] = Counter()

    def too_many(self, matches: int) -> None:
        """A host was lost with this many matches, and none of them was to blame."""
        self.at_once = max(min(matches, self.at_once or matches) // 2, 1)

    def recurred(self, detail: str) -> None:
        """This error was the bot's own."""
        self._recurrences[_line_of(detail)] += 1

    def cleared(self) -> None:
        """A fault did not recur alone, so the next must be tried again too."""
        self._recurrences.clear()

    def is_known(self, detail: str) -> bool:
        """Whether this error has always recurred, and so often that it can count at once.

        Errors are no strikes, so nothing else bounds how many processes they cost. The error is
        still tried again each time that its count doubles.
        """
        count = self._recurrences[_line_of(detail)]
        return count > _PROOF and count.bit_count() > 1


def _line_of(detail: str) -> str:
    """The kind of error and its line, without the message."""
    return detail.partition(":")[0]
