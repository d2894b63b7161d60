"""Entity labelling on FUNSD's test forms, with and without the attribute grid. It resumes where it stopped.

python benchmarks/forms.py DATASET runs/forms
"""

import sys
from pathlib import Path

import numpy as np

from inkstyle import Reader
from inkstyle.pages import open_pages
from inkstyle.training.forms.fit import FormsRecipe, read_forms, score, scores_of, train_labeller
from inkstyle.training.forms.funsd import labelled_files
from inkstyle.training.forms.predict import label_page

SEEDS, STEPS = (0, 1, 2), 2000


def trained(forms, grid, seed, folder):
    checkpoint = folder / f"{'grid' if grid else 'plain'}-{seed}" / "last.ckpt"
    return train_labeller(forms, FormsRecipe(steps=STEPS, seed=seed, grid=grid), checkpoint)


def label_at(entities, box):
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    holding = (
        entity
        for entity in entities
        for word in entity.words
        for x0, y0, x1, y1 in [word.box]
        if x0 <= x <= x1 and y0 <= y <= y1
    )
    return next((entity.label for entity in holding), "missed")


def by_words(network, files):
    """Over the true words, when the entities are found and not given."""
    said, true, reader = [], [], Reader(jobs=1)
    for image, entities in files:
        found = label_page(network, reader, next(open_pages(image)))
        words = [(entity.label, word.box) for entity in entities for word in entity.words if word.text.strip()]
        said += [label_at(found, box) for _, box in words]
        true += [label for label, _ in words]
    return scores_of(said, true)["all"]


if __name__ == "__main__":
    dataset, folder = map(Path, sys.argv[1:])
    files = [labelled_files(dataset / part) for part in ("training_data", "testing_data")]
    training, testing = map(read_forms, files)
    for grid in (False, True):
        scores = [score(trained(training, grid, seed, folder), testing) for seed in SEEDS]
        for label in scores[0]:
            figures = np.array([each[label] for each in scores])
            cells = (f"{each.mean():.3f} ± {each.std(ddof=1):.3f}" for each in figures.T)
            print(f"| {'with' if grid else 'without'} | {label} | {' | '.join(cells)} |", flush=True)
    print("By words, with nothing given:", np.round(by_words(trained(training, True, SEEDS[-1], folder), files[1]), 3))
