seed: format-2
bots: [random, steady, clumsy.py]
divisions:
  - {game: pikopiko, matches_per_bot: 6, rules: short}
  - {game: perudo, matches_per_bot: 12, luck: adjusted, format: adaptive}
  - {game: perudo, matches_per_bot: 12, players: 3, rules: classic}
  - {game: perudo, matches_per_bot: 6, name: gauntlet, rules: liars-dice, format: gauntlet, opponents: [steady]}
