"""What CMT-Co's pre-training is worth, at equal fine-tuning. It resumes where it stopped.

python benchmarks/cmtco.py recipes/cmtco.toml
"""

import sys
from dataclasses import replace
from pathlib import Path

from inkstyle.evaluation.text import error_rates
from inkstyle.training.cmtco.finetune import read_samples, train_recogniser
from inkstyle.training.cmtco.pretrain import pretrain
from inkstyle.training.cmtco.recipe import load_hand_recipe
from inkstyle.training.cmtco.samples import Mixture, Samples

PRETRAININGS = {
    "moco": {"augmentation": "moco", "movement_weight": 0},
    "moco-text-aug": {"movement_weight": 0},
    "cmt-co": {},
    "cmt-co-window": {"instances": "window"},
    "cmt-co-frame": {"instances": "frame"},
}
ROWS = [(name, 0.05) for name in ("none", *PRETRAININGS)]
ROWS += [(name, share) for share in (0.1, 1.0) for name in ("none", "cmt-co")]


def variant(recipe, name):
    return replace(recipe, folder=recipe.folder / name, pretrain=replace(recipe.pretrain, **PRETRAININGS.get(name, {})))


def row(recipe, name, share):
    recipe = variant(recipe, name)
    if name == "none":
        recipe = replace(recipe, finetune=replace(recipe.finetune, start_from=""))
    labelled, validation = Samples.of(replace(recipe.pools["labelled"], share=share)), recipe.pools["validation"]
    network = train_recogniser(recipe, Mixture([labelled], [1]), {}, f"finetune-{share}")
    cells = [name, f"{share:.0%}"]
    for split in ("val", "test"):
        words = Samples.of(replace(validation, where=validation.where | {"split": split}))
        rates = error_rates(read_samples(network, words), words.texts)
        cells += [f"{1 - rates['exact']:.1%}", f"{rates['cer']:.1%}"]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    base = load_hand_recipe(Path(sys.argv[1]))
    for each in PRETRAININGS:
        pretrain(variant(base, each))
    print("| pre-training | labels | validation: wrong words | CER | test: wrong words | CER |")
    for each in ROWS:
        print(row(base, *each), flush=True)
