"""The reference opponents. Each is a plugin module, written against the public API alone."""

VERSIONS = {"random": 1, "steady": 1, "expert": 2}
"""Each house bot's newest version. A version's play never changes: give new play a new one."""
NAMES = {
    **{name: (name, newest) for name, newest in VERSIONS.items()},
    **{
        f"{name}@{version}": (name, version)
        for name, newest in VERSIONS.items()
        for version in range(1, newest + 1)
    },
}
"""The bot and version that each name stands for, such as `expert` and `expert@1`."""


def module_of(name: str, version: str) -> str:
    """A bot's first version is its own module, since entries import it. Later ones lie inside."""
    return f"{__name__}.{name}" + (f".v{version}" if version.isdigit() and version != "1" else "")
