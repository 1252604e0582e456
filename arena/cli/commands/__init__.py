"""A module here is the command of its name: a `command` function, and its `AUDIENCE` in --help."""

ORGANISERS = "Running a league"
READERS = "Reading its results"
CONTESTANTS = "Writing a bot"
