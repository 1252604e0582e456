"""Results folders made without a league: real games, played by simple policies of set skill."""

import random
import subprocess
import sys
from itertools import combinations

import msgspec

from arena.formats import format_of
from arena.games.options import options_of
from arena.games.registry import find_game
from arena.match import Fault, Limits, Match
from arena.match.rows import MatchRow, encode, row_of, seated
from arena.match.seeds import deal_key, dice_key, table_key
from arena.plugins.entrant import Entrant, Plugin
from arena.reports import summarise
from arena.store.archive import open_archive
from arena.store.database import STORE_NAME
from arena.store.records import Division, Manifest
from arena.store.writer import NewLineup, open_writer

SEED = "5f0c1d9e-the-secret-seed"
HOSTILE_TEXT = "</script><img src=x onerror=alert(1)>[bold]\x1b[2J\u202e{{7*7}}\n# [a](b) | `c`"
HOSTILE_NAMES = (
    "</script><script>alert(1)</script>",
    '" onmouseover="alert(1)',
    "=1+1",
    "[red]a|b[/]\x1b]0;x\x07",
    "<!--<script>",
    "名前" * 30,
)


def division(game, bots, players=2, **more):
    rules = options_of(find_game(game).default_rules)
    name = more.pop("name", f"{game}-{players}p")
    format = "gauntlet" if more.get("design") == "gauntlet" else "round-robin"
    return Division(
        name, game, 1, players, rules, entrants=tuple(sorted(bots)), format=format, **more
    )


def sensible(view):
    if hasattr(view, "bids"):

        def surplus(bid):
            own = sum(die in (bid.face, 1) for die in view.dice)
            return (
                own
                + (view.total_dice - len(view.dice)) / (6 if bid.face == 1 else 3)
                - bid.quantity
            )

        bids = [action for action in view.legal_actions if action.type == "bid"]
        if not bids or (view.last_bid and surplus(view.last_bid) < 0):
            return next(action for action in view.legal_actions if action.type == "challenge")
        return max(bids[:18], key=surplus)

    def worth(keep):
        gain = min(keep.face, 5) * view.roll.count(keep.face)
        ready = (view.has_worm or keep.face == 6) and view.total + gain >= view.grill[0]
        return gain + 6 * (keep.face == 6) - 2 * view.roll.count(keep.face), keep.stop == ready

    return max(view.legal_actions, key=worth)


def play(division, lineup, dice, deal, rotation, skills, faults):
    """One row. A bot of skill s plays sensibly with chance s; `faults` has (chance, Fault)."""
    game, rules = division.game_and_rules()
    key, bots = deal_key(dice, deal), seated(lineup, rotation)
    rng = random.Random(key + bytes([rotation]))
    match = Match(game, rules, len(bots), key)
    doomed = {s for s, bot in enumerate(bots) if bot in faults and rng.random() < faults[bot][0]}
    decisions = [0] * len(bots)
    while (seat := match.to_move) is not None:
        view = match.view()
        if seat in doomed and decisions[seat] == 2:
            seen, at = game.describe_view(view, bots), len(match.moves)
            match.add_fault(
                msgspec.structs.replace(faults[bots[seat]][1], seat=seat, at=at, view=seen)
            )
            continue
        decisions[seat] += 1
        careful = rng.random() < skills[bots[seat]]
        action = sensible(view) if careful else rng.choice(view.legal_actions)
        match.play(game.actions.index(action))
    work = [(made, made * len(bot) / 10_000) for made, bot in zip(decisions, bots, strict=True)]
    return row_of(match, 0, deal, rotation, work)


def lineups_of(division):
    if division.design == "gauntlet":
        tables = list(combinations(division.opponents, division.players - 1))
        challengers = [bot for bot in division.entrants if bot not in division.opponents]
        return [(bot, *table) for bot in challengers for table in tables]
    if division.design == "sampled":
        rng = random.Random(1)
        drawn = [rng.sample(division.entrants, division.players) for _ in division.entrants * 4]
        return sorted(set(map(tuple, drawn)))
    return list(combinations(division.entrants, division.players))


def build(folder, divisions, skills, deals=4, faults=None, player=play, **manifest):
    """Write a store. `player` may return None for a match that has not been played."""
    entrants = tuple(
        Entrant.of(name, Plugin("file", f"{name}.py", name), {}, f"entries/{name}.py")
        for name in skills
    )
    fields = {
        "name": "league",
        "arena_version": "0.1.0",
        "python_version": "3.11.2",
        "config_path": "configs/league.yaml",
        "config_text": "bots:\n  - ../entries/*\n",
        "seed": SEED,
        "secret": True,
        "sandbox": "confined",
        "limits": Limits(),
        "anchor": None,
        "entrants": entrants,
        "divisions": tuple(
            msgspec.structs.replace(each, schedule=number)
            for number, each in enumerate(divisions, 1)
        ),
        "versions": dict.fromkeys(skills, 1),
        "excluded": (),
        "finished": True,
    } | manifest
    folder.mkdir(parents=True, exist_ok=True)
    (folder / STORE_NAME).unlink(missing_ok=True)
    with open_writer(folder) as store:
        store.add_versions(fields["entrants"])
        store.save_run(Manifest(**fields))
        for played in fields["divisions"]:
            table, names = table_key(fields["seed"], played), format_of(played).dice
            lines = (
                NewLineup(
                    f"{played.schedule} {position}".encode(),
                    bots,
                    (1,) * len(bots),
                    dice_key(table, names(bots)),
                    range(deals),
                )
                for position, bots in enumerate(lineups_of(played))
            )
            rows = (
                (line.id, player(played, line.bots, line.dice, deal, turn, skills, faults or {}))
                for line in store.add_step(played.schedule, lines)
                for deal in range(deals)
                for turn in range(played.players)
            )
            store.add(row._replace(lineup=number) for number, row in rows if row)
    return folder


def fault(kind="error", detail="ZeroDivisionError: division by zero", traceback=""):
    return Fault(0, kind, 0, detail, "", traceback)


def scripted(places_of):
    """A `player` with no game behind it. `places_of(seated bots, deal)` gives the places."""

    def player(division, lineup, dice, deal, rotation, skills, faults):
        places = places_of(seated(lineup, rotation), deal)
        tally = encode([0] * (2 + len(find_game(division.game).counters)) * len(lineup))
        return places and MatchRow(0, deal, rotation, encode([]), bytes(places), tally, None, 0)

    return player


def summary_of(folder):
    with open_archive(folder) as archive:
        return summarise(archive)


def matches_of(folder):
    with open_archive(folder) as archive:
        return list(archive.matches())


def arena(*arguments):
    command = [sys.executable, "-m", "arena", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
