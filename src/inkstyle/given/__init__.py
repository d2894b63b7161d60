"""Words that another OCR engine found, laid over our page image."""

from inkstyle.formats.pieces import GivenPage
from inkstyle.given.fit import fit_words
from inkstyle.given.load import MAX_BYTES, find_words, load_words, match_pages
from inkstyle.given.pairs import Pair, pairs_to_page

__all__ = ["MAX_BYTES", "GivenPage", "Pair", "find_words", "fit_words", "load_words", "match_pages", "pairs_to_page"]
