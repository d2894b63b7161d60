"""Finding lines, their geometry, and cutting strips."""
