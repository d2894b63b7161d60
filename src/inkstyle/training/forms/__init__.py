"""Labelling the entities of a form, helped by the look of their words."""
