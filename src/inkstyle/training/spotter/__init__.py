"""The network that tells handwriting from print."""
