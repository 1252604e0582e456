"""The Python libraries that are installed where a bot can import them."""

from contextlib import suppress
from functools import cache
from importlib import metadata

from arena.hosting.paths import import_path

ARENA = "dice-arena"
_FOR_BOTS = frozenset({
    "numpy", "scipy", "pandas", "polars", "scikit-learn", "statsmodels", "sympy", "networkx",
    "numba", "torch", "jax", "tensorflow", "keras", "xgboost", "lightgbm", "onnxruntime",
})  # fmt: skip
_INSTALLERS = frozenset({"pip", "setuptools", "wheel", "uv"})


@cache
def distributions() -> dict[str, metadata.Distribution]:
    """Return the installed distributions, by their normalised names."""
    from packaging.utils import canonicalize_name  # slow to import, and seldom needed

    found = reversed([*metadata.distributions(path=list(import_path()))])  # so that the first wins
    return {canonicalize_name(each.name): each for each in found if each.name}


@cache
def installed_versions() -> dict[str, str]:
    """Return the version of each installed distribution, by its normalised name."""
    return {name: each.version for name, each in distributions().items()}


def libraries_for_bots() -> dict[str, str]:
    """Return the versions of the libraries that a bot's author may want, sorted by name.

    These are the well-known ones for numbers and learning, and any that nothing else installed
    needs, since the organiser must have added those on purpose.
    """
    unwanted = {ARENA, *_INSTALLERS}
    for name, each in distributions().items():
        unwanted |= _needed_by(each, extras_too=name == ARENA)
        if any(entry.group.startswith("arena.") for entry in each.entry_points):
            unwanted.add(name)  # a game or a rival bot
    versions = sorted(installed_versions().items())
    return {name: version for name, version in versions if name not in unwanted - _FOR_BOTS}


def _needed_by(distribution: metadata.Distribution, *, extras_too: bool) -> set[str]:
    """Return the normalised names of the libraries that a distribution requires."""
    from packaging.requirements import InvalidRequirement, Requirement
    from packaging.utils import canonicalize_name

    names: set[str] = set()
    for line in distribution.requires or ():
        with suppress(InvalidRequirement):
            needed = Requirement(line)
            if extras_too or "extra ==" not in str(needed.marker):
                names.add(canonicalize_name(needed.name))
    return names
