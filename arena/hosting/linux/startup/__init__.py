"""On the import path of a confined Python program, which runs `sitecustomize` at its start."""
