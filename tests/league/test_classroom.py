import shutil

import pytest

from tests.league import classroom
from tests.support import needs_sandbox


@needs_sandbox
@pytest.mark.skipif(not shutil.which("node"), reason="one entry is in JavaScript")
def test_a_class_of_sixty_gets_a_right_report(contest):
    classroom.hand_in(contest, 160).run(preexec_fn=classroom.few_open_files)
    classroom.check(contest.report())
