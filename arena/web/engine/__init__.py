"""All that runs or rates a bot. It runs in processes of its own, and knows no page."""
