import pytest

from tests.support import Contest


@pytest.fixture
def contest(tmp_path):
    return Contest(tmp_path / "contest")
