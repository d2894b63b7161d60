"""Our line model judged as a character detector: the places and fonts that it gives to `runs`."""

import numpy as np
import torch
from torch import Tensor

from inkstyle.lines.strips import BASELINE, EM, HEIGHT, Floats
from inkstyle.ocr.alphabet import FRAME, OWN_ALPHABET
from inkstyle.ocr.ctc import Frames, place
from inkstyle.ocr.words import own_words
from inkstyle.runtime import WEIGHTS
from inkstyle.style.attributes import OUTPUT
from inkstyle.style.characters import WINDOW
from inkstyle.style.columns import mean_between
from inkstyle.training.characters.cells import ASCENT, DESCENT
from inkstyle.training.characters.matching import character_figures
from inkstyle.training.characters.stage import scored_windows
from inkstyle.training.pool import open_pools
from inkstyle.training.recipe import EncoderRecipe, Recipe
from inkstyle.training.taco.font_list import font_shares
from inkstyle.training.taco.model import Inference, LineModel
from inkstyle.training.taco.stored import WEIGHTS_FILE, load_weights


def shipped_model(recipe: Recipe) -> tuple[LineModel, list[str]]:
    """With only the fonts that the other rows choose from."""
    shares = font_shares(*open_pools(recipe, recipe.finetune))
    model = LineModel(EncoderRecipe(), len(shares))
    model.font.prior.data = torch.tensor(list(shares.values()), dtype=torch.float32).log()
    load_weights(model, list(shares), WEIGHTS / WEIGHTS_FILE)
    return model.eval(), list(shares)


def _characters(model: LineModel, columns: Floats, text: Floats) -> tuple[Tensor, Tensor]:
    reading, boxes, fonts = Frames(text, OWN_ALPHABET, FRAME).reading, [np.zeros((0, 4))], []
    for word in own_words(reading, WINDOW):
        mean, edges = (
            mean_between(columns, [word.left], [word.right])[0],
            place(word.text, reading, word.left, word.right),
        )
        em, baseline = EM * np.exp(mean[OUTPUT["log_em"]]), BASELINE + EM * mean[OUTPUT["baseline"]]
        top, bottom = np.clip([baseline - ASCENT * em, baseline + DESCENT * em], 0, HEIGHT)
        boxes.append(np.stack(np.broadcast_arrays(edges[:-1], top, edges[1:], bottom), axis=1))
        embedding = torch.from_numpy(mean[len(OUTPUT) :][: model.font.embed.out_features])
        fonts += [int(model.font(embedding).argmax())] * len(word.text)
    return torch.from_numpy(np.concatenate(boxes)).float(), torch.tensor(fonts, dtype=torch.long)


@torch.no_grad()
def column_figures(recipe: Recipe, model: LineModel, fonts: list[str]) -> dict[str, float]:
    figures: dict[str, float] = {}
    reader = Inference(model).eval()
    for name in recipe.characters.validation:
        batch = scored_windows(recipe, name, fonts)
        found = (_characters(model, *(part[0].numpy() for part in reader(ink[None]))) for ink in batch["ink"])
        figures |= {f"{name}/{figure}": value for figure, value in character_figures(found, batch).items()}
    return figures
