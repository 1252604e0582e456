"""A folder put on a sandboxed Python program's import path, so that `sitecustomize` runs first."""
