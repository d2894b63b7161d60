"""From strips to styles."""
