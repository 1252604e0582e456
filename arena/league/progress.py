"""A progress bar that shows the time left. It is drawn on standard error, if that is a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Never

from tqdm import tqdm


class ProgressBar:
    """A progress bar, with a count of the items done that works even when the bar is hidden."""

    def __init__(self, bar: "tqdm[Never]") -> None:
        self.done = 0
        self._bar = bar

    def update(self, more: int = 1) -> None:
        self.done += more
        self._bar.update(more)

    def write(self, line: str) -> None:
        """Print a line of output without breaking up the bar."""
        self._bar.write(line)


@contextmanager
def progress_bar(doing: str, things: str, total: int, wanted: bool = True) -> Iterator[ProgressBar]:
    """Show a bar labelled `doing` that counts up to `total` `things`, while the block runs."""
    hidden = not (wanted and sys.stderr.isatty())
    with tqdm(
        desc=doing, unit=f" {things}", total=total, disable=hidden, leave=False, smoothing=0.05
    ) as bar:
        yield ProgressBar(bar)
