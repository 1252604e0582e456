"""A bot may go right up to each limit that docs/sandbox.md states, and no further."""

import pytest

from tests.hosting.both import assert_excluded, assert_plays
from tests.support import bot_source, needs_sandbox

pytestmark = needs_sandbox

LIMITS = {
    "open files": (
        "kept = [open(os.devnull) for _ in range({})]\ndel kept",
        (250, 257),
        "Too many open files",
    ),
    "threads": (
        "import threading\nthreading.stack_size(1 << 18)\n"
        "for _ in range({} - 1): threading.Thread(target=threading.Event().wait).start()",
        (256, 257),
        "more than 256 threads",
    ),
    "temporary files": (
        "for n in range({}): open(f\"{{os.environ['TMPDIR']}}/{{n}}\", 'w').close()",
        (1000, 1001),
        "64 MB or 1,000 files",
    ),
    "temporary bytes": (
        "for n, size in enumerate([32 << 20, {} - (32 << 20)]):\n"
        "    open(f\"{{os.environ['TMPDIR']}}/{{n}}\", 'w').truncate(size)",
        (64 << 20, (64 << 20) + 1),
        "64 MB or 1,000 files",
    ),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_is_where_the_manual_says(contest, name):
    code, (most, too_many), words = LIMITS[name]
    contest.add("within.py", bot_source(top=code.format(most)))
    assert_plays(contest, "within.py")
    contest.add("beyond.py", bot_source(top=code.format(too_many)))
    assert_excluded(contest, words, "beyond.py")
