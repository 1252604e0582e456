"""Entrants and exclusions as plain data, which say where a bot's code is without running it."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, Literal

import msgspec

BETWEEN_TOOLCHAINS = " and "


class Plugin(msgspec.Struct, frozen=True):
    """The location of a bot's code, and how to load it."""

    kind: Literal["house", "file", "folder", "package", "program"]
    target: str
    """What to load: a house bot's name, a file's name, `module[:attribute]`, or nothing."""
    content: str
    """The digest that names the frozen copy of the code. For a house bot, its declared version."""
    command: tuple[str, ...] = ()
    """The command that starts a program, from its bot.yaml."""
    games: tuple[str, ...] = ()
    """The games that a program plays. A Python bot has them only if its entry has `others`."""
    build: tuple[str, ...] = ()
    """The command that builds a program from its source, if it needs one."""
    others: tuple["Plugin", ...] = ()
    """The entry's bots for other games. The `content` of each is a subfolder of this one's."""
    handed_in_as: str = ""
    """The author's name for the bot's main file, which may be frozen under another."""

    @property
    def parts(self) -> tuple["Plugin", ...]:
        """Every bot of the entry: this plugin first, and then those for its other games."""
        return self, *self.others

    @property
    def games_of_parts(self) -> list[str]:
        """The games of an entry that has separate bots for different games, or else [].

        They were read from its text, so one broken file cannot count against another's game.
        """
        return sorted(game for each in self.parts for game in each.games) if self.others else []

    def for_game(self, game: str | None) -> "Plugin":
        """Return the entry's separate bot for this game if it has one, or else this plugin."""
        return next((other for other in self.others if game in other.games), self)


class Entrant(msgspec.Struct, frozen=True):
    """A bot in a league: its name, code and parameters, and the fingerprint of that version."""

    name: str
    plugin: Plugin
    params: dict[str, Any]
    source: str
    """The bot's origin, for display: `house`, a path, or a distribution and its version."""
    fingerprint: str
    toolchain: str = ""
    """The compilers and their versions, once a program has been built and has had its qualifier.

    They are no part of the fingerprint, since the source is the version. If its bots for different
    games use different ones, BETWEEN_TOOLCHAINS separates those.
    """
    remark: str = ""
    """A note for the bot's author about its files, such as the notebook cells that are not run.

    It quotes the files, so only the author and the organiser may see it.
    """

    @classmethod
    def of(cls, name: str, plugin: Plugin, params: Mapping[str, Any], source: str) -> "Entrant":
        """Create an entrant, computing its fingerprint from its code and its parameters."""
        identity = json.dumps([plugin.kind, plugin.target, plugin.content, params], sort_keys=True)
        fingerprint = hashlib.sha256(identity.encode()).hexdigest()[:32]
        return cls(name, plugin, dict(params), source, fingerprint)


ReasonKind = Literal[
    "files", "house code", "loading", "qualifier", "strikes", "server", "toolchain"
]
"""What an exclusion is for. Two kinds are not the author's fault.

`server` means that the site failed to keep or unpack the entry, and `toolchain` that the machine
has no working compiler or runtime for it.
"""
WITHHELD = "The organiser has the reason."
REST_WITHHELD = "The organiser has the details."


class Reason(msgspec.Struct, frozen=True):
    """Why a bot cannot play, in words for everyone and in words for its author."""

    kind: ReasonKind
    public: str
    """What anyone may be told. It quotes nothing from the entry."""
    private: str
    """What went wrong, where in the bot's code, and how to fix it."""

    def excluding(self, bot: str, division: str | None = None) -> "Exclusion":
        """Return the record that `bot` is excluded for this reason, by default from everything."""
        return Exclusion(bot, division, self.private, self.kind, self.public)


class Exclusion(msgspec.Struct, frozen=True):
    """A record that a bot was excluded from a division or from the whole league, and why."""

    bot: str
    division: str | None
    """The division that the bot is excluded from, or None for the whole league."""
    reason: str
    """The private part of the Reason, for the bot's author and the organiser."""
    kind: ReasonKind | None = None
    """None in a store that was written before reasons had a kind and a public part."""
    public: str = ""
