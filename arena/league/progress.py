"""A progress bar that shows the time left. It is drawn on standard error, if that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Never

from tqdm import tqdm

Watcher = Callable[[str, int, int], object]
"""A callback that is told what is being done, how many items are done, and how many there are."""


class ProgressBar:
    """A progress bar, with a count of the items done that works even when the bar is hidden."""

    def __init__(self, bar: "tqdm[Never]", watch: Callable[[int], object]) -> None:
        self.done = 0
        self._bar, self._watch = bar, watch

    def update(self, more: int = 1) -> None:
        self.done += more
        self._bar.update(more)
        self._watch(self.done)

    def write(self, line: str) -> None:
        """Print a line of output without breaking up the bar."""
        self._bar.write(line)


@contextmanager
def progress_bar(
    doing: str, things: str, total: int, wanted: bool | Watcher = True
) -> Iterator[ProgressBar]:
    """Show a bar labelled `doing` that counts up to `total` `things`, while the block runs.

    If `wanted` is a Watcher, it is told of the progress and no bar is drawn.
    """
    hidden = not (wanted is True and sys.stderr.isatty())
    with tqdm(
        desc=doing, unit=f" {things}", total=total, disable=hidden, leave=False, smoothing=0.05
    ) as drawn:
        bar = ProgressBar(drawn, lambda done: callable(wanted) and wanted(doing, done, total))
        bar.update(0)
        yield bar
