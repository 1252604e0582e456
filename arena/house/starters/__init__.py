"""The bots that `arena new` copies: a module for each game that has one, and `any_game`."""
