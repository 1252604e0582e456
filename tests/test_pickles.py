"""A pickle names each class by its module, so a class that a bot can pickle must never move."""

import pkgutil

import pytest

# As pickled by Arena 0.2: views, moves, events, states, dice and the house bots.
RELEASED = {
    "api": "MatchResult",
    "games.dice": "RandomDice SeededDice",
    "games.perudo.bidding": "Bid Calza Challenge Rules",
    "games.perudo.events": "BidMade CalledCalza Challenged Revealed RoundBegan",
    "games.perudo.rules": "State View",
    "games.pikopiko.events": "Busted Kept Rolled Took",
    "games.pikopiko.rules": "Keep Rules State View",
    "games.values": "Faulted",
    "house.expert.perudo.bot": "Expert HardenedExpert",
    "house.expert.pikopiko.player": "Expert _Turn",
    "house.expert.pikopiko.turn": "Plan",
    "house.random": "Random",
    "house.steady": "SteadyPerudo SteadyPikoPiko",
    "plugins.bot": "Bot",
}


@pytest.mark.parametrize("module", RELEASED)
def test_a_released_class_is_where_its_pickles_look(module):
    for name in RELEASED[module].split():
        assert isinstance(pkgutil.resolve_name(f"arena.{module}:{name}"), type)
