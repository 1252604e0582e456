"""pickomino-env judges single stops under our `short` preset.

It cannot judge more: it caps totals at 36, allows a roll after six faces, and busts a player
whose total is below the grill while there are still dice to roll.
"""

from collections import Counter
from random import Random

from pickomino_env.pickomino import PickominoEnv

from arena.games.pikopiko import Keep, Rules, State, points, position
from tests.games.table import Loaded

FACES = range(1, 7)


def random_stop(rng):
    tiles = rng.sample(range(21, 37), 16)
    grill, stacks = [tiles.pop()], [[] for _ in range(rng.randint(2, 7))]
    for tile in tiles:
        rng.choice([grill, grill, [], *stacks]).append(tile)
    dice = rng.choices(FACES, weights=[1, 1, 2, 3, 3, 3], k=8)
    face = rng.choice(dice)
    aside = {other for other in FACES if other != face and rng.random() < 0.85}
    view = position(
        [die for die in dice if die not in aside],
        kept=[die for die in dice if die in aside],
        grill=grill,
        stacks=stacks,
        seat=rng.randrange(len(stacks)),
        rules=Rules(flip_returned=True),
    )
    return view, face


def their_table_after(env, view, face):
    game = env._game
    game.dice._collected[:] = [view.kept.count(other) for other in FACES]
    game.dice._rolled[:] = [view.roll.count(other) for other in FACES]
    game.tiles.tiles.update({tile: tile in view.grill for tile in range(21, 37)})
    for player, stack in zip(game.players, view.stacks, strict=True):
        player.tile_stack[:] = stack
    game.current_player_index, game.failed_attempt = view.seat, False
    env._action = (face - 1, 1)
    env._step_dice()
    env._step_tiles()
    grill = tuple(tile for tile in range(21, 37) if game.tiles.tiles[tile])
    return grill, tuple(tuple(player.tile_stack) for player in game.players)


def test_the_tiles_move_alike():
    rng = Random(0)
    referees = {players: PickominoEnv(players - 1) for players in range(2, 8)}
    seen = Counter()
    for _ in range(4000):
        view, face = random_stop(rng)
        total = view.total + points(face) * view.roll.count(face)
        if total > 36:
            continue
        ours = State(view, Loaded())
        ours.apply(Keep(face, stop=True))
        theirs = their_table_after(referees[len(view.stacks)], view, face)
        assert (ours.grill, ours.stacks) == theirs, (view, face)
        end = ours.events[1]
        if end.type == "take":
            seen[
                "steal" if end.victim is not None else "exact" if end.tile == total else "lower"
            ] += 1
        else:
            seen["return" if end.returned else "bust"] += 1
    assert all(seen[kind] > 100 for kind in ("steal", "exact", "lower", "return", "bust")), seen
