"""A bot that learns: run train.py, and then hand in this folder."""
