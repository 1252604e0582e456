"""A Perudo bot trained by reinforcement learning. Run train.py, then hand in this folder."""
