"""The engine: the process that plays a served contest's ladder and finals. Start at `main`."""
