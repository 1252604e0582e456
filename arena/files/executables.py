"""Telling from a file's first bytes which system it was compiled for."""

from pathlib import Path

HEADER_BYTES = 64
_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe\0\0\0\2")


def start_of(path: Path, size: int) -> bytes:
    """Return the first `size` bytes of a file, or none if it cannot be read."""
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError:
        return b""


def compiled_for(data: bytes) -> str | None:
    """Return "Linux", "macOS" or "Windows" if a file is machine code, and otherwise None."""
    if data.startswith(b"\x7fELF"):
        return "Linux"
    if data.startswith(_MACH_O):
        return "macOS"
    return "Windows" if data.startswith(b"MZ") and b"\0" in data[:HEADER_BYTES] else None


def processor_of(linux_program: bytes) -> bytes:
    """Return the code that says which kind of processor a Linux program needs."""
    return linux_program[18:20]
