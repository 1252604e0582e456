# yaml-language-server: $schema=../arena/config/schema.json
# A Perudo league of sixteen, and a cup that it seeds. Open results/cup/show.html for the room.
name: cup
seed: 2026 # for a contest, leave this out: Arena then draws a secret one
bots:
  - steady
  - expert
  - ../bots/cautious.py
  - ../bots/listener.py
  - ../bots/gambler.py
  - ../bots/doubter.py
  - {use: expert@1, name: veteran}
  - {use: ../bots/gambler.py, name: cynic, params: {nerve: -0.7}}
  - {use: ../bots/gambler.py, name: jumpy, params: {nerve: -0.4}}
  - {use: ../bots/gambler.py, name: hasty, params: {nerve: -0.2}}
  - {use: ../bots/gambler.py, name: cool, params: {nerve: 0.1}}
  - {use: ../bots/gambler.py, name: dreamer, params: {nerve: 0.4}}
  - {use: ../bots/gambler.py, name: bold, params: {nerve: 0.5}}
  - {use: ../bots/gambler.py, name: believer, params: {nerve: 0.7}}
  - {use: ../bots/gambler.py, name: pirate, params: {nerve: 0.9}}
  - {use: ../bots/gambler.py, name: daredevil, params: {nerve: 1.1}}
divisions:
  - game: perudo
    matches_per_bot: 600
  - game: perudo
    name: cup
    format: knockout
    seeded_by: perudo-2p
