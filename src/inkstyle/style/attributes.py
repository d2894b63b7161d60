"""What the network says about each column, in the order of its outputs."""

FLAGS = (
    "bold",
    "italic",
    "underline",
    "strike",
    "double_underline",
    "double_strike",
    "super",
    "sub",
    "small_caps",
    "handwritten",
)

MEASURES = ("log_em", "baseline", "log_strength")
"""How the text differs from what the strip assumed: the log of the ratio of sizes; the baseline's drop, in strip
ems; and the log of the ink's contrast before blur thinned it."""

STROKES = ("ink", "edges")
"""Not learned: the mean ink at the height of small letters, and its mean change from left to right. Their ratio
is the width of the stems, which, unlike `bold`, goes on rising when every word of a page is heavy."""

FLAG_PART = slice(0, len(FLAGS))
OUTPUT = {name: index for index, name in enumerate(FLAGS + MEASURES + STROKES)}
"""Where each lies in a column. The font embedding follows them, and then the encoder's features."""

PLACES = ("left", "right", "y", "log_scale", "line", "contrast")
"""What the page context knows of a word besides its columns: where it is in page pixels, and its line's page pixels
for each strip pixel, number, and contrast (1 for black on white, -1 for white on black)."""
