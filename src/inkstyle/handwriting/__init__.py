"""Reading handwritten lines."""
