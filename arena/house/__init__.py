"""The house bots, which are the reference opponents that ship with Arena.

Each bot is a plugin module, written against the public API alone.
"""

VERSIONS = {"random": 1, "steady": 1, "expert": 2}
"""Each house bot's newest version. A version's play never changes, so a change in play needs a new
version."""
NAMES = {
    **{name: (name, newest) for name, newest in VERSIONS.items()},
    **{
        f"{name}@{version}": (name, version)
        for name, newest in VERSIONS.items()
        for version in range(1, newest + 1)
    },
}
"""The (bot, version) that each house bot name, such as `expert` or `expert@1`, stands for."""


def module_of(name: str, version: str) -> str:
    """Return the name of the module that holds one version of a house bot.

    Version 1 is the bot's own module, since entries import it by that name. Later versions are
    submodules, such as `expert.v2`.
    """
    return f"{__name__}.{name}" + (f".v{version}" if version.isdigit() and version != "1" else "")
