"""Flags for real scans, which have none: the model's own where it is sure, and for bold the page's stems.

Old and worn type is often as heavy as a modern bold, which no rendered page can teach. Most of a page is its body
text, though, and a bold face has stems at least a third wider than its regular one.
"""

import numpy as np
import torch

from inkstyle.style.attributes import FLAG_PART, OUTPUT
from inkstyle.training.batches import Arrays
from inkstyle.training.context.network import log_stem
from inkstyle.training.labels import UNKNOWN

_SURE = 3.0  # logits
_PLAIN_BELOW, _BOLD_ABOVE = np.log(1.2), np.log(1.33)  # the stem, beside the page's median
_SHORTEST_BOLD = 35  # strip pixels; the stems of a letter or two say too little


def self_label(page: Arrays) -> Arrays:
    words = page["words"].astype(np.float32)
    logits, stems = words[:, FLAG_PART], log_stem(torch.from_numpy(words)).numpy()
    flags = np.where(abs(logits) > _SURE, logits > 0, UNKNOWN)
    left, right, _, log_scale, *_ = page["places"].T
    bold, heavier = logits[:, OUTPUT["bold"]], stems - np.median(stems)
    clearly = (heavier > _BOLD_ABOVE) & (bold > _SURE) & (right - left > _SHORTEST_BOLD * np.exp(log_scale))
    plain = (heavier < _PLAIN_BELOW) | (bold < _SURE / 2)  # on real print the model errs towards bold
    plain |= np.roll(plain, 1) & np.roll(plain, -1)  # figures and initials have wide stems
    flags[:, OUTPUT["bold"]] = np.select([clearly, plain], [1, 0], UNKNOWN)
    return page | {"flags": flags}
