"""Our own line detector."""
