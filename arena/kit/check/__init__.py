"""`arena check`: would a league accept this bot? Its code runs only in hosts."""
