"""`arena tune`, which searches for a bot's best params and then tests the winner on fresh dice."""
