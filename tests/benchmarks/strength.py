"""Prints the strength of the house bot `expert`, measured by `arena run`.

Run it from the project's root: python -m tests.benchmarks.strength GAME

The expert plays each plugin in opponents/GAME alone, and then all of them, `steady` and the
samples in bots/ at larger tables. In Perudo, expert@1 is an opponent too. Training never uses the
referee's dice, so every seed is new.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

OPPONENTS = Path(__file__).resolve().with_name("opponents")
SAMPLES = Path(__file__).resolve().parents[2] / "bots"


def run(options, name, bots, players, matches, **settings):
    """Play one division, and give its ranking from report.json."""
    division = {"game": options.game, "players": players, "matches_per_bot": matches}
    if options.rules:
        division["rules"] = options.rules
    expert = {"use": options.expert, "name": "expert"}
    config = {"seed": options.seed, "bots": [expert, *map(str, bots)], "divisions": [division]}
    path, out = options.out / f"{name}.yaml", options.out / name
    path.write_text(json.dumps(config | settings), encoding="utf-8")
    command = [sys.executable, "-m", "arena", "run", path, "--out", out, "--fresh"]
    if options.workers:
        command += ["--workers", str(options.workers)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        sys.exit(f"arena run failed on {name}:\n{done.stderr}")

    report = json.loads((out / "report.json").read_text(encoding="utf-8"))
    ranking = report["divisions"][0]["ranking"]
    # A forfeit would count as the expert's strength, and a missing bot would flatter its rank.
    faults = {line["bot"]: line["faults"] for line in ranking if any(line["faults"].values())}
    if faults or report["excluded"] or not report["complete"]:
        sys.exit(f"{name} is no fair measure. Faults: {faults}. Excluded: {report['excluded']}.")
    return ranking


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(title, *columns):
    print(f"\n{title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def interval(line, write):
    return " to ".join("?" if line[end] is None else write(line[end]) for end in ("low", "high"))


def chance_against_anchor(elo):
    return f"{1 / (1 + 10 ** ((1500 - elo) / 400)):.1%}"


def duels(options, opponents):
    header("Two seats", "Opponent", "Matches", "Expert wins", "95% interval", "ms a move")
    for name, use in opponents.items():
        ranking = run(options, name, [use], 2, options.matches, anchor=name)
        expert = next(line for line in ranking if line["bot"] == "expert")
        row(
            name,
            f"{expert['matches']:,}",
            f"{expert['wins'] / expert['matches']:.1%}",
            interval(expert, chance_against_anchor),
            f"{expert['move_ms']:.3f}",
        )


def table(options, opponents, players):
    bots = ["steady", *opponents.values(), SAMPLES]
    ranking = run(options, f"{players}-seats", bots, players, options.table_matches)
    columns = "Rank", "Could be", "Bot", "Elo", "95% interval", "Matches", "Wins", "ms a move"
    header(f"{players} seats", *columns)
    for line in ranking:
        row(
            line["rank"],
            f"{line['rank_low']} to {line['rank_high']}",
            line["bot"],
            f"{line['elo']:.0f}",
            interval(line, "{:.0f}".format),
            f"{line['matches']:,}",
            f"{line['wins'] / line['matches']:.1%}",
            f"{line['move_ms']:.3f}",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("game", choices=sorted(path.name for path in OPPONENTS.glob("[!_.]*") if path.is_dir()))
    add("--seats", type=int, nargs="+", default=[2, 4, 6], help="default: 2 4 6")
    add("--against", nargs="+", metavar="NAME", help="only these of the opponents")
    add("--matches", type=int, default=10_000, help="against each opponent, at two seats")
    add("--table-matches", type=int, default=3000, help="for each bot, at larger tables")
    add("--expert", default="expert", help="a version, such as expert@1")
    add("--rules", metavar="PRESET")
    add("--seed", default="strength")
    add("--workers", type=int)
    add("--out", type=Path, help="keep the configs and results in this folder")
    options = parser.parse_args()

    known = {path.stem: path for path in sorted((OPPONENTS / options.game).glob("[!_]*.py"))}
    if options.game == "perudo" and options.expert != "expert@1":
        known["expert@1"] = "expert@1"
    if not set(options.against or ()) <= set(known):
        parser.error(f"--against takes names from: {', '.join(known)}")
    opponents = {name: known[name] for name in options.against or known}
    with tempfile.TemporaryDirectory() as scratch:
        options.out = options.out or Path(scratch)
        options.out.mkdir(parents=True, exist_ok=True)
        for players in options.seats:
            if players == 2:
                duels(options, opponents)
            else:
                table(options, opponents, players)


if __name__ == "__main__":
    main()
