"""A specimen as the line model sees it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from inkstyle.fonts.odds import Sample
from inkstyle.fonts.specimens import EM as SPECIMEN_EM
from inkstyle.fonts.specimens import Specimen
from inkstyle.lines.strips import EM, MARGIN, Course, Floats
from inkstyle.scanner import Device, capture
from inkstyle.style.columns import LineNetwork, mean_between
from inkstyle.style.fonts import Marks
from inkstyle.style.seen import SeenLine, look

_DPI = 288  # at which a specimen is of 12 points
_DEVICES = (Device(_DPI), Device(130, blur=0.6, noise=5, jpeg=60))
_LARGEST_BIAS = 0.5
_MOST_CUTS, _SETTLED = 5, 0.03


class Embedded(NamedTuple):
    prototypes: Floats
    traits: Floats
    size_bias: float


def sample_of_lines(lines: list[SeenLine], embedding: int) -> Sample:
    """All of the text of some lines as one sample."""
    means, widths, scales = [], [], []
    for line in lines:
        lefts, rights = np.array(
            [(word.left, word.right) for word in line.words] or [(MARGIN * EM, line.strip.width - MARGIN * EM)]
        ).T
        means.append(mean_between(line.columns, lefts, rights))
        widths.append(rights - lefts)
        scales.append(np.full(len(lefts), line.strip.scale))
    return Marks.of(np.concatenate(means), embedding, np.concatenate(widths), np.concatenate(scales)).sample()


def _seen_em(network: LineNetwork, embedding: int, specimen: Specimen) -> float:
    """The model's answer leans towards the size that a strip was cut at, so it is cut again until they agree."""
    course, limits = specimen.courses[0], SPECIMEN_EM * np.exp([-_LARGEST_BIAS, _LARGEST_BIAS])
    for _ in range(_MOST_CUTS):
        seen = float(np.clip(sample_of_lines(look(network, specimen.pixels, [course]), embedding).em, *limits))
        course, is_settled = replace(course, em=seen), abs(seen / course.em - 1) < _SETTLED
        if is_settled:
            break
    return course.em


def embed_specimen(network: LineNetwork, embedding: int, specimen: Specimen) -> Embedded:
    """Reading does not know a font's true size, so the specimen too is cut at the size that the model sees."""
    courses, kinds = specimen.courses, list(dict.fromkeys(specimen.kinds))
    seen_em = _seen_em(network, embedding, specimen)
    seen: list[tuple[str, SeenLine]] = []
    for device in _DEVICES:
        pixels, scale = capture(specimen.pixels, _DPI, device, np.random.default_rng(0))[0], device.dpi / _DPI
        scaled = [Course(course.baseline * np.float32(scale), seen_em * scale) for course in courses]
        seen += zip(specimen.kinds, look(network, pixels, scaled), strict=True)
    samples = [sample_of_lines([line for own, line in seen if own == kind], embedding) for kind in kinds]
    clean = sample_of_lines([seen[0][1]], embedding)
    return Embedded(
        np.array([sample.embedding for sample in samples]), samples[0].traits, float(np.log(clean.em / SPECIMEN_EM))
    )
