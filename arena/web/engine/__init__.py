"""The parts of the site that run or rate bots, in processes separate from the web server."""
