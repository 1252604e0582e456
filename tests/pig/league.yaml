name: pig
seed: 1
bots: [random, bots/*]
divisions:
  - game: pig
    matches_per_bot: 100
  - game: pig
    players: 3
    rules: quick
    matches_per_bot: 60
