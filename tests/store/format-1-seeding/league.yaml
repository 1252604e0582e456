seed: 1
bots: [steady, seedy.py]
divisions: [{game: perudo, matches_per_bot: 8}]
