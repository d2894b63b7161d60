"""DG-Font's generator (Xie et al., 2021). Images run from -1 on paper to 1 on ink."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from inkstyle.lines.strips import BASELINE, HEIGHT
from inkstyle.training.fontgen.deformable import Deformable
from inkstyle.training.fontgen.glyphs import CHARACTERS, SIDE
from inkstyle.training.layers import conv_block
from inkstyle.training.weight_files import load_state, read_weights, write_weights

WEIGHTS_FILE = "fontgen.safetensors"
_STYLE = 128
_POSE_SCALE = 0.1
_BASELINE = 2 * BASELINE / HEIGHT - 1  # from -1 at the top to 1 at the bottom
_VGG_11 = ((1,), (2,), (4, 4), (8, 8), (8, 8))  # channels of each stage's layers, in multiples of the first's


class Styled(nn.Module):
    """A convolution and an instance norm, which is adaptive (AdaIN) where it has a style."""

    def __init__(self, inputs: int, outputs: int, has_style: bool = True) -> None:
        super().__init__()
        self.convolve = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
        self.adapt = nn.Linear(2 * _STYLE, 2 * outputs) if has_style else None

    def forward(self, features: Tensor, style: Tensor | None) -> Tensor:
        normal = _instance_norm(self.convolve(features))
        if self.adapt is None:
            return normal
        gain, bias = self.adapt(style)[..., None, None].chunk(2, dim=1)
        return torch.addcmul(bias, normal, 1 + gain)


def _instance_norm(features: Tensor) -> Tensor:
    return functional.group_norm(features, features.shape[1]).to(features.dtype)


class Residuals(nn.Module):
    """Two residual blocks."""

    def __init__(self, width: int, has_style: bool) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Styled(width, width, has_style=has_style) for _ in range(4))

    def forward(self, features: Tensor, style: Tensor | None = None) -> Tensor:
        for first, second in zip(self.layers[::2], self.layers[1::2], strict=True):
            features = features + second(first(features, style).relu(), style)
        return features


def _style_encoder(width: int) -> nn.Sequential:
    layers, inputs = nn.Sequential(), 1
    for stage in _VGG_11:
        for multiple in stage:
            layers.append(conv_block(inputs, inputs := width * multiple, 3))
        layers.append(nn.MaxPool2d(2))
    return layers.extend([nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(inputs, _STYLE)])


class Generator(nn.Module):
    """It keeps one face, whose letters are the content that it restyles."""

    squares: Tensor
    advances: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.style_of = _style_encoder(width // 2)
        self.mlp = nn.Sequential(nn.Linear(_STYLE, 2 * _STYLE), nn.ReLU(), nn.Linear(2 * _STYLE, 2 * _STYLE), nn.ReLU())
        self.down = nn.ModuleList(
            [Deformable(1, width, 7), Deformable(width, 2 * width, 4, 2), Deformable(2 * width, 4 * width, 4, 2)]
        )
        self.content_blocks, self.style_blocks = Residuals(4 * width, False), Residuals(4 * width, True)
        self.up = nn.ModuleList([Styled(4 * width, 2 * width), Styled(4 * width, width)])
        self.skips = nn.ModuleList(Deformable(each, each, 3, guides=2 * each) for each in (2 * width, width))
        self.paint = nn.Conv2d(2 * width, 1, 7, padding=3)
        nn.init.constant_(self.paint.get_parameter("bias"), -1)
        self.pose = nn.Linear(2 * _STYLE, 3)
        nn.init.zeros_(self.pose.weight)
        self.letters = nn.Embedding(len(CHARACTERS), 2 * _STYLE)
        self.widening = nn.Sequential(nn.ReLU(), nn.Linear(2 * _STYLE, _STYLE), nn.ReLU(), nn.Linear(_STYLE, 1))
        self.register_buffer("squares", torch.zeros(len(CHARACTERS), SIDE, SIDE, dtype=torch.uint8))
        self.register_buffer("advances", torch.zeros(len(CHARACTERS)))

    def style(self, samples: Tensor) -> Tensor:
        style: Tensor = self.mlp(self.style_of(samples))
        return style

    def content(self, images: Tensor) -> list[Tensor]:
        """What the two skips take, and last the content itself."""
        maps = [images + 1]  # paper is then 0, as is what lies beyond the edge
        for layer in self.down:
            maps.append(_instance_norm(layer(maps[-1], maps[-1])[0]).relu())
        return [*maps[1:-1], self.content_blocks(maps[-1])]

    def draw(self, content: list[Tensor], style: Tensor) -> tuple[Tensor, Tensor]:
        """The images, and the mean offset of the skips."""
        features, offsets = self.style_blocks(content[-1], style), []
        for up, skip, early in zip(self.up, self.skips, content[-2::-1], strict=True):
            features = up(functional.interpolate(features, scale_factor=2), style).relu()
            moved, offset = skip(early, torch.cat([features, early.to(features.dtype)], dim=1))
            features = torch.cat([features, moved.to(features.dtype)], dim=1)
            offsets.append(offset)
        return self.paint(features).float().tanh(), torch.stack(offsets).mean()

    def source(self, letters: Tensor, style: Tensor) -> Tensor:
        """The content face's letters, leaned and stretched about the middle of their baseline as the style has it."""
        lean, across, up = (_POSE_SCALE * self.pose(style).float()).unbind(1)
        rows = [[across.exp(), lean, -lean * _BASELINE], [0 * up, up.exp(), (1 - up.exp()) * _BASELINE]]
        ink = self.squares[letters, None] / 255
        with torch.autocast(ink.device.type, enabled=False):  # bfloat16 is too coarse for places
            matrices = torch.stack([torch.stack(row, dim=1) for row in rows], dim=1)
            grid = functional.affine_grid(matrices, list(ink.shape), align_corners=False)
        return 2 * functional.grid_sample(ink, grid, align_corners=False) - 1

    def advance(self, letters: Tensor, style: Tensor) -> Tensor:
        """In pixels. DG-Font has none, as Chinese characters are all of one width."""
        widening: Tensor = self.widening(0.3 * self.letters(letters) + style)[:, 0]
        return self.advances[letters] * (widening.float().tanh()).exp()


def signed(squares: Tensor) -> Tensor:
    return squares[:, None] / 127.5 - 1


def save_generator(network: Generator, folder: Path) -> None:
    write_weights(network.state_dict(), folder / WEIGHTS_FILE, width=network.width)


def load_generator(folder: Path) -> Generator:
    state, width = read_weights(folder / WEIGHTS_FILE, "width", "font generation")
    load_state(network := Generator(width), state, folder)
    return network.eval()
