"""The Piko Piko expert's moves."""

from arena import Bot
from arena.games.pikopiko import Keep, View


class Expert(Bot):
    game = "pikopiko"

    def act(self, view: View) -> Keep:
        return view.legal_actions[-1]
