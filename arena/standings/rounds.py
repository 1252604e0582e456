"""Put the rankings of a contest's rounds on one Elo scale.

A ranking is centred on its own field, so an unchanged bot's Elo sinks as its rivals improve. Each
round is therefore shifted so that the bot versions it shares with earlier rounds keep their Elo.
The first round is not shifted, and a new round never changes an earlier one.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from arena.store.records import Round

_ELOS = ("elo", "low", "high")
_UNBOUNDED_WIDTH = 1e4


@dataclass(frozen=True)
class RoundRanking:
    """The ranking of one division in one round, shifted onto the scale of earlier rounds."""

    round: str
    division: str
    ranking: tuple[dict[str, Any], ...]
    """The ranking's lines as in report.json, with `shift` added to each Elo and its interval."""
    shift: float
    linked: bool
    """Whether a bot version is shared with an earlier round. If not, a new scale begins here."""


def on_one_scale(rounds: Iterable[Round]) -> list[RoundRanking]:
    """Return each division's ranking in each round, shifted so that Elo compares across rounds.

    `rounds` must be in order, oldest first, and so is the result.
    """
    rankings = []
    last_seen: dict[str, dict[tuple[str, int], dict[str, Any]]] = {}
    for kept in rounds:
        for division in kept.rankings:
            alike = repr([division[key] for key in ("name", "game", "players", "rules", "score")])
            earlier = last_seen.setdefault(alike, {})
            # Elo does not compare across groups that never met.
            main = [line for line in division["ranking"] if line["group"] == 1]
            pairs = [(earlier[_version(now)], now) for now in main if _version(now) in earlier]
            shift = round(_mean_elo_drop(pairs), 1) + 0.0
            ranking = tuple(_shifted(line, shift) for line in division["ranking"])
            if main and not pairs:
                earlier.clear()
            earlier.update({_version(line): line for line in ranking if line["group"] == 1})
            rankings.append(RoundRanking(kept.name, division["name"], ranking, shift, bool(pairs)))
    return rankings


def _version(line: dict[str, Any]) -> tuple[str, int]:
    return line["bot"], line["version"]


def _mean_elo_drop(pairs: list[tuple[dict[str, Any], dict[str, Any]]]) -> float:
    """Return the weighted mean of how much Elo the same bots lost between two rounds of a contest.

    Each pair is one bot's earlier and later row in the rankings. A pair with narrower intervals
    weighs more. An unchanged anchor (the bot pinned at 1500) has an interval of no width, so it
    alone decides the result.
    """
    weights = [1 / (_width(then) ** 2 + _width(now) ** 2 + 1e-6) for then, now in pairs]
    falls = (then["elo"] - now["elo"] for then, now in pairs)
    return float(
        sum(w * fall for w, fall in zip(weights, falls, strict=True)) / (sum(weights) or 1)
    )


def _width(line: dict[str, Any]) -> float:
    bounded = line["low"] is not None and line["high"] is not None
    return float(line["high"] - line["low"]) if bounded else _UNBOUNDED_WIDTH


def _shifted(line: dict[str, Any], shift: float) -> dict[str, Any]:
    return line | {key: round(line[key] + shift, 1) for key in _ELOS if line[key] is not None}
