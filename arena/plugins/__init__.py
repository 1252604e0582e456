"""Bots as plugins: the `Bot` base class, and the code that loads and calls a bot in its process."""
