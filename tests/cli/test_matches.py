import json

import pytest

from tests.support import arena, bot_source

pytestmark = pytest.mark.no_hosts


def test_it_lists_the_matches_that_the_export_has(contest):
    contest.add("entry.py", bot_source("assert view.dice[:2] != (1, 1)"))
    contest.add("broken.py", "def (")
    contest.configure(matches=60).play()
    exported = list(map(json.loads, arena("export", contest.results).stdout.splitlines()))
    lost = [
        match["id"]
        for match in exported
        if dict(zip(match["bots"], match["places"], strict=True)) == {"entry": 2, "random": 1}
    ]
    lines = arena("matches", contest.results, "entry", "random", "--lost", "--most", 99).stdout
    assert [line.split()[0] for line in lines.splitlines()] == lost
    assert "perudo-2p  1st random, 2nd entry (error)" in lines

    first = arena("matches", contest.results)
    assert len(first.stdout.splitlines()) == 20 and "There are more" in first.stderr
    assert "Did you mean 'entry'?" in arena("matches", contest.results, "entyr", status=2).stderr
    assert "It was excluded" in arena("matches", contest.results, "broken", status=2).stderr
    assert "needs a bot" in arena("matches", contest.results, "--lost", status=2).stderr
