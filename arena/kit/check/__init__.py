"""`arena check`, which tests whether a league would accept a bot.

The bot's code runs only in hosts (separate processes), never in the process that checks it.
"""
