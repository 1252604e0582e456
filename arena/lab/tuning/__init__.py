"""`arena tune`: search a bot's params, and then test the winner on fresh dice."""
