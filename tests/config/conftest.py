from pathlib import Path

import pytest

from arena.config import read_config
from arena.errors import UsageError


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Reads text or bytes as league.yaml."""
    monkeypatch.chdir(tmp_path)

    def read(content, name="league.yaml"):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_config(Path(name))

    return read


@pytest.fixture
def refusal(read):
    def refusal(content):
        with pytest.raises(UsageError) as caught:
            read(content)
        return str(caught.value)

    return refusal
