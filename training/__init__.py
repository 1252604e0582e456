"""Seeded scripts that rebuild the tables which the house experts ship with."""
