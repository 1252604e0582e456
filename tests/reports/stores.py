"""Results folders made without a league: real games, played by simple policies of set skill."""

import random
import subprocess
import sys
from contextlib import closing
from itertools import combinations

import msgspec

from arena.games.dice import SeededDice
from arena.games.options import options_of
from arena.games.registry import find_game
from arena.games.values import Faulted
from arena.hosting.limits import Limits
from arena.plugins.entrant import Entrant, Plugin
from arena.reports import summarise
from arena.store import keys
from arena.store.archive import open_archive
from arena.store.database import STORE_NAME, connect_to_write
from arena.store.match import game_of, places_after, seated
from arena.store.records import Division, Fault, Manifest, Row, encode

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
    return Division(name, game, 1, players, rules, tuple(sorted(bots)), **more)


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
    game, rules = game_of(division)
    key, bots = keys.deal_key(dice, deal), seated(lineup, rotation)
    rng = random.Random(key + bytes([rotation]))
    state = game.start(rules, len(bots), SeededDice(key))
    doomed = {s for s, bot in enumerate(bots) if bot in faults and rng.random() < faults[bot][0]}
    moves, happened, decisions = [], [], [0] * len(bots)
    while (seat := state.to_move) is not None:
        view = state.view()
        if seat in doomed and decisions[seat] == 2:
            doomed.remove(seat)
            seen = game.describe_view(view, bots)
            fault = msgspec.structs.replace(
                faults[bots[seat]][1], seat=seat, at=len(moves), view=seen
            )
            happened.append(fault)
            state.events.append(Faulted(seat, fault.kind))
            if len(happened) == len(bots) - 1:
                break
        if any(fault.seat == seat for fault in happened):
            action = game.fallback(view)
        else:
            decisions[seat] += 1
            careful = rng.random() < skills[bots[seat]]
            action = sensible(view) if careful else rng.choice(view.legal_actions)
        moves.append(game.actions.index(action))
        state.apply(action)
    counts = game.count_style([] if happened else state.events, len(bots))
    tally = [
        number
        for seat, bot in enumerate(bots)
        for number in (decisions[seat], decisions[seat] * 100 * len(bot), *counts[seat])
    ]
    places = bytes(places_after(state, happened, len(bots)))
    stored = encode(moves), places, encode(tally), encode(happened) if happened else None
    return Row(deal, rotation, *stored, keys.seal(key, rotation, stored[0], places, stored[3]))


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
        "divisions": tuple(divisions),
        "excluded": (),
        "finished": True,
    } | manifest
    folder.mkdir(parents=True, exist_ok=True)
    (folder / STORE_NAME).unlink(missing_ok=True)
    with closing(connect_to_write(folder / STORE_NAME)) as store, store:
        text = msgspec.json.encode(Manifest(**fields)).decode()
        store.execute("INSERT INTO meta VALUES ('manifest', ?)", (text,))
        for number, played in enumerate(divisions):
            division_keys = keys.DivisionKeys(fields["seed"], played)
            for position, lineup in enumerate(lineups_of(played)):
                names = msgspec.json.encode(lineup).decode()
                key = f"{number} {position}".encode()
                line = store.execute(
                    "INSERT INTO lineups VALUES (NULL, ?, ?)", (key, names)
                ).lastrowid
                store.execute(
                    "INSERT INTO schedule VALUES (?, ?, ?, ?)", (number, position, line, deals)
                )
                dice = division_keys.dice(lineup)
                rows = (
                    player(played, lineup, dice, deal, rotation, skills, faults or {})
                    for deal in range(deals)
                    for rotation in range(played.players)
                )
                store.executemany(
                    "INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    ((line, *row) for row in rows if row),
                )
    return folder


def fault(kind="error", detail="ZeroDivisionError: division by zero", traceback=""):
    return Fault(0, kind, 0, detail, "", traceback)


def scripted(places_of):
    """A `player` with no game behind it. `places_of(seated bots, deal)` gives the places."""

    def player(division, lineup, dice, deal, rotation, skills, faults):
        places = places_of(seated(lineup, rotation), deal)
        tally = encode([0] * (2 + len(find_game(division.game).counters)) * len(lineup))
        return places and Row(deal, rotation, encode([]), bytes(places), tally, None, 0)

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
