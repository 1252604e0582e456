"""The settings that a served contest is started with, and the layout of its folder.

Each edition of each round is a results folder of its own, under `editions/`. The contest's folder
itself holds a copy of the first round's latest, just as `arena run` would leave it. Everything else
is in `site/`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from arena.config.league import League
from arena.errors import UsageError
from arena.text import listing

SITE_NAME, EDITIONS_NAME, ACCOUNTS_NAME = "site", "editions", "accounts.sqlite"


def results_folder(league: League, out: Path | None) -> Path:
    """Return the folder for a league's results: `out` if given, or else results/NAME.

    The config that a backup keeps in its `site/` means the folder that it was unzipped to.
    """
    if out is None and (league.path.parent / ACCOUNTS_NAME).is_file():
        return league.path.resolve().parent.parent
    return out or Path("results", league.name)


def is_served(folder: Path) -> bool:
    """Return whether a results folder is a served contest's."""
    return (folder / SITE_NAME / ACCOUNTS_NAME).is_file()


def is_kept_by_a_site(folder: Path) -> bool:
    """Return whether a folder is one that only a served contest may change, such as an edition."""
    place = folder.resolve()
    inside = (each for each in (place, *place.parents) if each.name in (SITE_NAME, EDITIONS_NAME))
    return any(is_served(each.parent) for each in inside)


@contextmanager
def pointing_to_editions(folder: Path) -> Iterator[None]:
    """If the block finds no results in a served contest's folder, say where its editions are."""
    try:
        yield
    except UsageError:
        root = next(filter(is_served, (folder, *folder.parents[:3])), None)
        if root is None or not (root == folder or is_kept_by_a_site(folder)):
            raise
        editions = sorted(str(each) for each in root.glob(f"{EDITIONS_NAME}/round-*/edition-*"))
        cure = f"Give one of them, with no --round: {listing(editions, 'or')}"
        raise UsageError(
            f"{root} is a served contest, in which each edition of each round has its own folder. "
            + (cure if editions else "No final has been played yet.")
        ) from None


@dataclass(frozen=True)
class SiteSetup:
    """The settings of a served contest: its league, its results folder and where bots run."""

    league: League
    folder: Path
    workers: int | None = None
    cluster: str | None = None

    @property
    def site(self) -> Path:
        """The folder for the site's own files: accounts, uploads and the ladder."""
        return self.folder / SITE_NAME

    @property
    def ladder(self) -> Path:
        """The ladder's results folder, which has its own store and its own secret seed."""
        return self.site / "ladder"

    @property
    def ladder_board(self) -> Path:
        return self.site / "ladder.board"

    @property
    def scratch(self) -> Path:
        """The folder for temporary files, which is emptied each time that the server starts."""
        return self.site / "scratch"

    def round(self, position: int) -> Path:
        """Return the folder of a round's editions. A round can be renamed, so it has a number."""
        return self.folder / EDITIONS_NAME / f"round-{position}"

    def edition(self, position: int, number: int) -> Path:
        """Return an edition's results folder. Until the database lists it, it is only a draft."""
        return self.round(position) / f"edition-{number}"

    def gradebook_folder(self, position: int) -> Path:
        """Return where a round's gradebook is: outside its editions, as it follows the register."""
        return self.folder if position == 1 else self.round(position)
