"""A wrong config is refused with its file, line and cure."""

from pathlib import Path

import pytest

from arena.config import read_config
from arena.errors import UsageError

SMALL = "bots: [random]\ndivisions:\n  - game: perudo\n"
PARAMS = "divisions: [perudo]\nbots:\n  - use: a\n    params:\n      x: "


def test_the_voice_of_a_message(refusal):
    assert refusal(SMALL + "  - game: pikopiko\n    match_per_bot: 5\n") == (
        "league.yaml:5: unknown key 'match_per_bot' in division 2. Did you mean 'matches_per_bot'?"
    )


@pytest.mark.parametrize(
    ("fourth_line", "said"),
    [
        ("colour: red", "The keys are name, seed, bots"),
        ("players: 4", "It belongs in an item of 'divisions'"),
        ("    seed: 4", "It belongs at the top level"),
        ("bots: [steady]", "'bots' is already on line 1"),
        ("Bots: [steady]", "'Bots' is already on line 1"),
        ("  - game: perduo", "Did you mean 'perudo'?"),
        ("  - players: 3", "division 2 has no 'game'"),
        ("  - game: Dudo", "Give this one a name of its own"),
        ("  - {game: pikopiko, name: PERUDO-2p}", "league.yaml:3 is also called 'perudo-2p'"),
        ("    players: 7", "Set players from 2 to 6"),
        ("    players: true", "Write a whole number"),
        ("    players: 2.5", "Write a whole number"),
        ("    players: [2, 4]", "cannot be a list"),
        ("    matches_per_bot: 0", "The least is 1"),
        ("    matches_per_bot: 1e99", "The most is 100,000,000"),
        ("    matches_per_bot: 1e999999999", "too many digits"),
        ("    matches_per_bot: 1.000", "Write 1000 or 1."),
        ("    score: elo", "Choose places or wins"),
        ("    rules: clasic", "Did you mean 'classic'?"),
        ("    rules: {calsa: true}", "Did you mean 'calza'?"),
        ("    rules: {calza: maybe}", "Write true or false"),
        ("    rules: {dice: 11}", "from 1 to 10"),
        ("    format: gauntlet", "needs opponents"),
        ("    opponents: [steady]", "Add 'format: gauntlet'"),
        ("  - {game: pikopiko, format: gauntlet, opponents: [a, a]}", "listed twice"),
        ("    seats: 4", "is called 'players'"),
        ("  - {game: dudo, name: c, format: knockout, seeded_by: lot}", "to draw by lot"),
        ("    deals: 3", "Add 'format: knockout'"),
        ("  - {game: dudo, name: c, format: knockout, seeded_by: perudo2p}", "mean 'perudo-2p'?"),
        ("  - {game: dudo, name: c, format: knockout, seeded_by: c}", "after its league"),
        ("  - {game: dudo, name: c, format: knockout, entrants: 8}", "with 'seeded_by'"),
        ("  - {game: dudo, name: c, format: knockout, entrants: 257}", "The most is 256"),
        ("  - {game: dudo, name: c, format: knockout, matches_per_bot: 9}", "with 'deals'"),
        ("  - {game: dudo, name: c, format: knockout, luck: adjusted}", "Remove 'luck'"),
        ("limits: 5", "Write 'move_seconds: 1'"),
        ("limits: {move_seconds: .nan}", "Write a number"),
        ("limits: {move_seconds: 1e999}", "The most is 86,400"),
        ("limits: {move_seconds: 1,500}", "Write 1500 or 1.5."),
        ("limits: {move_seconds: 1:30}", "Write a number"),
        ("limits: {move_seconds:1}", "Put a space after the colon"),
        ("sandbox: on", "Choose auto, required or off"),
        ("name: ../up", "Try '-up'"),
        ("name: ..", "cannot name a results folder"),
        ("name: NUL", "Try 'league-NUL'"),
        ('name: "a\\e[2J"', "control characters"),
        ("name: " + "x" * 81, "80"),
        ("seed: [1]", "must be text"),
        ("seed: !!python/name:os.system x", "tags are not read"),
        ("anchor: *.py", "Put quotes round a value that begins with *"),
        ('anchor: "C:\\Users"', "single quotes"),
        ("anchor: 'open\nseed: 1", "Close the quote"),
        ("limits: {strikes: 1\nseed: 1", "Close each [ and {"),
        ("seed:1\nname: a", "space after the colon"),
        ("      players: 3", "Line this key up"),
        ("--- {seed: 1}", "second YAML document"),
        ("seed: \x07", "Delete it"),
    ],
)
def test_a_wrong_line(refusal, fourth_line, said):
    message = refusal(SMALL + fourth_line + "\n")
    assert message.startswith("league.yaml:4: ")
    assert said in message


@pytest.mark.parametrize(
    ("value", "said"),
    [
        (".inf", "not a finite number"),
        ("1.0e400", "too large"),
        (str(2**63), "64 bits"),
        ("0,5", "ambiguous"),
        ("[10,000]", "one number or two"),
        ("{[a]: 1}", "a key cannot be a list"),
        ("&loop [*loop]", "more than 20 deep"),
        pytest.param("9" * 5000, "too many digits", id="long"),
        pytest.param("[" * 50_000, "more than 20 deep", id="deep"),
        pytest.param("[" + "a," * 20_000 + "]", "20,000 values", id="wide"),
        pytest.param(f"[&a {'x' * 50_000}{', *a' * 30}]", "1,000,000 characters", id="echoed"),
    ],
)
def test_a_wrong_param(refusal, value, said):
    message = refusal(PARAMS + value)
    assert message.startswith("league.yaml:5: ")
    assert said in message


@pytest.mark.parametrize(
    ("content", "line", "said"),
    [
        ("", 1, "has no 'bots'"),
        ("- steady\n", 1, "must be keys and values"),
        ("divisions: [perudo]\nbots: []\n", 2, "List at least one"),
        ("bots:\n  - steady\n    - random\n", 3, "Line the dashes up"),
        ((SMALL + "name: café").encode("cp1252"), 4, "UTF-8"),
        ("{\\rtf1\\ansi bots}", 1, "plain text"),
        (b"PK\x03\x04\x14\x00", 1, "plain text"),
        (PARAMS + "\n      a:\n\t  b: 1\n", 7, "Indent with spaces"),
        pytest.param(SMALL + "#" * 300_000, 1, "over 256 KB", id="large"),
    ],
)
def test_a_wrong_file(refusal, content, line, said):
    message = refusal(content)
    assert message.startswith(f"league.yaml:{line}: ")
    assert said in message


@pytest.mark.parametrize("form", ["[{}]", "{{<<: [{}]}}"])
def test_an_alias_bomb(refusal, form):
    levels = [f"a{n}: &a{n} " + form.format(", ".join([f"*a{n - 1}"] * 9)) for n in range(1, 30)]
    assert "20,000 values" in refusal("\n".join(["a0: &a0 {x: 1}", *levels]))


def test_a_missing_file_or_a_folder(read, tmp_path):
    read(SMALL)
    with pytest.raises(UsageError, match=r"no such file\. Did you mean 'league\.yaml'"):
        read_config(Path("league.yml"))
    with pytest.raises(UsageError, match="is a folder"):
        read_config(tmp_path)
