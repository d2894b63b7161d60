"""Font files, their specimens, and the catalogue."""
