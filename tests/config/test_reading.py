"""Configs as people type and save them give what the clean one gives."""

import json
import random
import re
import subprocess
import sys
from dataclasses import replace

import pytest
import yaml

from arena.config.league import BotChoice
from arena.errors import UsageError
from arena.match import Limits
from arena.store.records import Division

CLEAN = """\
name: Café
seed: 010
bots:
  - steady
  - use: ../bots/doubter.py
    name: bold
    params:
      Limit: 0.5
divisions:
  - game: pikopiko
    matches_per_bot: 10000
    format: gauntlet
    opponents: [steady]
  - game: perudo
    players: 4
    rules: {preset: classic, calza: false, dice: 3}
    score: wins
anchor: steady
limits:
  move_seconds: 0.5
  memory_mb: 2048
sandbox: "off"
"""
SMALL = "bots: [random]\ndivisions: [perudo]\n"


def meaning(league):
    bots = [replace(bot, where="") for bot in league.bots]
    contest = replace(league.contest, rounds=[replace(r, where="") for r in league.contest.rounds])
    return replace(league, text="", anchor_where="", bots=bots, division_lines={}, contest=contest)


def test_every_key_is_read(read):
    league = read(CLEAN)
    assert (league.name, league.seed, league.sandbox, league.text) == ("Café", "010", "off", CLEAN)
    assert (league.anchor, league.anchor_where) == ("steady", "league.yaml:18")
    assert league.limits == Limits(0.5, 10, 10, 2048, 25)
    assert league.bots == (
        BotChoice("steady", "league.yaml:4"),
        BotChoice("../bots/doubter.py", "league.yaml:5", "bold", {"Limit": 0.5}),
    )
    standard = {"flip_returned": False, "need_worm": True, "max_turns": 1000}
    classic = {"dice": 3, "raises": "free", "jokers": "double", "palifico": True, "calza": False}
    gauntlet = {"format": "gauntlet", "opponents": ("steady",)}
    first, second = league.divisions
    assert league.divisions == (
        Division("pikopiko-2p", "pikopiko", 1, 2, standard, matches_per_bot=10000, **gauntlet),
        Division("perudo-4p", "perudo", 1, 4, classic, matches_per_bot=1000, score="wins"),
    )
    lines = league.where(first), league.where(first, "opponents"), league.where(second)
    assert lines == ("league.yaml:10", "league.yaml:13", "league.yaml:14")


def test_keys_left_out_or_blank_take_their_defaults(read):
    league = read(SMALL + "seed:\nlimits:\nanchor: null\n", "spring.yml")
    assert (league.name, league.seed, league.anchor) == ("spring", None, None)
    assert (league.limits, league.sandbox) == (Limits(), "auto")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(read, encoding, line_end):
    mark = "\ufeff" * encoding.endswith("e")  # Python writes the other encodings' marks itself
    assert read((mark + CLEAN).replace("\n", line_end).encode(encoding)) == read(CLEAN)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_with_no_mark_is_read_only_while_it_is_ascii(read, encoding):
    assert read(SMALL.encode(encoding)) == read(SMALL)
    with pytest.raises(UsageError, match=r"league\.yaml:1: .*UTF-8"):
        read(CLEAN.encode(encoding))


@pytest.mark.parametrize(
    ("comment", "encoding"),
    [("café…", "cp1252"), ("Лига Ѓ", "cp1251"), ("リーグ、一", "shift_jis"), ("联赛", "gbk")],
)
def test_an_old_code_page_is_harmless_in_a_comment(read, comment, encoding):
    assert read(f"# {comment}\n{SMALL}".encode(encoding)).bots[0].use == "random"


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("  ", "\t"),
        ("    ", "\t"),
        ("\n  ", "\n\t"),
        (": ", ":\t"),
        ("- ", "-\u00a0"),
        ("\n", "\t\n\t\n"),
        ("  ", "\u00a0\u00a0"),
        ("steady", "\u200bsteady"),
        ("Café", "Cafe\u0301"),
        ("name: Café", "```yaml\nname: Café"),
        ("name: Café", "---\nname: Café"),
        ('"off"\n', "off\n---\n"),
        ('"off"', "OFF"),
        ('"off"', "false"),
        ('"off"', "“off”"),
        ("matches_per_bot", "Matches per bot"),
        ("matches_per_bot", "matchesPerBot"),
        ("move_seconds", "MOVE-SECONDS"),
        ("pikopiko", "Piko Piko"),
        ("pikopiko", "Heckmeck"),
        ("pikopiko", "\uff50ikopiko"),
        ("perudo", "Liar’s Dice"),
        ("preset: classic, calza: false", "Preset: Classic, CALZA: No"),
        ("wins", "Wins"),
        ("[steady]", "steady"),
        ("  - steady\n", "  -\n  - steady\n"),
        *(
            ("10000", n)
            for n in ["1e4", "1.0E+4", "10,000", "10_000", "10 000", "'10000'", "010000"]
        ),
        ("players: 4", "players: 4.0"),
        *(("seconds: 0.5", f"seconds: {n}") for n in [".5", "0,5", "0,500", "500 ms", "0.5s"]),
        *(("2048", n) for n in ["2 GB", "2048MB", "2,048"]),
        ("move_seconds: 0.5\n  memory_mb: 2048", "{move_seconds: 0,5, memory_mb: 2,048}"),
        ("move_seconds: 0.5", "<<: {move_seconds: 0.5, memory_mb: 64}"),
    ],
)
def test_other_spellings(read, clean, typed):
    assert clean in CLEAN
    assert meaning(read(CLEAN.replace(clean, typed))) == meaning(read(CLEAN))


@pytest.mark.parametrize("seed", ["010", "1e3", "1:30", "off", "2026-13-45", "0x10", "9" * 60])
def test_a_seed_keeps_its_text(read, seed):
    assert read(f"{SMALL}seed: {seed}").seed == seed


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("1e3", 1000),
        ("1.0", 1.0),
        ("1e-3", 0.001),
        ("1e30", 1e30),
        ("10,000", 10000),
        ("010", 10),
        ("0xff", 255),
        ("-9223372036854775808", -(2**63)),
        ("Off", False),
        ("'off'", "off"),
        ("!!str 5", "5"),
        ("n", "n"),
        ("~", None),
        ("1:30", "1:30"),
        ("2026-13-45", "2026-13-45"),
        ('"a\tb"', "a\tb"),
        ('"\\ud83c\\udfb2"', "🎲"),
        ("{1: [100,200], true: X}", {"1": [100, 200], "true": "X"}),
    ],
)
def test_params_are_json_data(read, typed, value):
    league = read(f"divisions: [perudo]\nbots:\n- use: a\n  params:\n    Key: {typed}\n")
    assert repr(league.bots[0].params) == repr({"Key": value})


def test_params_written_by_json_and_by_pyyaml_come_back_unchanged(read):
    rng = random.Random(1)

    def data(depth):
        words = ["", "no", "010", "a: b", "é", "x y", "#", "null", "*", "1.5", "a\nb"]
        leaves = [rng.choice(words), rng.randint(-(10**12), 10**12), rng.random(), True, None]
        if depth == 0:
            return rng.choice(leaves)
        inner = [data(rng.randrange(depth)) for _ in range(3)]
        return rng.choice([inner, dict(zip(rng.sample(words, 3), inner, strict=True))])

    for _ in range(40):
        params = {"value": data(3)}
        config = {"bots": [{"use": "a", "params": params}], "divisions": ["perudo"]}
        for text in (json.dumps(config, indent="\t"), yaml.safe_dump(config)):
            assert read(text).bots[0].params == params


@pytest.mark.parametrize(("file", "name"), [("...yaml", "league"), (".a b.yaml", "a b")])
def test_a_default_name_is_made_safe(read, file, name):
    assert read(SMALL, file).name == name


def test_a_name_may_hold_a_joined_emoji(read):
    assert read(f"{SMALL}name: Club 👨\u200d🔧").name == "Club 👨\u200d🔧"


def test_a_mangled_config_is_read_or_refused_by_line(read):
    rng = random.Random(2)
    pieces = [*"\t\n:-[]{}*&!|>'\"#%,?\\\0", "<<: ", "&a ", "*a", "1e999", '"\\U99999999"', "---\n"]
    refused = 0
    for _ in range(500):
        text = CLEAN
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(pieces) + text[at + rng.randrange(8) :]
        try:
            read(text)
        except UsageError as error:
            refused += 1
            assert re.fullmatch(r"league\.yaml:\d+: .+[.?]", str(error))
    assert 250 < refused < 500


def test_the_dataclasses_load_no_parser():
    code = "import sys, arena.config.league; print({'yaml', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
