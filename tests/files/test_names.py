"""The reserved names are those of Microsoft's page "Naming Files, Paths, and Namespaces"."""

import random

import pytest

from arena.files.names import folder_name, is_reserved_on_windows


@pytest.mark.parametrize(
    "name", ["CON", "prn", "Aux", "nul.tar.gz", "com1", "LPT9", "com²", "nul .x"]
)
def test_a_device_is_reserved(name):
    assert is_reserved_on_windows(name)


@pytest.mark.parametrize("name", ["conan", "coma", "com10", "my.nul", "null", "lpt"])
def test_a_name_that_only_looks_like_one_is_not(name):
    assert not is_reserved_on_windows(name)


def test_any_text_becomes_a_folder_name_that_stays_as_it_is():
    rng = random.Random(1)
    pieces = ["con", "nul", ".", " ", "/", "\\", ":", "\0", "\ud800", "é", "李" * 9, "a"]
    for _ in range(500):
        name = folder_name("".join(rng.choices(pieces, k=rng.randrange(7))))
        assert 0 < len(name.encode()) <= 255 and not set(name) & set("/\\:\0")
        assert name == name.strip(". ") == folder_name(name)
        assert not is_reserved_on_windows(name)
