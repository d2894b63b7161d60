"""Font families and their names."""
