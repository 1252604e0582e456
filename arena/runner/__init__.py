"""Deals in, finished matches out: the referee and its workers. It knows no store and no format."""
