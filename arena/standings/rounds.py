"""Putting a contest's rounds on one scale.

A ranking is centred on its own field, so a bot that stays the same sinks as its rivals improve.
Each round is therefore moved so that the versions it shares with earlier rounds keep their level.
The first round stays as it was, and a new round never changes an earlier one.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from arena.store.records import Round

_ELOS = ("elo", "low", "high")
_UNBOUNDED_WIDTH = 1e4


@dataclass(frozen=True)
class RoundRanking:
    """One division in one round."""

    round: str
    division: str
    ranking: tuple[dict[str, Any], ...]
    """Lines as in report.json, with `shift` added to their Elo and its interval."""
    shift: float
    linked: bool
    """It shares a version with an earlier round. If not, a new scale begins here."""


def on_one_scale(rounds: Iterable[Round]) -> list[RoundRanking]:
    """Oldest first."""
    rankings = []
    last_seen: dict[str, dict[tuple[str, int], dict[str, Any]]] = {}
    for kept in rounds:
        for division in kept.rankings:
            alike = repr([division[key] for key in ("name", "game", "players", "rules", "score")])
            earlier = last_seen.setdefault(alike, {})
            # Elo does not compare across groups that never met.
            main = [line for line in division["ranking"] if line["group"] == 1]
            pairs = [(earlier[_version(now)], now) for now in main if _version(now) in earlier]
            shift = round(_mean_fall(pairs), 1) + 0.0
            ranking = tuple(_shifted(line, shift) for line in division["ranking"])
            if main and not pairs:
                earlier.clear()
            earlier.update({_version(line): line for line in ranking if line["group"] == 1})
            rankings.append(RoundRanking(kept.name, division["name"], ranking, shift, bool(pairs)))
    return rankings


def _version(line: dict[str, Any]) -> tuple[str, int]:
    return line["bot"], line["version"]


def _mean_fall(pairs: list[tuple[dict[str, Any], dict[str, Any]]]) -> float:
    """Each counts by how well it was measured, so an anchor that has not changed decides alone."""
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
