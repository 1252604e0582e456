"""What only Linux has: the kernel sandbox, and hosts forked from a template."""
