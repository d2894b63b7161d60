"""The page context: a small network over all of a page's words."""
