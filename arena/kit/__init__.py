"""The contestant's tools: start a bot, check it, compare it, debug it and play against it."""
