"""Text comes back as it was typed, from each way in which editors and spreadsheets save it."""

import random

import pytest

from arena.files.decoding import decode

WESTERN = ["Zoë Müller", "José Peña", "Jürgen Weiß", "Søren Ødegård", "Siobhán O’Brien", "Ann Lee"]
ANY = [*WESTERN, "王芳", "Иван Петров", "Łukasz Żółć", "Nguyễn Ánh", "محمد", "김민준"]


@pytest.mark.parametrize(
    ("encoding", "line_end", "names"),
    [
        ("utf-8", "\n", ANY),
        ("utf-8-sig", "\r\n", ANY),
        ("utf-16", "\r\n", ANY),
        ("utf-32", "\r\n", ANY),
        ("cp1252", "\r\n", WESTERN),
        ("mac_roman", "\r", WESTERN),
    ],
)
def test_a_list_of_any_length_is_read_back(encoding, line_end, names):
    rng = random.Random(1)
    for size in (1, 2, 3, 40) * 20:
        text = "".join(f"{number},{rng.choice(names)}\n" for number in range(size))
        assert decode(text.replace("\n", line_end).encode(encoding)).text == text
