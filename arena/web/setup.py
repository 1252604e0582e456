"""What a served contest is started with, and where it keeps things.

The results folder is the final's, as `arena run` would leave it. All else is in its `site/`.
"""

from dataclasses import dataclass
from pathlib import Path

from arena.config.league import League

SITE_NAME = "site"


@dataclass(frozen=True)
class SiteSetup:
    league: League
    folder: Path
    workers: int | None = None
    cluster: str | None = None

    @property
    def site(self) -> Path:
        return self.folder / SITE_NAME

    @property
    def ladder(self) -> Path:
        """A results folder of its own, under a secret seed of its own."""
        return self.site / "ladder"

    @property
    def scratch(self) -> Path:
        """Emptied at every start."""
        return self.site / "scratch"
