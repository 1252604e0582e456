# A few seconds: enough to see that everything works, and too few matches for a close call.
seed: 1
bots: [random, steady, ../bots/*]
divisions:
  - game: pikopiko
    matches_per_bot: 100
  - game: perudo
    matches_per_bot: 200
