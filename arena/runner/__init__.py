"""Playing deals on worker processes, and returning the finished matches as rows.

A deal is one set of dice, played once in each rotation of a line-up round the seats. A unit is the
deals that one worker plays as one task. A host is the process that runs one bot. Deals become rows
in four stages:

1. `batching` reads the schedule ahead, and `packing` cuts what was read into units, within the
   limits in `sizes`.
2. An executor, chosen in `executors`, hands each unit to a worker: on this machine (`workers`) or
   on a Dask cluster (`cluster`, `cluster_worker`).
3. In the worker, `units.play_unit` sets up the unit's matches (`seating`), and `referee` plays them
   side by side, asking the hosts for moves. `second_try` retries the faults that may come from
   several matches sharing one host.
4. `units` turns each finished match into a `MatchRow`, and the executor yields the rows together
   with each bot's measured pace, by which later units are sized.

Workers run two other kinds of task: `qualifier` tries an entrant out, and `luck` measures the luck
of played deals. Nothing here knows about the store or tournament formats.
"""
