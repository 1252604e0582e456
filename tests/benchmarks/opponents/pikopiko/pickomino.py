"""The heuristic bot of pickomino-env, called as that package's own environment calls it."""

from pickomino_env.modules.bot import Bot as Heuristic
from pickomino_env.modules.constants import ACTION_STOP

from arena import Bot, hookimpl
from arena.games.pikopiko import Keep


def counts(dice):
    return [dice.count(face) for face in range(1, 7)]


class Pickomino(Bot):
    game = "pikopiko"

    def __init__(self):
        self.heuristic = Heuristic()

    def act(self, view):
        index, flag = self.heuristic.policy(counts(view.roll), counts(view.kept), view.grill[0])
        return Keep(index + 1, stop=flag == ACTION_STOP)


@hookimpl
def arena_bots():
    return [Pickomino]
