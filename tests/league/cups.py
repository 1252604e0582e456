"""Checking a cup's report against its exported matches, by the rules as the manual states them."""

from collections import Counter

MOST_EXTRA_DEALS = 10


def points_in(match, score):
    places = dict(zip(match["bots"], match["places"], strict=True))
    if score == "wins":
        shared = match["places"].count(1) > 1
        return {bot: (place == 1) * (0.5 if shared else 1) for bot, place in places.items()}
    return {
        bot: sum(1 if own < places[o] else 0.5 * (own == places[o]) for o in places if o != bot)
        for bot, own in places.items()
    }


def order_of(heat, matches, division, deals, cuts, strikes, limit):
    """The heat's bots from best to worst. Also checks that it stopped when it should."""
    points, out, seats = Counter(), [], len(heat["bots"])
    seed = dict(zip(heat["bots"], heat["seeds"], strict=True))
    assert deals * seats <= len(heat["matches"]) <= (deals + MOST_EXTRA_DEALS) * seats
    for number, match in enumerate(map(matches.pop, heat["matches"]), 1):
        assert sorted(match["bots"]) == sorted(heat["bots"]) and seats == division["players"]
        points.update(points_in(match, division["score"]))
        for fault in match["faults"]:
            if fault["kind"] in ("timeout", "memory", "crash"):
                strikes[bot := match["bots"][fault["seat"]]] += 1
                out += [bot] * (strikes[bot] > limit and bot not in out)
        order = [*sorted(seed.keys() - out, key=lambda b: (-points[b], seed[b])), *reversed(out)]
        level = any(
            order[cut] not in out and points[order[cut - 1]] == points[order[cut]] for cut in cuts
        )
        if number >= deals * seats and not number % seats:
            goes_on = level and number < (deals + MOST_EXTRA_DEALS) * seats
            assert goes_on == (number < len(heat["matches"]))
    assert heat["points"] == [points[bot] for bot in heat["bots"]]
    return order


def check_cup(division, exported, deals, limit=25):
    """Check every heat and place of a cup in report.json, and return its bots by seed."""
    matches = {m["id"]: m for m in exported if m["division"] == division["name"]}
    *earlier, last = division["bracket"]
    first, seats, strikes = division["bracket"][0]["heats"], division["players"], Counter()
    seeds = {s: bot for heat in first for s, bot in zip(heat["seeds"], heat["bots"], strict=True)}
    assert sorted(seeds) == list(range(1, len(set(seeds.values())) + 1))
    alive, ranks, losers = set(seeds.values()), {}, []
    for stage in earlier:
        assert sorted(bot for heat in stage["heats"] for bot in heat["bots"]) == sorted(alive)
        byes = [heat["seeds"][0] for heat in stage["heats"] if not heat["matches"]]
        if stage is earlier[0]:
            assert sorted(byes) == list(range(1, len(byes) + 1))
        losers = []
        for heat in stage["heats"]:
            assert [seeds[seed] for seed in heat["seeds"]] == heat["bots"]
            assert not {1, 2} <= set(heat["seeds"])
            order, places = heat["bots"], len(heat["through"])
            if heat["matches"]:
                assert places == seats // 2 or stage["name"] == "Play-in"
                order = order_of(heat, matches, division, deals, [places], strikes, limit)
            assert heat["through"] == order[:places]
            losers += order[places:]
        alive -= set(losers)
        ranks |= dict.fromkeys(losers, len(alive) + 1)

    final, *play_off = last["heats"]
    assert set(final["bots"]) == alive
    podium = order_of(final, matches, division, deals, range(1, min(seats, 4)), strikes, limit)
    assert len(play_off) == (seats == 2 and len(seeds) >= 4)
    for heat in play_off:
        assert sorted(heat["bots"]) == sorted(losers)
        podium += order_of(heat, matches, division, deals, [1], strikes, limit)
    ranks |= {bot: rank for rank, bot in enumerate(podium, 1)}
    assert [division["champion"]] == final["through"] == podium[:1]
    assert sorted((x["bot"], x["rank"]) for x in division["ranking"]) == sorted(ranks.items())
    assert {line["elo"] for line in division["ranking"]} == {None}
    assert not matches, "a match belongs to no heat"
    return [seeds[seed] for seed in sorted(seeds)]
