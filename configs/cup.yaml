# yaml-language-server: $schema=../arena/config/schema.json
# A Perudo league of sixteen, and a cup that it seeds. Open results/cup/show.html for the room.
name: cup
seed: 2026 # for a contest, leave this out: Arena then draws a secret one
bots:
  - random
  - steady
  - expert
  - ../bots/cautious.py
  - ../bots/listener.py
  - ../bots/doubter.py
  - ../bots/gambler.py
  - {use: expert@1, name: veteran}
  - {use: ../bots/doubter.py, name: cynic, params: {limit: 0.25}}
  - {use: ../bots/doubter.py, name: sceptic, params: {limit: 0.33}}
  - {use: ../bots/doubter.py, name: believer, params: {limit: 0.5}}
  - {use: ../bots/gambler.py, name: jumpy, params: {nerve: -0.4}}
  - {use: ../bots/gambler.py, name: hasty, params: {nerve: -0.1}}
  - {use: ../bots/gambler.py, name: cool, params: {nerve: 0.1}}
  - {use: ../bots/gambler.py, name: bold, params: {nerve: 0.7}}
  - {use: ../bots/gambler.py, name: daredevil, params: {nerve: 1.1}}
divisions:
  - game: perudo
    matches_per_bot: 600
  - game: perudo
    name: cup
    format: knockout
    seeded_by: perudo-2p
