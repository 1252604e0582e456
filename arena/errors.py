"""Failures that a user can cure. The command line prints them without a traceback."""


class ArenaError(Exception):
    """A run or a check that could not be completed."""

    exit_status = 1


class UsageError(ArenaError):
    """A wrong call or config."""

    exit_status = 2
