"""Playing a league: admission, strikes, and the one loop that plays what a format asks for."""
