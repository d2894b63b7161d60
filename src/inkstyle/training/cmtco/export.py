"""Writing a recogniser as a folder for `inkstyle read --handwriting`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import onnx
import torch
import wordfreq
from torch.export import Dim

from inkstyle.errors import UsageError
from inkstyle.evaluation.text import error_rates
from inkstyle.handwriting.framing import INPUT_HEIGHT, STRIDE, to_input
from inkstyle.handwriting.language import LanguageModel, count_sequences
from inkstyle.handwriting.lexicon import Lexicon, count_words
from inkstyle.handwriting.reader import LANGUAGE_FILE, HandReader
from inkstyle.handwriting.search import read_with
from inkstyle.settings import HANDWRITING_FILE
from inkstyle.training.cmtco.finetune import trained_recogniser
from inkstyle.training.cmtco.network import Recogniser, save_recogniser
from inkstyle.training.cmtco.recipe import HandRecipe
from inkstyle.training.cmtco.samples import Samples
from inkstyle.training.onnx_files import check_parity, write_onnx
from inkstyle.training.quantize import quantize

# Of the sequences and the lexicon, to choose from. A lexicon of other languages than the text's does harm.
_WEIGHTS = ((0.0, 0.0), (0.2, 0.0), (0.45, 0.0), (0.2, 0.25), (0.3, 0.5), (0.45, 0.25), (0.45, 0.5), (0.65, 0.5))
_CALIBRATION_WIDTH, _CALIBRATION_COUNT = 512, 48
_SPELLED, _FLATTER, _CAPITALIZED = 60_000, 0.7, 0.15
_RAREST_WORD = 1e-8  # a frequency


def _write_network(network: Recogniser, examples: Sequence[Samples], folder: Path) -> None:
    path, facts = folder / HANDWRITING_FILE, {"characters": network.shape.characters[1:]}
    width = STRIDE * Dim("frames", min=4, max=2**14)
    write_onnx(network, (torch.rand(1, 1, INPUT_HEIGHT, 64),), ({3: width},), path, facts)
    model = onnx.load(path)  # the exporter notes the example's length as that of all that follows an LSTM
    del model.graph.value_info[:]
    model.graph.output[0].type.tensor_type.shape.dim[1].dim_param = "frames"
    onnx.save(model, path)
    check_parity(network, path, (torch.rand(1, 1, INPUT_HEIGHT, 200),))
    spread = (np.linspace(0, len(pool) - 1, _CALIBRATION_COUNT).astype(int) for pool in examples)
    images = [pool.images[index] for pool, chosen in zip(examples, spread, strict=True) for index in set(chosen)]
    ribbon = np.hstack([to_input(image, image.shape[1] * INPUT_HEIGHT // len(image) + 1) for image in images])
    pieces = np.resize(ribbon.T, (-(-ribbon.shape[1] // _CALIBRATION_WIDTH), _CALIBRATION_WIDTH, INPUT_HEIGHT))
    quantize(path, (np.ascontiguousarray(piece.T)[None, None] for piece in pieces))
    save_recogniser(network, folder)


def rates_with(
    languages: Sequence[LanguageModel], reader: HandReader, pools: Sequence[Samples]
) -> list[dict[str, float]]:
    frames = [reader.frames(image) for pool in pools for image in pool.images]
    true = [text for pool in pools for text in pool.texts]
    return [error_rates([read_with(language, each).text for each in frames], true) for language in languages]


def export_recogniser(
    network: Recogniser, language: LanguageModel, validation: Sequence[Samples], folder: Path
) -> dict[str, float]:
    """The language model gets the weights that do best on `validation`. Returns the error rates with them."""
    if network.shape.decoder != "ctc":
        raise UsageError("only a recogniser with the `ctc` decoder can be exported")
    if not validation or not all(pool.are_lines for pool in validation):
        raise UsageError("exporting needs `validation` pools, each with `lines = true`")
    _write_network(network, validation, folder)
    languages = [replace(language, weight=weight, word_weight=of_words) for weight, of_words in _WEIGHTS]
    LanguageModel().save(folder / LANGUAGE_FILE)  # a reader needs one
    tried = zip(languages, rates_with(languages, HandReader(folder), validation), strict=True)
    language, rates = min(tried, key=lambda entry: entry[1]["cer"])
    language.save(folder / LANGUAGE_FILE)
    return rates


def language_of(recipe: HandRecipe) -> LanguageModel:
    """Of the pools' texts and of wordfreq's lists. For sequences, a rare word counts more than in running text."""
    settings = recipe.language
    running = [(text, 1.0) for name in settings.pools for text in Samples.of(recipe.pools[name]).texts]
    spelled = running.copy()
    for language, total in settings.words.items():
        if language not in wordfreq.available_languages():
            raise UsageError(f"there are word lists only for {', '.join(sorted(wordfreq.available_languages()))}")
        listed = [(word, total * share) for word, share in wordfreq.get_frequency_dict(language).items()]
        running += listed
        words, counts = zip(*islice((entry for entry in listed if entry[0].isalpha()), _SPELLED), strict=True)
        weights = np.power(counts, _FLATTER)
        weights *= total / weights.sum()
        spelled += zip(words, weights.tolist(), strict=True)
        spelled += zip((word.capitalize() for word in words), (_CAPITALIZED * weights).tolist(), strict=True)
    sequences = {each: round(count, 1) for each, count in count_sequences(spelled).items() if count >= settings.rarest}
    counted = count_words(running)
    least = _RAREST_WORD * counted.total()
    return LanguageModel(sequences, Lexicon({word: float(f"{n:.1g}") for word, n in counted.items() if n >= least}))


def export(recipe: HandRecipe) -> None:
    folder, network = recipe.folder / "model", trained_recogniser(recipe.checkpoint("finetune"))
    validation = [Samples.of(recipe.pools[name]) for name in recipe.finetune.validation]
    folder.mkdir(exist_ok=True)
    rates = export_recogniser(network, language_of(recipe), validation, folder)
    print(f"{folder}: CER {rates['cer']:.1%} and WER {rates['wer']:.1%} on the validation pools", file=sys.stderr)
