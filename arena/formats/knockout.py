"""The knockout format, in which the winners of each heat meet until one champion is left."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from arena.formats.bracket import bracket_for
from arena.formats.format import Format, LineupDeals, Option, TooFewEntrants, lines_beyond
from arena.formats.heat import Heat
from arena.formats.strikes import Strike, StrikeOuts
from arena.games.registry import find_game
from arena.match import Strikes
from arena.match.seeds import hashed, table_key
from arena.standings import Standings
from arena.store.records import Design, Division, Manifest

MOST_SEEDS = 256


class Stage(NamedTuple):
    """The heats that are played side by side, such as the semi-finals. A bye is a heat of one bot.

    At two seats, the last stage has the final and then the play-off for third.
    """

    name: str
    heats: list[Heat]

    @property
    def is_over(self) -> bool:
        return all(heat.order for heat in self.heats)


class Knockout(Format):
    """A format in which bots meet in heats, and only the better half of each table goes on."""

    name, summary = "knockout", "a cup, in which the losers of each heat drop out"
    is_rated, has_draw = False, True
    options = (
        Option("seeded_by", "", "The earlier division that seeds a knockout. Default: by lot."),
        Option(
            "entrants",
            MOST_SEEDS,
            "How many of the best bots of seeded_by play in a knockout. Default: all.",
            2,
            MOST_SEEDS,
        ),
        Option("deals", 5, "The deals in each heat of a knockout.", 1, 100),
    )

    @classmethod
    def mistake_in(cls, options: Mapping[str, Any]) -> tuple[str, str] | None:
        if options["entrants"] != MOST_SEEDS and not options["seeded_by"]:
            return "entrants", (
                "'entrants' takes the best bots of an earlier division. "
                "Name that division with 'seeded_by', or remove 'entrants'."
            )
        return None

    def design(self, names: Sequence[str]) -> Design:
        return "knockout"

    def dice(self, bots: tuple[str, ...]) -> Sequence[str | None]:
        """Give a heat other dice than the same bots have in a league, whatever the table's size."""
        return "\nheat", *bots

    def shortage(self, names: Sequence[str]) -> TooFewEntrants | None:
        """Return why these entrants are too few for a cup, or None if they are enough.

        A field too small for the table plays one smaller final, if the game allows that.
        """
        game = find_game(self.division.game)
        if len(names) >= (least := max(game.players[0], 2)):
            return None
        return TooFewEntrants(f"needs {least} entrants that play {game.name}, and has {len(names)}")

    def draw(self, run: Manifest, ranks: Mapping[str, int | None]) -> Division:
        """Seed the field by the earlier division's ranks. Equal ranks, or none, go by lot."""
        division, source = self.division, self.division.seeded_by
        ranks = ranks if source else dict.fromkeys(division.entrants, 1)
        key = table_key(run.seed, division)
        seeds = sorted(
            (bot for bot in division.entrants if ranks.get(bot)),
            key=lambda bot: (ranks[bot], hashed(key, "lot", bot)),
        )[: division.option("entrants") if source else None]
        if self.shortage(seeds):
            return replace(division, seeds=())
        players, strikes = min(division.players, len(seeds)), run.limits.strikes
        return replace(division, seeds=tuple(seeds), players=players, strikes=strikes)

    def strike_outs(self, strikes: Iterable[Strike], limit: int) -> StrikeOuts:
        """Let nobody leave the division: a strike-out loses its heat, and earlier heats stand."""
        return StrikeOuts([], Strikes(sys.maxsize))

    def next(self, standings: Standings) -> list[LineupDeals]:
        heats = (heat for stage in self.stages(standings) for heat in stage.heats)
        return lines_beyond(standings.deals, {heat.bots: heat.deals for heat in heats})

    def stages(self, standings: Standings) -> Iterator[Stage]:
        """Yield the stages with their results, up to the first that is not over."""
        seeds, seats = self.division.seeds, self.division.players
        holders, losers, strikes = list(range(len(seeds))), list[int](), Counter[str]()

        def heat_of(numbers: Sequence[int], places: int, is_final: bool = False) -> Heat:
            bots = tuple(seeds[number] for number in numbers)
            heat = Heat(bots, tuple(number + 1 for number in numbers), places, is_final)
            if len(bots) == 1:
                heat.order = [0]
            else:
                heat.score(standings.all_rows(bots), self.division, strikes)
            return heat

        for name, pairings in bracket_for(len(seeds), seats) if seeds else ():
            is_final = len(pairings) == 1
            heats = [heat_of([holders[s] for s in p.slots], p.through, is_final) for p in pairings]
            if is_final and seats == len(losers) == 2:
                heats.append(heat_of(losers, 1))
            stage = Stage(name, heats)
            yield stage
            if not stage.is_over:
                return
            losers = [heat.seeds[at] - 1 for heat in heats for at in heat.beaten]
            for pairing, heat in zip(pairings, heats, strict=False):
                through = sorted(heat.seeds[at] - 1 for at in heat.through)
                for slot, number in zip(pairing.slots, through, strict=False):
                    holders[slot] = number

    def ranks(self, standings: Standings) -> Sequence[int | None]:
        """Rank the last stage by its results. Bots that left in the same earlier stage tie."""
        ranks: dict[str, int] = {}
        for heats in (stage.heats for stage in self.stages(standings) if stage.is_over):
            if heats[0].is_final:
                best_first = (heat.bots[at] for heat in heats for at in heat.order)
                ranks |= {bot: rank for rank, bot in enumerate(best_first, 1)}
            else:
                out = (heat.bots[at] for heat in heats for at in heat.beaten)
                ranks |= dict.fromkeys(out, 1 + sum(heat.places for heat in heats))
        return [ranks.get(name) for name in standings.names]
