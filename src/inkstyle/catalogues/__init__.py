"""Catalogues beyond the shipped one: the fonts that a user has added, and those of a folder."""
