"""The contest site behind `arena serve`: its pages, its records and the engine that plays."""
