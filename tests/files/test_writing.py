"""A reader finds the old file or the new one, and a failed write leaves nothing behind."""

import stat
import sys

import pytest

from arena.errors import ArenaError
from arena.files.writing import atomic_file, write_text


@pytest.mark.parametrize("durable", [False, True])
def test_the_old_file_stays_until_the_new_one_is_whole(tmp_path, durable):
    path = tmp_path / "report"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), atomic_file(path, durable=durable) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    with atomic_file(path, durable=durable) as file:
        file.write(b"new")
        file.flush()
        assert path.read_bytes() == b"old"
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("report", b"new")]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_a_private_file_is_never_readable_by_others(tmp_path):
    with atomic_file(tmp_path / "gradebook", private=True):
        (draft,) = tmp_path.iterdir()
        assert stat.S_IMODE(draft.stat().st_mode) == 0o600
    assert stat.S_IMODE((tmp_path / "gradebook").stat().st_mode) == 0o600


def test_a_path_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ArenaError, match=r"Cannot write .*report\.md"):
        write_text(tmp_path / "file" / "report.md", "")
