"""A line of commentary on each event of a match, for an audience, and how long it needs.

Nothing here looks ahead: a line, its length and its interest follow from the match so far. So the
pace of a replay cannot tell the audience how it will end.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from arena.games import Event, Game, pikopiko
from arena.games.perudo import events as perudo_events
from arena.games.perudo.words import say_bid
from arena.games.pikopiko import events as pikopiko_events
from arena.games.pikopiko.rules import TILES


class Interest(IntEnum):
    """How much an event matters. A shorter replay leaves out the lower levels."""

    ROUTINE = 0
    MINOR = 1
    MAJOR = 2
    CLIMAX = 3
    """Any event once the end of the match is in sight, and any forfeit."""


class Remark(NamedTuple):
    """The commentary on one event. With no `text`, the game's own description serves."""

    interest: Interest
    seconds: float
    text: str = ""


def commentary(game: Game, events: Sequence[Event], names: Sequence[str]) -> Iterator[Remark]:
    """Yield a remark for each event. A game with no commentator is shown whole, at an even pace."""
    if game.name == "perudo":
        return _perudo(events, names)
    if game.name == "pikopiko":
        return _pikopiko(events, names)
    return (Remark(Interest.CLIMAX, 0.6) for _ in events)


def _perudo(events: Sequence[Event], names: Sequence[str]) -> Iterator[Remark]:
    bid = perudo_events.BidMade(0, 0, 1)
    minor, major = Interest.MINOR, Interest.MAJOR
    for event in events:
        match event:
            case perudo_events.RoundBegan(opener, palifico, cups):
                left = {names[seat]: len(cup) for seat, cup in enumerate(cups) if cup}
                last_die = [name for name, dice in left.items() if dice == 1]
                is_climax = len(left) == 2 and last_die
                minor = Interest.CLIMAX if is_climax else Interest.MINOR
                major = max(minor, Interest.MAJOR)
                text = f"{'Palifico! ' * palifico}{names[opener]} opens."
                if is_climax:
                    text = "One die each!" if last_die[1:] else f"{last_die[0]} has one die left."
                yield Remark(minor, 1.0, text)
            case perudo_events.BidMade():
                bid = event
                yield Remark(minor, 0.8)
            case perudo_events.Challenged(seat) | perudo_events.CalledCalza(seat):
                call = "No way" if isinstance(event, perudo_events.Challenged) else "Exactly"
                claim = f"{names[bid.seat]} says {say_bid(bid.quantity, bid.face)}"
                yield Remark(major, 1.2, f"{claim}. “{call}!” says {names[seat]}.")
            case perudo_events.Revealed():
                yield Remark(major, 1.5, _cups_up(event, bid, names))
            case _:
                yield Remark(Interest.CLIMAX, 2.5)


def _cups_up(
    shown: perudo_events.Revealed, bid: perudo_events.BidMade, names: Sequence[str]
) -> str:
    found = say_bid(shown.count, bid.face) if shown.count else "None at all"
    if shown.loser is None:
        gain = "" if shown.gainer is None else f" {names[shown.gainer]} gains a die."
        return f"Exactly {found}!{gain}"
    only = "Only " * (0 < shown.count < bid.quantity)
    loss = "is out" if len(shown.dice[shown.loser]) == 1 else "loses a die"
    return f"{only}{found}! {names[shown.loser]} {loss}."


def _pikopiko(events: Sequence[Event], names: Sequence[str]) -> Iterator[Remark]:
    on_grill, held = len(TILES), [0] * len(names)
    for event in events:
        first, second = sorted(held, reverse=True)[:2]
        # The last tile can end the match, and is worth following if it could change the lead.
        is_climax = on_grill == 1 and first - second <= pikopiko.worms(max(TILES))
        major = Interest.CLIMAX if on_grill <= 2 else Interest.MAJOR
        match event:
            case pikopiko_events.Rolled() | pikopiko_events.Kept():
                yield Remark(Interest.CLIMAX if is_climax else Interest.ROUTINE, 0.7)
            case pikopiko_events.Took(seat, tile, victim):
                was_ahead = held[seat] == first > second
                held[seat] += pikopiko.worms(tile)
                if victim is None:
                    on_grill -= 1
                    text = f"{names[seat]} takes {tile}"
                else:
                    held[victim] -= pikopiko.worms(tile)
                    text = f"{names[seat]} steals {tile} from {names[victim]}"
                leads = not was_ahead and sum(each >= held[seat] for each in held) == 1
                seconds = 1.1 if leads or victim is not None else 0.6
                yield Remark(major, seconds, text + (", and leads!" if leads else "."))
            case pikopiko_events.Busted(seat, returned, flipped):
                on_grill += (returned is not None) - (flipped is not None)
                held[seat] -= pikopiko.worms(returned) if returned else 0
                loss = f"loses {returned}" if returned else "gets nothing"
                interest = major if returned or is_climax else Interest.ROUTINE
                yield Remark(interest, 0.8, f"Bust! {names[seat]} {loss}.")
            case _:
                yield Remark(Interest.CLIMAX, 2.5)
