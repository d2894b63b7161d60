"""A pool of a few pages, and a recipe with a tiny encoder, for the paper's stages."""

from pathlib import Path

import pytest

from inkstyle.cli import main

RECIPE = """
folder = "run"
fonts = "{folder}/fonts"
pool_folder = "{folder}/pools"

[pools.toy]
pages = 6
color = true
common_fonts = 0.2

[encoder]
color = true
channels = [4, 4, 8]
width = 16
dilations = [1]
details = 8
embedding = 8

[pretrain]
projection = 8
pools = {{ toy = 1 }}
steps = 3
batch = 4

[finetune]
window = 64
pools = {{ toy = 1 }}
batch = 4

[classify]
start_from = ""
segments = 16
scored = 24
{stage}
[characters]
start_from = ""
width = 8
heads = 2
points = 2
encoder_layers = 1
decoder_layers = 2
scored = 4
{stage}
"""
STAGE = 'pools = { toy = 1 }\nvalidation = ["toy"]\nsteps = 3\nbatch = 4\n'


def write_recipe(folder):
    Path("toy.toml").write_text(RECIPE.format(folder=folder.as_posix(), stage=STAGE))


def inkstyle(command):
    """The exit code."""
    with pytest.raises(SystemExit) as stop:
        main(command.split())
    return stop.value.code
