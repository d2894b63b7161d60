"""Adapting the shipped model to a user's documents."""
