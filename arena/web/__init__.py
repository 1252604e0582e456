"""The site of a served contest: its pages, its server and its client.

It plays and stores nothing itself. `arena.contest` does that.
"""
