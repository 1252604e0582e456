"""The Perudo expert's play, and its verdict on other players' moves."""

from typing import Any

from arena import Bot
from arena.games.perudo import Action, Bid, Calza, View
from arena.house.expert.advice import Advice
from arena.house.expert.perudo.appraisal import Appraisal, Price
from arena.house.expert.perudo.endgames import Mix, solved_mix
from arena.house.expert.perudo.habits import Habits, RevealedRound
from arena.house.expert.perudo.network import HARDENED_FILE, WEIGHTS_FILE, shipped_weights
from arena.house.expert.perudo.stakes import stake


class Expert(Bot):
    """The Perudo bot of `expert@1`, which draws each move from a mixed strategy.

    The strategy comes from a network, learnt by self-play, that reads the bids in the light of each
    rival's habits. Once two players have three dice or fewer between them, a solved strategy takes
    over.
    """

    game = "perudo"
    _network_file = WEIGHTS_FILE

    def __init__(self) -> None:
        self._habits = Habits()
        self._bids: list[tuple[int, int, int]] = []
        self._caller = 0
        self._unread: list[RevealedRound] = []
        self._forfeited: set[int] = set()

    def observe(self, event: Any) -> None:
        match event.type:
            case "bid":
                self._bids.append((event.seat, event.quantity, event.face))
            case "challenge" | "calza":
                self._caller = event.seat
            case "reveal":
                self._unread.append(
                    RevealedRound(self._bids, self._caller, event.dice, event.loser)
                )
                self._bids = []
            case "fault":
                self._forfeited.add(event.seat)

    def act(self, view: View) -> Action:
        mix = self.mix(view)
        return self.rng.choices(list(mix), list(mix.values()))[0]

    def mix(self, view: View) -> Mix:
        """Return the mixed strategy for this view: the moves that `act` draws from, with their
        chances."""
        if len(view.legal_actions) == 1:
            return {view.legal_actions[0]: 1.0}
        if self._next_has_forfeited(view):
            return {self._appraise(view).safest(): 1.0}
        return solved_mix(view) or self._appraise(view).mix()

    def review(self, view: View, played: Action) -> Advice:
        """Compare `played` with the expert's move, and estimate the chance of winning that it lost.

        A move that the expert would sometimes play costs nothing.
        """
        if len(view.legal_actions) == 1:
            return Advice(played, 0.0, True, "It was the only legal move.")
        mix = self.mix(view)
        if played in mix:
            return Advice(played, 0.0, False, f"The expert plays it {mix[played]:.0%} of the time.")
        best = max(mix, key=mix.__getitem__)
        prices = map(self._appraise(view).price, (played, best))
        if self._next_has_forfeited(view):
            prices = map(_as_if_challenged, prices)
        theirs, ours = prices
        cost = (_clip(ours.value) - _clip(theirs.value)) * stake(view.dice_counts, view.seat)
        why = (
            f"The {played.type} that was played {_describe(played, theirs)}. "
            f"The expert's {best.type} {_describe(best, ours)}. These figures are estimates."
        )
        return Advice(best, _clip(cost), False, why)

    def _appraise(self, view: View) -> Appraisal:
        # Learn from finished rounds here, since that needs the rules and `observe` has no view.
        for finished in self._unread:
            self._habits.learn(finished, view.rules)
        self._unread.clear()
        return Appraisal(view, self._habits, shipped_weights(self._network_file))

    def _next_has_forfeited(self, view: View) -> bool:
        """Return whether the next player still in has forfeited.

        The referee plays a forfeited seat, and challenges every bid.
        """
        if not self._forfeited:
            return False
        still_in = [seat for seat, dice in enumerate(view.dice_counts) if dice]
        return still_in[(still_in.index(view.seat) + 1) % len(still_in)] in self._forfeited


class HardenedExpert(Expert):
    """The Perudo bot of `expert@2`. Its network is that of `expert@1`, trained further against best
    responses (networks trained to beat it)."""

    _network_file = HARDENED_FILE


def _clip(chance: float) -> float:
    return min(max(chance, 0.0), 1.0)


def _as_if_challenged(price: Price) -> Price:
    """Value a Perudo move that is sure to be challenged by the chance that its claim is true."""
    return Price(price.belief, price.belief)


def _describe(move: Action, price: Price) -> str:
    if isinstance(move, Bid):
        return (
            f"is true {price.belief:.0%} of the time, "
            f"and avoids losing a die in this round {_clip(price.value):.0%} of the time"
        )
    outcome = "is right" if isinstance(move, Calza) else "costs the bidder a die"
    return f"{outcome} {price.belief:.0%} of the time"
