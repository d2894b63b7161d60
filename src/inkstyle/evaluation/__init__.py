"""Our results against the true labels of born-digital PDFs."""
