"""Simulates the Perudo matches that the luck network learns from.

The players are the sample bots, the starter, `steady`, and rule-of-thumb bots with random styles.
"""

from functools import cache
from pathlib import Path
from random import Random

from arena import Bot
from arena.games import Event, Faulted, RandomDice
from arena.games.perudo import JOKER, Action, Bid, Calza, Challenge, Rules, State, View
from arena.games.perudo.game import Perudo
from arena.house.starters.perudo import Starter
from arena.house.steady import SteadyPerudo
from arena.plugins.bot import make_bot
from arena.plugins.entrant import Plugin
from arena.plugins.loader import load_bots

SAMPLES = Path(__file__).resolve().parents[2] / "bots"
_IMPROVISERS = 0.4  # the share of seats that `Improviser` plays
_FORFEITS = 0.02  # the share of larger tables with a seat that plays fallback moves


def bots_in(folder: Path, game: str) -> dict[str, type[Bot]]:
    """Load the entries in `folder` into this process, and return the bot classes that play `game`,
    by entry name."""
    found = {}
    for path in sorted(folder.glob("[!_.]*")):
        if path.is_dir():
            kinds = load_bots(Plugin("folder", "", ""), path)
        else:
            kinds = load_bots(Plugin("file", path.name, ""), folder)
        if game in kinds:
            found[path.stem] = kinds[game]
    return found


class Improviser(Bot):
    """A rule-of-thumb Perudo bot whose style is drawn at random for each match.

    It judges a bid by its margin: the matching dice that it expects, less the dice that the bid
    needs.
    """

    def __init__(self) -> None:
        rng = self.rng

        def trait(low: float, high: float, share: float, otherwise: float = 0.0) -> float:
            return rng.uniform(low, high) if rng.random() < share else otherwise

        self._bluffing = rng.choice([0, 0, 0, 0, 0, 0.15, 0.4, 1])
        self._reach = rng.choice([3, 5, 6, 6, 8, 12, 18])
        self._folly = rng.choice([0] * 14 + [0.1, 1])
        self._content = trait(-0.3, 0.7, 0.35, otherwise=99)
        self._ambition = trait(1.1, 1.5, 0.15) + rng.uniform(-0.02, 0.02)
        self._trust = trait(0.2, 1, 0.4)
        self._hope = rng.uniform(0.8, 1.1)
        self._weighing = rng.random() < 0.5
        self._patience = rng.uniform(-0.1, 0.9)

    def act(self, view: View) -> Action:
        rng, moves, last = self.rng, view.legal_actions, view.last_bid
        bids = [move for move in moves[: self._reach] if isinstance(move, Bid)]
        if not bids:
            return Challenge()
        hidden = self._hope * (view.total_dice - len(view.dice)) / 6
        expected = [view.dice.count(face) + hidden for face in range(7)]
        if not view.palifico:
            expected[2:] = [count + expected[JOKER] for count in expected[2:]]
        for face in {bid.face for seat, bid in view.bids if seat != view.seat}:
            expected[face] += self._trust

        def margin(bid: Bid) -> float:
            return expected[bid.face] - bid.quantity

        def appeal(bid: Bid) -> float:
            safe = margin(bid) > 0
            return min(margin(bid), self._content) + safe * self._ambition * bid.quantity

        best = max(bids, key=appeal)
        if last:
            if isinstance(moves[-1], Calza) and abs(margin(last)) < 0.1 * self._patience:
                return Calza()
            if margin(last) + self._weighing * margin(best) < -self._patience - self._weighing / 2:
                return Challenge()
        if rng.random() < self._folly:
            return rng.choice(moves)
        return rng.choice(bids[:6]) if rng.random() < self._bluffing else best


@cache
def _known_bots() -> list[type[Bot]]:
    return [*bots_in(SAMPLES, "perudo").values(), SteadyPerudo, Starter]


def play(rules: Rules, seats: int, rng: Random) -> list[Event]:
    """Play one Perudo match between bots drawn at random, and return its events."""
    known = _known_bots()
    kinds = [Improviser if rng.random() < _IMPROVISERS else rng.choice(known) for _ in range(seats)]
    bots = [make_bot(kind, {}, rng.getrandbits(32), 1) for kind in kinds]
    moves = [bot.act for bot in bots]
    state, told = State.start(rules, seats, RandomDice(rng)), [0] * seats
    if seats > 2 and rng.random() < _FORFEITS:
        moves[0] = Perudo().fallback
        state.events.append(Faulted(0, "error"))
    while (seat := state.to_move) is not None:
        for event in state.events[told[seat] :]:
            if not event.private:
                bots[seat].observe(event)
        told[seat] = len(state.events)
        state.apply(moves[seat](state.view()))
    return state.events
