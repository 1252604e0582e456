"""Feeding matches to the sequential test, and how things stand after each run of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from arena.hosting.limits import STRIKE_KINDS
from arena.kit.compare.deals import Outcome
from arena.rating import Estimate, SequentialTest, Verdict
from arena.store.records import Fault


@dataclass(frozen=True)
class Standing:
    verdict: Verdict = "undecided"
    estimate: Estimate = field(default_factory=lambda: Estimate(0.0, None, None))
    deals: int = 0
    scores: Mapping[float, int] = field(default_factory=dict)
    """How many matches gave the new bot each score."""
    faults: Mapping[tuple[str, str], int] = field(default_factory=dict)
    """By role and kind."""
    first_faults: Mapping[str, Fault] = field(default_factory=dict)
    struck_out: str | None = None
    """The role of a bot whose strikes ended the comparison."""

    @property
    def matches(self) -> int:
        return sum(self.scores.values())


class Scorer:
    def __init__(self, test: SequentialTest, matches_a_deal: int, most_strikes: int) -> None:
        self._test, self._matches_a_deal, self._most_strikes = test, matches_a_deal, most_strikes
        self._deal: list[float] = []
        self._scores: Counter[float] = Counter()
        self._faults: Counter[tuple[str, str]] = Counter()
        self._strikes: Counter[str] = Counter()
        self._first_faults: dict[str, Fault] = {}
        self._struck_out: str | None = None

    def follow(self, runs: Iterable[list[Outcome]]) -> Iterator[Standing]:
        """The last is final. No match after the deciding one counts, so it ignores batching."""
        for run in runs:
            for outcome in run:
                self._add(outcome)
                if self._test.done or self._struck_out:
                    yield self._standing(final=True)
                    return
            yield self._standing(final=False)

    def _add(self, outcome: Outcome) -> None:
        self._scores[outcome.score] += 1
        for role, fault in outcome.faults:
            self._faults[role, fault.kind] += 1
            self._first_faults.setdefault(role, fault)
            self._strikes[role] += fault.kind in STRIKE_KINDS
            if self._strikes[role] > self._most_strikes:
                self._struck_out = role
        self._deal.append(outcome.score)
        if len(self._deal) == self._matches_a_deal:
            self._test.add(sum(self._deal) / len(self._deal))
            self._deal.clear()

    def _standing(self, *, final: bool) -> Standing:
        verdict, estimate = self._test.verdict, self._test.estimate()
        if final and verdict == "undecided":
            # The interval holds at any stop, and bounds a wide gap sooner than the verdict does.
            if estimate.low is not None and estimate.low > 0:
                verdict = "better"
            elif estimate.high is not None and estimate.high < 0:
                verdict = "worse"
        return Standing(
            verdict,
            estimate,
            self._test.deals,
            dict(self._scores),
            dict(self._faults),
            dict(self._first_faults),
            self._struck_out,
        )
