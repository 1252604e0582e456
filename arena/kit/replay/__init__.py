"""`arena replay --debug`: running a bot through a stored match to see where its moves differ."""
