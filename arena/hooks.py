"""The mark that makes a function one of Arena's hooks, for bots and for games."""

import pluggy

hookimpl = pluggy.HookimplMarker("arena")
