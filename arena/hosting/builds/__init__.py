"""Building a bot from its source, in the sandbox and once only.

Start at `building.built`. It asks `toolchains` which compilers the entry needs, and `cache` whether
they have built it before. If not, `supervisor` runs the build in a process of its own and holds it
to its limits, and `messages` explains a failure.
"""
