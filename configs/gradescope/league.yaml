# A config for Gradescope. With no seed, each submission gets dice that its bot cannot know.
bots: [random, steady]
divisions: [perudo]
house_code: forbidden
limits: {memory_mb: 128}   # Gradescope gives 768 MB by default, and up to eight bots run at once
grades:
  - {name: pass, beats: random, points: 6}
  - {name: strength, against: steady, from: 10%, to: 45%, points: 4}
