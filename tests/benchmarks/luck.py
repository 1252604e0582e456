"""Measures what taking out the luck gains and costs, and that it favours nobody.

    python -m tests.benchmarks.luck GAME [--only variance held-out cost bias]

Matches are played in this process. Set OPENBLAS_NUM_THREADS=1, since the cost is CPU time.
"""

import argparse
import itertools
import json
import statistics
import sys
import time
from random import Random

import numpy as np

from arena.games.options import make_rules
from arena.games.pikopiko import worms
from arena.games.registry import find_game
from arena.house import expert, steady
from arena.house.luck import measure_luck
from arena.match import Match
from arena.plugins.bot import make_bot
from tests.benchmarks.strength import OPPONENTS, header, row
from training.luck.players import SAMPLES, bots_in

CONTESTED = 0.1  # the least score that leaves a pair's result in doubt
BATCH = 1000
CODES = {
    name: {move: code for code, move in enumerate(find_game(name).actions)}
    for name in ("pikopiko", "perudo")
}


def house_bot(module, game):
    return next(kind for kind in module.arena_bots() if kind.game == game.name)


def play(game, rules, kinds, deal):
    """The places and events of one match. A bot forfeits by giving no move."""
    match = Match(game, rules, len(kinds), deal.encode())
    bots = [make_bot(kind, {}, f"{deal} {seat}", 1) for seat, kind in enumerate(kinds)]
    codes = CODES[game.name]
    while (seat := match.to_move) is not None:
        for event in match.news(seat):
            bots[seat].observe(event)
        if move := bots[seat].act(match.view()):
            match.play(codes[move])
        else:
            match.forfeit(seat, "error", "It gave up.")
    return match.places, match.state.events


def scores(game, rules, lineups, seed):
    """[deal, figure]: the first bot's score against the second, its win, and the luck in each.

    Each line-up is seated at random, and plays one deal in every rotation.
    """
    players, rng, played = len(lineups[0]), Random(seed), []
    for deal, lineup in enumerate(lineups):
        order = rng.sample(range(players), players)
        for turn in range(players):
            seated = order[turn:] + order[:turn]
            places, events = play(game, rules, [lineup[n] for n in seated], f"{seed} {deal}")
            played.append((seated.index(0), seated.index(1), places, events))
    pairs, wins = measure_luck(game, rules, players, [events for *_, events in played])
    figures = [
        ((1 + np.sign(places[j] - places[i])) / 2, places[i] == 1, pairs[m, i, j], wins[m, i])
        for m, (i, j, places, _) in enumerate(played)
    ]
    return np.array(figures, float).reshape(len(lineups), players, -1).mean(axis=1)


def variance(game, options, players, title, field, pairs):
    header(f"{players} seats, {title}", "Pair", "Score", "Variance", "Adjusted", "Cut", "In wins")
    rules, cuts, contested, totals = make_rules(game, options.rules), [], [], np.zeros(2)
    deals = options.matches // players
    for pair in pairs:
        rng, first = Random(str(pair)), [field[name] for name in pair]
        others = list(bots_in(SAMPLES, game.name).values())
        lineups = [first + rng.choices(others, k=players - 2) for _ in range(deals)]
        found = scores(game, rules, lineups, f"{options.seed} {pair}")
        raw, adjusted = found[:, :2].var(axis=0), (found[:, :2] - found[:, 2:]).var(axis=0)
        score, (cut, in_wins) = found[:, 0].mean(), raw / adjusted
        figures = f"{raw[0]:.4f}", f"{adjusted[0]:.4f}", f"{cut:.2f}×", f"{in_wins:.2f}×"
        row(", ".join(pair), f"{score:.1%}", *figures)
        cuts.append(cut)
        contested += [cut] * int(CONTESTED <= score <= 1 - CONTESTED)
        totals += raw[0], adjusted[0]
    print(f"\nMedian {statistics.median(cuts):.2f}×; of the sum {totals[0] / totals[1]:.2f}×.")
    if contested:
        median = statistics.median(contested)
        print(f"Median of {len(contested)} with scores of {CONTESTED:.0%} or more: {median:.2f}×.")


def variances(game, options):
    samples = bots_in(SAMPLES, game.name)
    for players in options.seats:
        variance(game, options, players, "samples", samples, itertools.combinations(samples, 2))


def held_out(game, options):
    strangers = bots_in(OPPONENTS / game.name, game.name) | {"expert": house_bot(expert, game)}
    pairs = itertools.combinations(strangers, 2)
    variance(game, options, 2, "bots that no value was fitted to", strangers, pairs)


def cost(game, options):
    header("CPU time a match", "Seats", "Experts play, ms", "Luck, ms", "Ratio")
    rules = make_rules(game, options.rules)
    for players in options.seats:
        kinds = [house_bot(expert, game)] * players
        measure_luck(game, rules, players, [play(game, rules, kinds, "tables are built once")[1]])
        began = time.process_time()
        matches = [play(game, rules, kinds, f"{options.seed} {n}")[1] for n in range(100)]
        played = time.process_time()
        measure_luck(game, rules, players, matches)
        playing, measuring = played - began, time.process_time() - played
        row(players, f"{playing * 10:.1f}", f"{measuring * 10:.2f}", f"{measuring / playing:.2f}")


def is_losing(view):
    """Behind, and looking at bad dice."""
    if hasattr(view, "stacks"):
        held = [sum(map(worms, stack)) for stack in view.stacks]
        return held[view.seat] < max(held) and max(view.roll) < 5
    return len(view.dice) < max(view.dice_counts) and min(view.dice) > 1


def bias(game, options):
    forfeits = []

    class Quitter(house_bot(steady, game)):
        def act(self, view):
            return forfeits.append(view.seat) if is_losing(view) else super().act(view)

    columns = "Seats", "Matches", "Forfeits", "Score", "In wins"
    header("Mean luck of a bot that forfeits when losing", *columns)
    rules, rng = make_rules(game, options.rules), Random(options.seed)
    rivals = [*bots_in(SAMPLES, game.name).values(), Quitter]
    for players in options.seats:
        share, found = 0.8 if players == 2 else 0.2, []
        forfeits.clear()
        for batch in range(round(share * options.bias_matches / BATCH) or 1):
            deals = range(BATCH // players)
            lineups = [
                [Quitter, *rng.choices(rivals[:-1]), *rng.choices(rivals, k=players - 2)]
                for _ in deals
            ]
            found.append(scores(game, rules, lineups, f"{options.seed} {players} {batch}")[:, 2:])
            luck = np.concatenate(found)
            cells = players, f"{len(luck) * players:,}", f"{len(forfeits):,}", *with_errors(luck)
            print("So far:", *cells, sep="  ", file=sys.stderr)  # a run that is cut short counts
        row(*cells)
    print("\nEach ± is one standard error.")


def with_errors(samples):
    errors = samples.std(axis=0) / len(samples) ** 0.5
    return [f"{m:+.4f} ± {e:.4f}" for m, e in zip(samples.mean(axis=0), errors, strict=True)]


def preset_or_json(text):
    return json.loads(text) if text.startswith("{") else text


def main():
    parts = {"variance": variances, "held-out": held_out, "cost": cost, "bias": bias}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("game", choices=sorted(CODES))
    add("--only", nargs="+", choices=parts, default=list(parts))
    add("--seats", type=int, nargs="+", default=[2, 4], help="default: 2 4")
    add("--matches", type=int, default=1000, help="for each pair")
    add("--bias-matches", type=int, default=100_000, help="4/5 at two seats, 1/5 at others")
    add("--rules", type=preset_or_json, help='a preset, or JSON such as {"max_turns": 6}')
    add("--seed", default="luck")
    options = parser.parse_args()
    for part in options.only:
        parts[part](find_game(options.game), options)


if __name__ == "__main__":
    main()
