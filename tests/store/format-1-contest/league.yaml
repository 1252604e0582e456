bots:
  - random
  - steady
  - clumsy.py
  - {use: random, name: second}
  - {use: steady, name: third}
  - {use: random, name: fourth}
divisions:
  - {game: perudo, matches_per_bot: 32, players: 4, rules: {dice: 2}}
  - {game: perudo, matches_per_bot: 4, name: gauntlet, format: gauntlet, opponents: [steady]}
