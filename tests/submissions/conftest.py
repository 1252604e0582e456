import io
import json
import warnings
import zipfile
from pathlib import Path

import pytest

from arena.config import read_config
from arena.submissions import gather


class Contest:
    """An organiser's folder, which is also the working directory."""

    store = Path("results/league/submissions")

    def write(self, files):
        for name, content in files.items():
            path = Path(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def zip(self, files, modes=None, compression=zipfile.ZIP_DEFLATED):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive, warnings.catch_warnings(action="ignore"):
            for name, content in files.items() if isinstance(files, dict) else files:
                member = zipfile.ZipInfo(name)
                member.external_attr = (modes or {}).get(name, 0) << 16
                archive.writestr(member, content, compression)
        return buffer.getvalue()

    def gather(self, *bots, config="configs/league.yaml"):
        listed = "".join(f"- {json.dumps(bot)}\n" for bot in bots or ["../bots/*"])
        self.write({config: f"divisions: [perudo]\nbots:\n{listed}"})
        return gather(read_config(Path(config)), self.store)

    def sources(self, *bots):
        return {entrant.name: entrant.source for entrant in self.gather(*bots).entrants}

    def frozen(self, entrant):
        root = self.store / entrant.plugin.content
        files = (path for path in root.rglob("*") if path.is_file())
        return {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in files}

    def only(self):
        field = self.gather()
        assert field.excluded == ()
        (entrant,) = field.entrants
        return entrant

    def reason(self):
        """Why `bad` is out, having checked that a good entry beside it is in."""
        self.write({"bots/good.py": "good"})
        field = self.gather()
        assert [entrant.name for entrant in field.entrants] == ["good"]
        (exclusion,) = field.excluded
        assert (exclusion.bot, exclusion.division) == ("bad", None)
        return exclusion.reason


@pytest.fixture
def contest(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Contest()
