"""Running bots on Linux: the kernel sandbox, and processes forked from a preloaded template."""
