"""Playing a league: admitting entrants, playing the schedule, counting strikes and grading.

Start with `run`, which takes a league through those stages. `loop` plays whatever
deals a tournament format asks for, and `verify` checks a stored league afterwards.
"""
