import pytest

from tests.league import classroom
from tests.support import needs_node, needs_sandbox

pytestmark = pytest.mark.slow


@needs_sandbox
@needs_node
def test_a_class_of_sixty_gets_a_right_report(contest):
    classroom.hand_in(contest, 160).run_as_process(preexec_fn=classroom.few_open_files)
    classroom.check(contest.report())
