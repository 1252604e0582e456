"""`arena compare`: which of two bots is stronger? Their code runs only in hosts."""
