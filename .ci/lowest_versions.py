"""Print the lowest version that pyproject.toml allows of each library, as pip constraints."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = project["optional-dependencies"]
for requirement in project["dependencies"] + extras["cluster"] + extras["lab"]:
    print(requirement.replace(">=", "=="))
