"""How far a reading is from the true text."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein


def error_rates(said: Sequence[str], true: Sequence[str]) -> dict[str, float]:
    """Edits over all characters and over all words, and the share of samples without any. A gap is one space."""
    pairs = [(" ".join(one.split()), other) for one, other in zip(said, true, strict=True)]
    in_characters = sum(Levenshtein.distance(*pair) for pair in pairs)
    in_words = sum(Levenshtein.distance(one.split(), other.split()) for one, other in pairs)
    return {
        "cer": in_characters / max(sum(map(len, true)), 1),
        "wer": in_words / max(sum(len(text.split()) for text in true), 1),
        "exact": sum(one == other for one, other in pairs) / len(pairs),
    }
