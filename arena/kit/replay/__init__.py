"""Going through a stored match with one of its bots: which seat, which code, and where it parts."""
