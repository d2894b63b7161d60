"""The recogniser: ResNet29, a BiLSTM and a decoder."""

from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from inkstyle.ocr.alphabet import Alphabet
from inkstyle.training.cmtco.decoders import DECODERS, CtcDecoder
from inkstyle.training.cmtco.resnet29 import ResNet29
from inkstyle.training.weight_files import read_weights, write_weights

WEIGHTS_FILE = "handwriting.safetensors"
_SHORTCUT_WEIGHT = 0.3


@dataclass(frozen=True)
class Shape:
    characters: str
    width_factor: float
    hidden: int
    decoder: str = "ctc"


class Recogniser(nn.Module):
    def __init__(self, shape: Shape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape, self.alphabet = shape, Alphabet(shape.characters)
        self.encoder, self.drop = ResNet29(shape.width_factor), nn.Dropout(dropout)
        self.context = nn.LSTM(
            self.encoder.width, shape.hidden, 2, batch_first=True, dropout=dropout, bidirectional=True
        )
        self.decoder = DECODERS[shape.decoder](2 * shape.hidden, self.alphabet)
        # Spelling from the encoder's own frames, in training only, gets CTC past its all-blank start sooner.
        self.shortcut = CtcDecoder(self.encoder.width, self.alphabet)

    def losses(self, ink: Tensor, targets: Tensor) -> dict[str, Tensor]:
        frames = self.encoder(ink)
        text = self.decoder.loss(self.drop(self.context(frames)[0]), targets)
        return {"loss": text + _SHORTCUT_WEIGHT * self.shortcut.loss(frames, targets), "text": text.detach()}

    def read(self, ink: Tensor) -> list[str]:
        return self.decoder.read(self.context(self.encoder(ink))[0])

    def forward(self, ink: Tensor) -> tuple[Tensor]:
        """A CTC decoder's probabilities."""
        return (self.decoder.classes(self.context(self.encoder(ink))[0]).softmax(-1),)


def save_recogniser(network: Recogniser, folder: Path) -> None:
    """In half precision, which is enough to train on from."""
    state = {
        name: value.half() if value.is_floating_point() and "running" not in name else value
        for name, value in network.state_dict().items()
    }
    write_weights(state, folder / WEIGHTS_FILE, shape=asdict(network.shape))


def stored_recogniser(folder: Path) -> tuple[Shape, dict[str, Tensor]]:
    state, shape = read_weights(folder / WEIGHTS_FILE, "shape", "handwriting")
    return Shape(**shape), state


def with_new_characters(state: dict[str, Tensor], network: Recogniser, known: int) -> dict[str, Tensor]:
    """Weights for `network`, whose alphabet goes on after the `known` characters of `state`."""
    fresh = network.state_dict()
    return {
        name: torch.cat([value, fresh[name][known:]]) if ".classes." in name else value for name, value in state.items()
    }
