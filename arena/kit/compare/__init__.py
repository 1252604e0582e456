"""`arena compare`, which plays two bots against each other to find the stronger.

The bots' code runs only in hosts (separate processes), never in the process that compares them.
"""
