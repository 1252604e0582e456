import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from arena.config import read_config
from arena.config.models import BotSection, DivisionSection, LeagueSection, LimitsSection

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads((ROOT / "arena/config/schema.json").read_text(encoding="utf-8"))
MANUAL = (ROOT / "docs/config.md").read_text(encoding="utf-8")
VALIDATOR = Draft202012Validator(SCHEMA)


def test_the_shipped_schema_is_the_one_that_the_command_prints():
    Draft202012Validator.check_schema(SCHEMA)
    printed = subprocess.check_output([sys.executable, "-m", "arena", "schema"])
    assert json.loads(printed) == SCHEMA, "Run: arena schema > arena/config/schema.json"


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/*.yaml")), ids=lambda path: path.name)
def test_each_shipped_config_is_valid(path):
    VALIDATOR.validate(yaml.safe_load(path.read_bytes()))
    assert read_config(path).divisions


def test_the_manuals_example_is_valid(read):
    example = MANUAL.split("```yaml\n")[1].split("```")[0]
    VALIDATOR.validate(yaml.safe_load(example))
    assert len(read(example).divisions) == 3


@pytest.mark.parametrize("section", [LeagueSection, BotSection, DivisionSection, LimitsSection])
def test_the_manual_has_every_key(section):
    assert [
        key for key in section.model_fields if not re.search(rf"(?m)^\|[^|]*`{key}`", MANUAL)
    ] == []


@pytest.mark.parametrize(
    "extra",
    ["players: 7", "rules: short", "rules: {dice: 0}", "rules: {x: 1}", "score: x", "colour: red"],
)
def test_the_schema_and_the_reader_refuse_alike(refusal, extra):
    text = "bots: [random]\nsandbox: off\ndivisions:\n- game: perudo\n"
    assert VALIDATOR.is_valid(yaml.safe_load(text))
    assert not VALIDATOR.is_valid(yaml.safe_load(f"{text}  {extra}"))
    assert refusal(f"{text}  {extra}").startswith("league.yaml:5:")
