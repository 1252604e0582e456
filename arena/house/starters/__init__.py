"""The starter bots that `arena new` copies for a contestant to edit.

A game's starter is the module named after the game. Other games get `any_game`.
"""
