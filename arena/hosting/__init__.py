"""Running each bot in a process of its own, called a host.

This package holds the host's own code, the referee's handle on it, the messages between the two,
and the limits and sandbox that the host runs under.
"""
