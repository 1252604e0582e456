"""Contests: a league from start to finish, and everything that a served contest keeps and plays.

`running` plays one league and writes its reports. The rest is a served contest, without its pages:

- `records` is its database: accounts, uploads, rounds and editions.
- `served.Contest` is what the pages and the engine read, and `organising` what the organiser does.
- `opening` starts it from a config, and `background` keeps its checks and its `engine` running.
"""
