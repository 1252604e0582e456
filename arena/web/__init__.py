"""`arena serve`: the pages, the records behind them, and the engine that plays meanwhile."""
