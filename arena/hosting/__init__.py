"""A bot's process: the wire, the limits, the sandbox, and the referee's handle on it."""
