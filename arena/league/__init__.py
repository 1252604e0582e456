"""Playing a league: the schedule, the referee, the workers, and the run that joins them."""
