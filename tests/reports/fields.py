"""Reported leagues with scripted results, of the sizes and shapes that strain a page."""

import random
from dataclasses import replace

from arena.reports import report_data
from arena.reports.files import write_formats
from arena.standings.rounds import on_one_scale
from arena.store.records import Round
from tests.reports import stores

TWINS = ("team_rocket_cs101_alpha", "team_rocket_cs101_beta")


def summary_of_field(folder, size, titles, deals, **more):
    """The last fifth of a large field trails off. Two names share a long beginning."""
    rng = random.Random(size)
    bots = [*TWINS, *(f"student-{n:02}" for n in range(2, size))]
    elos = {bot: rng.gauss(0, 80) - 60 * max(0, n - 0.8 * size) for n, bot in enumerate(bots)}

    def places(seated, deal):
        chance = 1 / (1 + 10 ** ((elos[seated[1]] - elos[seated[0]]) / 400))
        return (1, 2) if rng.random() < chance else (2, 1)

    divisions = [stores.division("perudo", bots, name=t, twin=n) for n, t in enumerate(titles)]
    if more:
        divisions[-1] = stores.division("perudo", bots, name=titles[-1], **more)
    stores.build(folder, divisions, elos, deals, player=stores.scripted(places))
    return stores.summary_of(folder)


def crowded(folder):
    """Five divisions with long names, the last of them a gauntlet."""
    titles = [f"perudo-classic-table-{n}" for n in range(1, 6)]
    summary = summary_of_field(folder, 18, titles, 3, design="gauntlet", opponents=("student-02",))
    write_formats(summary, folder)
    return folder / "report.html"


def with_rounds(folder, size, count):
    """In each round, every third bot hands in a new version."""
    summary = summary_of_field(folder, size, ["perudo-2p"], max(3, 200 // size))
    (final,) = report_data(summary)["divisions"]
    rng, lines, rounds = random.Random(count), final["ranking"], []
    for week in range(1, count + 1):
        lines = [dict(line) for line in lines]
        for line in lines[week % 3 :: 3] if week > 1 else ():
            gain = rng.gauss(25, 40)
            line.update({key: line[key] and line[key] + gain for key in ("elo", "low", "high")})
            line["version"] += 1
        rounds.append(Round(f"week-{week}", week, [final | {"ranking": lines}]))
    write_formats(replace(summary, rounds=tuple(on_one_scale(rounds))), folder)
    return folder / "report.html"
