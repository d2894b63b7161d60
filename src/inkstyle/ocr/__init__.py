"""From strips to text."""
