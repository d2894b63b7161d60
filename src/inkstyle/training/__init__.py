"""Training and data generation: the only package that imports PyTorch."""
