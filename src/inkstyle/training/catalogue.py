"""Building a model's font catalogue from the font index, and calibrating its scores."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import torch

from inkstyle.catalogues.embedding import embed_specimen, sample_of_lines
from inkstyle.clones import STAND_INS
from inkstyle.errors import InputError
from inkstyle.files import write_atomically
from inkstyle.fonts import catalogue
from inkstyle.fonts.files import FontFace, read_faces, style_name
from inkstyle.fonts.odds import Calibration, Sample, evidence, log_priors
from inkstyle.fonts.specimens import EM, draw_lines, draw_specimen
from inkstyle.identify import COMMON_IN_PICTURES, STRICTNESS
from inkstyle.scanner import DEVICES, capture, draw_device, move_points
from inkstyle.style.model import FONTS_FILE, StyleModel
from inkstyle.style.seen import see_lines
from inkstyle.threads import map_in_order
from inkstyle.training.progress import tracked
from inkstyle.training.recipe import Recipe
from inkstyle.training.synth.faces import FROM_PDFS, Face, Family, load_families
from inkstyle.training.synth.popularity import POPULARITY
from inkstyle.training.synth.text import Vocabulary

_WEIGHTS = {300: "Light", 400: "", 500: "Medium", 600: "Semibold", 700: "Bold", 900: "Black"}
_STRANGERS = 0.25  # the share of pictures that are expected to be in a font that the catalogue lacks
_FIRST_GUESS = Calibration([3.5, 0, 0, 0, 0, 0], [0.6, 0, 0, 0, 0, 0])


def style_of(face: Face) -> str:
    weight = _WEIGHTS[min(_WEIGHTS, key=lambda weight: abs(weight - face.weight))]
    return style_name(weight, face.italic)


def chosen_faces(family: Family) -> list[Face]:
    """One of each style, from the original if it has it. A popular family keeps its clones' too, as they all differ."""
    faces = sorted(family.faces, key=lambda face: (face.design != family.name, FROM_PDFS not in face.path))
    styles = list(map(style_of, faces))
    return faces if family.name in POPULARITY else [faces[styles.index(style)] for style in dict.fromkeys(styles)]


def _embed_family(model: StyleModel, folder: Path, family: Family) -> list[catalogue.Face]:
    stand_ins = [*STAND_INS.get(family.name, ()), *family.twins]
    described = family.name, family.font_class, family.licence, family.source, stand_ins, POPULARITY.get(family.name, 0)
    faces = []
    for face in chosen_faces(family):
        try:
            specimen = draw_specimen(read_faces(folder / face.path)[0])
        except InputError:  # FreeType refuses some outlines that the index let pass
            continue
        embedded = embed_specimen(model.line, model.embedding, specimen)
        faces.append(catalogue.Face(catalogue.Family(*described), style_of(face), *embedded))  # type: ignore[arg-type]
    return faces


def _random_sample(model: StyleModel, face: FontFace, vocabulary: Vocabulary, rng: np.random.Generator) -> Sample:
    words, case = rng.choice([1, 2, 3, 5, 8, 8]), str(rng.choice(["sentence", "title", "upper"], p=[0.7, 0.15, 0.15]))
    random, count = Random(int(rng.integers(2**62))), rng.choice([1, 4], p=[0.85, 0.15])
    texts = (" ".join(vocabulary.prose("en", int(words), case, 0.05, random)) for _ in range(count))
    sheet = draw_lines(face, [("text", "".join(sign for sign in text if sign in face.characters)) for text in texts])
    device = draw_device(str(rng.choice(DEVICES[:-1])), rng)
    pixels, transform = capture(sheet.pixels, EM * 72 / rng.choice([9, 10, 11, 12, 16, 24]), device, rng)
    em = EM * abs(np.linalg.det(transform[:2, :2])) ** 0.5 * np.exp(rng.normal(0, 0.1))
    courses = [replace(course, baseline=move_points(course.baseline, transform), em=em) for course in sheet.courses]
    return sample_of_lines(see_lines(model.line, pixels, courses, STRICTNESS), model.embedding)


def _trials(model: StyleModel, recipe: Recipe, families: list[Family]) -> Iterator[tuple[Sample, int, bool]]:
    """Damaged lines, each with its family's index and whether that is to be hidden from the catalogue."""
    vocabulary, held_out = Vocabulary(recipe.fonts), [index for index, family in enumerate(families) if family.held_out]
    popularity = np.array([POPULARITY.get(family.name, 1e-6) for family in families], np.float32)
    odds = np.exp(log_priors(popularity, COMMON_IN_PICTURES))

    def trial(seed: int) -> tuple[Sample, int, bool] | None:
        rng = np.random.default_rng(seed)
        stranger = rng.random() < _STRANGERS
        # Only a family that training never saw behaves as a stranger does.
        index = int(rng.choice(held_out) if stranger and held_out else rng.choice(len(odds), p=odds / odds.sum()))
        faces = chosen_faces(families[index])
        try:
            face = read_faces(recipe.fonts / faces[rng.integers(len(faces))].path)[0]
            return _random_sample(model, face, vocabulary, rng), index, stranger
        except InputError:
            return None

    count = recipe.catalogue.trials
    return filter(None, tracked(map_in_order(trial, range(count)), "Calibrating", count))


def calibrate(built: catalogue.Catalogue, trials: list[tuple[Sample, int, bool]]) -> Calibration:
    """The weights under which the true answers are likeliest."""
    samples, truth, strangers = (
        [trial[0] for trial in trials],
        *(np.array([trial[part] for trial in trials]) for part in (1, 2)),
    )
    similarities = built.similarities(samples)
    similarities[strangers, truth[strangers]] = -1
    facts, near = torch.from_numpy(evidence(samples, similarities)), torch.from_numpy(similarities)
    priors = torch.from_numpy(log_priors(built.popularity, COMMON_IN_PICTURES)).float()
    targets = torch.from_numpy(np.where(strangers, 0, truth + 1))
    start = torch.tensor([_FIRST_GUESS.sharpness, _FIRST_GUESS.stranger])
    weights = start.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([weights], max_iter=80, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        sharpness, stranger = (facts @ weights.T).T[..., None]
        logits = torch.nn.functional.pad(sharpness.clamp(max=6).exp() * (near - stranger) + priors, (1, 0))
        value = torch.nn.functional.cross_entropy(logits, targets) + (weights - start).square().sum() / len(trials)
        value.backward()  # type: ignore[no-untyped-call]
        return value

    optimizer.step(loss)  # type: ignore[no-untyped-call]
    return Calibration(*weights.tolist())


def build_catalogue(recipe: Recipe, folder: Path) -> catalogue.Catalogue:
    """Write the catalogue of the exported model in `folder`."""
    model, families = StyleModel(folder), load_families(recipe.fonts)
    embedded = map_in_order(lambda family: _embed_family(model, recipe.fonts, family), families)
    kept = [pair for pair in zip(families, tracked(embedded, "Embedding fonts", len(families)), strict=True) if pair[1]]
    built = catalogue.Catalogue.of((face for _, faces in kept for face in faces), _FIRST_GUESS)
    trials = list(_trials(model, recipe, [family for family, _ in kept]))
    built = replace(built, calibration=calibrate(built, trials))
    write_atomically(folder / FONTS_FILE, built.to_bytes())
    return built
