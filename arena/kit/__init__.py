"""The contestant's kit: start a bot, check it, compare it, debug it and play against it."""
