"""The adapted model's catalogue: the shipped one, and the user's fonts as the model now sees them."""

from collections.abc import Iterator

import numpy as np

from inkstyle.catalogues.adding import POPULARITY_OF_ADDED, class_of_neighbours
from inkstyle.fonts.catalogue import Catalogue, Face, Family
from inkstyle.pdf.families import class_of
from inkstyle.style.attributes import OUTPUT
from inkstyle.style.fonts import Marks
from inkstyle.training.context.words import see_pages
from inkstyle.training.pool import Pool
from inkstyle.training.taco.model import Inference, LineModel

_MOST_WORDS, _FEWEST_WORDS = 10_000, 40  # of a pool, and of a face
_STYLES = ("Regular", "Bold", "Italic", "Bold Italic")


def _faces(model: LineModel, pool: Pool, shipped: Catalogue) -> Iterator[Face]:
    pages = see_pages(Inference(model).eval(), pool, pool.fonts, _MOST_WORDS)
    words, places, fonts, flags = (
        np.concatenate([page[name] for page in pages]) for name in ("words", "places", "font", "flags")
    )
    left, right, _, log_scale, *_ = places.T
    scales = np.exp(log_scale)
    marks = Marks.of(words.astype(np.float32), model.font.embed.out_features, (right - left) / scales, scales)
    styles = (flags[:, OUTPUT["bold"]] == 1) + 2 * (flags[:, OUTPUT["italic"]] == 1)
    for font, name in enumerate(pool.fonts):
        for style, style_name in enumerate(_STYLES):
            if (chosen := (fonts == font) & (styles == style)).sum() >= _FEWEST_WORDS:
                sample = marks.sample(chosen)
                font_class = class_of(name) or class_of_neighbours(shipped, sample.embedding)
                family = Family(name, font_class, "unknown", "the adaptation's data", popularity=POPULARITY_OF_ADDED)
                yield Face(family, style_name, sample.embedding[None], sample.traits, 0.0)


def extended_catalogue(model: LineModel, pools: list[Pool], shipped: Catalogue) -> Catalogue:
    """The shipped faces stay as they are: their files are not at hand, and training kept the embedding in place."""
    own = [face for pool in pools for face in _faces(model, pool, shipped)]
    return Catalogue.of(shipped.faces + own, shipped.calibration)
