"""The grades of a run."""

from arena.store.archive import Archive
from arena.store.records import Grade

__all__ = ["Grade", "grades_of"]


def grades_of(archive: Archive) -> list[Grade]:
    """By contestant, and then in the config's order. An interrupted run may lack the last ones."""
    return list(archive.manifest.grades)
