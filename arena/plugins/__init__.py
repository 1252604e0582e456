"""Bots as plugins: the base class, and loading one in the process where it plays."""
