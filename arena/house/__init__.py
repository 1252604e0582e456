"""The reference opponents. Each is a plugin module, written against the public API alone."""

VERSIONS = {"random": 1, "steady": 1, "expert": 1}
"""A house bot's fingerprint. Raise it when the bot's play changes, so its matches are replayed."""
