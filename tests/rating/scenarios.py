"""The leagues that the coverage benchmark and the quick coverage tests play."""

import itertools
from dataclasses import replace

import numpy as np

from tests.rating.fields import Field
from tests.rating.grown import GROWN
from tests.rating.leagues import League, cyclic, fixed, gauntlet, round_robin

SIX, EIGHT, TWENTY = (np.linspace(-150, 150, bots) for bots in (6, 8, 20))
SHUFFLED = TWENTY[[4, 19, 6, 2, 13, 16, 3, 11, 10, 8, 0, 12, 7, 5, 18, 17, 14, 9, 1, 15]]
PAIRS = list(itertools.combinations(range(6), 2))
ISLANDS = {pair: 200 for pair in PAIRS if pair[0] // 3 == pair[1] // 3}
LOPSIDED = dict(zip(PAIRS, itertools.cycle([2, 200, 10, 40]), strict=False))
PANEL_AND_CLASS = [-200, 0, 100, 200, *EIGHT]

TWO_SEATS = League(SIX, round_robin(6, 2, 100))
FOUR_SEATS = League(SIX, round_robin(6, 4, 25))
HOPELESS = replace(TWO_SEATS, elos=[-1100, -100, -50, 0, 50, 100])
EQUALS = League(np.linspace(0, 0.1, 8), round_robin(8, 2, 70))

# Every bot plays 500 matches or more.
USUAL = {
    "Two seats": TWO_SEATS,
    "Mirrored deals, luck mostly shared": replace(TWO_SEATS, shared_luck=0.8),
    "An anchor": replace(TWO_SEATS, anchor=2),
    "Eight equal bots": EQUALS,
    "Four seats": FOUR_SEATS,
    "Seven seats": League(EIGHT, round_robin(8, 7, 20)),
    "Four seats, `score: wins`": replace(FOUR_SEATS, score="wins"),
    "Two seats, many ties": replace(TWO_SEATS, tie_width=2),
    "Four seats, many ties": replace(FOUR_SEATS, tie_width=2),
    "A hopeless bot": HOPELESS,
    "A hopeless bot, four seats": replace(FOUR_SEATS, elos=HOPELESS.elos),
    "Unbalanced: 2 to 200 deals a pair": League(SIX, fixed(LOPSIDED)),
    "Sampled line-ups, neighbours matter": League(
        SHUFFLED, cyclic(20, 4, bases=20, deals=3), neighbour_effect=0.5
    ),
    "The same, bots listed by strength": League(
        TWENTY, cyclic(20, 4, bases=20, deals=3), neighbour_effect=0.5
    ),
    "Gauntlet, two seats": League(PANEL_AND_CLASS, gauntlet(4, 8, 2, 100), 0.8),
    "Gauntlet, four seats": League(PANEL_AND_CLASS, gauntlet(4, 8, 4, 50), 0.8),
    "Gauntlet, luck shared by all challengers": League(
        PANEL_AND_CLASS, gauntlet(4, 8, 2, 100), 0.6, luck_follows="bot"
    ),
    **GROWN,
}

HARD = {
    "Near-clones 5 Elo apart": League([0, 5], round_robin(2, 2, 200), shared_luck=0.995),
    "Two bots, 5 deals": League([0, 50], round_robin(2, 2, 5)),
    "Two bots 400 Elo apart, 20 deals": League([0, 400], round_robin(2, 2, 20)),
    "A bot that scores in one league of seven": League(
        [-1260, -100, -50, 0, 50, 100], round_robin(6, 2, 20)
    ),
    "A weak bot whose luck comes in whole deals, seven seats": League(
        [-750, *np.linspace(-100, 100, 7)], round_robin(8, 7, 20), 0.7, luck_follows="bot"
    ),
    "Six bots, 2 deals a pair": League(SIX, round_robin(6, 2, 2)),
    "Seven seats, 8 deals": League(EIGHT, round_robin(8, 7, 1)),
    "Seven seats, 8 deals, `score: wins`": League(EIGHT, round_robin(8, 7, 1), score="wins"),
    "A ladder of 300 Elo steps": League(np.arange(6) * 300, round_robin(6, 2, 20)),
    "Two groups linked by 4 deals": League(SIX, fixed({**ISLANDS, (2, 3): 4})),
    "Two groups linked by 15 deals": League(SIX, fixed({**ISLANDS, (2, 3): 15})),
    "3 base line-ups, neighbours matter": League(
        SHUFFLED, cyclic(20, 4, bases=3, deals=10), neighbour_effect=0.5
    ),
    "3 base line-ups, bots listed by strength": League(
        TWENTY, cyclic(20, 4, bases=3, deals=10), neighbour_effect=0.5
    ),
    "Gauntlet, 10 deals": League(SIX, gauntlet(1, 5, 2, 10), 0.6, luck_follows="bot"),
}

LUCKY = Field(tuple(SIX), dice=0.95, schedule=round_robin(6, 2, 100))
LUCKY_FOUR = replace(LUCKY, seats=4, schedule=round_robin(6, 4, 25))

ADJUSTED = {
    "Two seats": LUCKY,
    "Two seats, luck that knows the bots": replace(LUCKY, dice=0.99, blind=False),
    "Four seats": LUCKY_FOUR,
    "Four seats, `score: wins`": replace(LUCKY_FOUR, score="wins"),
    "A hopeless bot": replace(LUCKY, elos=(-750, -100, -50, 0, 50, 100)),
    "A hopeless bot, `score: wins`": replace(
        LUCKY_FOUR, elos=(-500, -100, -50, 0, 50, 100), score="wins"
    ),
    "Two bots 500 Elo apart": Field((0, 500), dice=0.95, schedule=round_robin(2, 2, 250)),
    "Sixty bots, 2 deals a pair": replace(
        LUCKY, elos=tuple(np.linspace(-300, 300, 60)), schedule=round_robin(60, 2, 2)
    ),
}

OVERALL = {
    "Two divisions that disagree": [TWO_SEATS, replace(FOUR_SEATS, elos=-2 * SIX)],
    "A bot hopeless in both": [HOPELESS, replace(FOUR_SEATS, elos=HOPELESS.elos)],
    "Two small divisions": [League(SIX, round_robin(6, seats, 2)) for seats in (2, 4)],
}

WITHOUT_CYCLES = {
    "Three equal bots": League([0, 0, 0], round_robin(3, 2, 100)),
    "Eight equal bots": EQUALS,
    "Six equal bots, four seats": replace(FOUR_SEATS, elos=np.zeros(6)),
    "Three bots 25 Elo apart": League([0, 25, 50], round_robin(3, 2, 200)),
}
