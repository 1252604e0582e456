"""The subcommands of `arena`, one module each, named after the command.

Each module defines a `command` function, whose docstring is its help, and `AUDIENCE`, the heading
that `arena --help` lists it under.
"""

ORGANISERS = "Running a league"
READERS = "Reading its results"
CONTESTANTS = "Writing a bot"
