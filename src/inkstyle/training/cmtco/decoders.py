"""From a sequence of frames to text. Class 0 is CTC's blank, and the attention decoder's start, end and padding."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from inkstyle.handwriting.framing import STRIDE
from inkstyle.ocr.alphabet import BLANK, Alphabet
from inkstyle.ocr.ctc import Frames


class CtcDecoder(nn.Module):
    def __init__(self, width: int, alphabet: Alphabet) -> None:
        super().__init__()
        self.alphabet, self.classes = alphabet, nn.Linear(width, len(alphabet.characters))
        self.classes.bias.data[BLANK] += 4  # most frames are blank

    def loss(self, frames: Tensor, targets: Tensor) -> Tensor:
        said, counts = self.classes(frames).float().log_softmax(-1).transpose(0, 1), (targets != BLANK).sum(1)
        lengths = torch.full_like(counts, len(said))
        total = functional.ctc_loss(said, targets, lengths, counts, BLANK, "sum", zero_infinity=True)
        return total / counts.sum().clamp(min=1)

    def read(self, frames: Tensor) -> list[str]:
        said = self.classes(frames).float().softmax(-1).cpu().numpy()
        return [Frames(each, self.alphabet, STRIDE).reading.text for each in said]


class AttentionDecoder(nn.Module):
    """A GRU with additive attention (Bahdanau et al., 2015)."""

    def __init__(self, width: int, alphabet: Alphabet) -> None:
        super().__init__()
        self.alphabet, count = alphabet, len(alphabet.characters)
        self.keys, self.query, self.score = nn.Linear(width, width), nn.Linear(width, width), nn.Linear(width, 1)
        self.embed, self.cell = nn.Embedding(count, width), nn.GRUCell(2 * width, width)
        self.classes = nn.Linear(width, count)

    def _decode(self, frames: Tensor, targets: Tensor | None) -> Tensor:
        """Logits for each place. It is fed the true characters if there are any, and otherwise its own."""
        keys, state, said = self.keys(frames), torch.zeros_like(frames[:, 0]), []
        last = torch.full((len(frames),), BLANK, device=frames.device)
        ended = torch.zeros_like(last, dtype=torch.bool)
        for place in range((frames if targets is None else targets).shape[1]):
            scores = self.score(torch.tanh(keys + self.query(state)[:, None]))[..., 0]
            glimpse = (scores.softmax(1)[..., None] * frames).sum(1)
            state = self.cell(torch.cat([glimpse, self.embed(last)], dim=1), state)
            said.append(self.classes(state))
            last = said[-1].argmax(1) if targets is None else targets[:, place]
            if (ended := ended | (last == BLANK)).all():
                break
        return torch.stack(said, dim=1).float()

    def loss(self, frames: Tensor, targets: Tensor) -> Tensor:
        targets = functional.pad(targets, (0, 1), value=BLANK)
        said = self._decode(frames, targets)
        up_to_the_end = torch.arange(said.shape[1], device=said.device) <= (targets != BLANK).sum(1, keepdim=True)
        return functional.cross_entropy(said[up_to_the_end], targets[:, : said.shape[1]][up_to_the_end])

    def read(self, frames: Tensor) -> list[str]:
        characters, rows = self.alphabet.characters, self._decode(frames, None).argmax(-1).tolist()
        return ["".join(characters[index] for index in row).partition(characters[BLANK])[0] for row in rows]


DECODERS: dict[str, type[CtcDecoder | AttentionDecoder]] = {"ctc": CtcDecoder, "attention": AttentionDecoder}
