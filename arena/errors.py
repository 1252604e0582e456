"""Errors that a user can fix. The command line prints them without a traceback."""


class ArenaError(Exception):
    """The base class of Arena's errors: a run or a check could not be completed."""

    exit_status = 1


class UsageError(ArenaError):
    """An error in a command's arguments, a function call or a config."""

    exit_status = 2
