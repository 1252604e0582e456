"""A league's results on disk: what is stored, under which keys, and how it is read back."""
