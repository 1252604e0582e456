"""The settings that a served contest is started with, and the layout of its folder.

The results folder holds the final, just as `arena run` would leave it. Everything else is in its
subfolder `site/`.
"""

from dataclasses import dataclass
from pathlib import Path

from arena.config.league import League

SITE_NAME = "site"


@dataclass(frozen=True)
class SiteSetup:
    """The settings of a served contest: its league, its results folder and where bots run."""

    league: League
    folder: Path
    workers: int | None = None
    cluster: str | None = None

    @property
    def site(self) -> Path:
        """The folder for the site's own files: accounts, uploads, boards and the ladder."""
        return self.folder / SITE_NAME

    @property
    def ladder(self) -> Path:
        """The ladder's results folder, which has its own store and its own secret seed."""
        return self.site / "ladder"

    @property
    def scratch(self) -> Path:
        """The folder for temporary files, which is emptied each time that the server starts."""
        return self.site / "scratch"
