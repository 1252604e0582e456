"""One interface to a download's files and folders, on the disk or in a zip, read on demand."""

import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from arena.submissions import junk
from arena.submissions.files import Files
from arena.submissions.folders import (
    is_folder,
    is_link,
    is_tool_folder,
    link_out,
    read_file,
    read_folder,
)
from arena.submissions.zips import Members, damage_explained, read_members


@dataclass(frozen=True)
class OnDisk:
    """A file or folder of a download, on the disk."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def is_folder(self) -> bool:
        return is_folder(self.path)

    def children(self) -> Iterator["Item"]:
        if not is_link(self.path):
            for path in sorted(self.path.iterdir()):
                if not (junk.is_junk(path.name) or is_tool_folder(path)):
                    yield OnDisk(path)

    def read(self) -> Files:
        """Read all the files in this folder, or this single file under its own name."""
        if is_link(self.path):
            raise link_out(self.name)
        if self.is_folder:
            return read_folder(self.path, set())
        return {self.name: read_file(self.path, self.name)}


@dataclass(frozen=True)
class InZip:
    """A file or folder of a download, inside an open zip."""

    name: str
    is_folder: bool
    archive: zipfile.ZipFile
    members: Members

    def children(self) -> Iterator["Item"]:
        groups: dict[tuple[str, bool], Members] = defaultdict(list)
        for path, member in self.members:
            top, slash, rest = path.partition("/")
            groups[top, bool(slash)].append((rest or top, member))
        for (name, holds_files), members in sorted(groups.items(), key=lambda group: group[0]):
            if not junk.is_junk(name):
                yield InZip(name, holds_files, self.archive, members)

    def read(self) -> Files:
        """Read all the files in this folder, or this single file under its own name."""
        with damage_explained():
            return read_members(self.archive, self.members)


Item = OnDisk | InZip
