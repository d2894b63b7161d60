"""How styles change along a paragraph: between words, and inside them."""

import colorsys
from random import Random

from inkstyle.training.synth.press import Look, Rgb
from inkstyle.training.synth.typefaces import Typeface

StyledWord = list[tuple[str, Look]]

# fmt: off
_CHANGES = {
    "bold": 20, "italic": 18, "bold_italic": 4, "underline": 10, "link": 5, "bold_underline": 3, "strike": 7,
    "redline": 7, "color": 4, "highlight": 4, "small_caps": 5, "font": 6, "size": 1.5, "handwritten": 2.5,
    "tracking": 1.5, "anything": 4,
}
_INKS = ((0, 0, 255), (5, 99, 193), (17, 85, 204), (255, 0, 0), (192, 0, 0), (0, 128, 0), (0, 160, 0), (191, 3, 3),
         (31, 73, 125), (46, 116, 181), (128, 128, 128), (89, 89, 89), (112, 48, 160), (237, 125, 49), (0, 128, 128))
_MARKERS = ((255, 255, 0), (255, 245, 130), (0, 255, 0), (0, 255, 255), (255, 160, 200), (211, 211, 211),
            (204, 255, 204), (255, 204, 204), (240, 240, 240))
_SCRIPT_LABELS = ("th", "st", "nd", "er", "TM", "max", "min", "ij", "out", "in", "-1", "eff")
# fmt: on


def hue(rng: Random, lightness: tuple[float, float]) -> Rgb:
    red, green, blue = colorsys.hls_to_rgb(rng.random(), rng.uniform(*lightness), rng.random())
    return round(255 * red), round(255 * green), round(255 * blue)


def ink_for(background: Rgb, rng: Random) -> Rgb:
    """A colour that can be read on `background`."""
    if sum(background) < 450:
        return hue(rng, (0.8, 1.0))
    return rng.choice(_INKS) if rng.random() < 0.7 else hue(rng, (0.15, 0.48 if sum(background) < 765 else 0.68))


class Emphasis:
    """A page's habits of emphasis: how often, of which kinds, and in which other typeface."""

    def __init__(self, other: Typeface, can_handwrite: bool, rng: Random) -> None:
        self.other, self.rng = other, rng
        self.rate = rng.choice((0.0, 0.03, 0.06, 0.12, 0.2, 0.3))
        self.scripts = rng.choice((0.0, 0.01, 0.05, 0.2))
        self.kinds = [kind for kind in _CHANGES if can_handwrite or kind != "handwritten"]
        self.weights = [_CHANGES[kind] * rng.expovariate(1) for kind in self.kinds]

    def _changed(self, look: Look, kind: str) -> Look:
        rng = self.rng
        lines, color = rng.choice((1, 1, 1, 1, 1, 2)), ink_for(look.background, rng)
        maybe_color = rng.choice((look.color, color))
        match kind:
            case "bold" | "italic":
                return look._replace(bold=look.bold ^ (kind == "bold"), italic=look.italic ^ (kind == "italic"))
            case "bold_italic":
                return look._replace(bold=True, italic=True)
            case "underline" | "bold_underline":
                return look._replace(underline=lines, bold=look.bold or kind != "underline")
            case "link":
                return look._replace(underline=1, color=color)
            case "strike" | "redline":
                return look._replace(strike=lines, underline=0, color=maybe_color)
            case "color":
                return look._replace(color=color)
            case "highlight":
                return look._replace(highlight=rng.choice(_MARKERS), color=(0, 0, 0))
            case "small_caps":
                return look._replace(small_caps=True)
            case "font":
                return look._replace(typeface=self.other, em=round(look.em * rng.choice((1, 1, 0.9))))
            case "size":
                return look._replace(em=round(look.em * rng.choice((0.75, 0.85, 1.2))))
            case "handwritten":
                return look._replace(handwritten=True, color=maybe_color)
            case "tracking":
                return look._replace(tracking=rng.uniform(0.08, 0.3))
        bold, italic, underline, strike = (rng.random() < 0.5 for _ in range(4))
        return look._replace(
            bold=bold, italic=italic, underline=underline * lines, strike=strike * lines, color=maybe_color
        )

    def marked(self, look: Look) -> Look:
        """A look for a whole paragraph."""
        return self._changed(
            look, self.rng.choice(("italic", "bold", "font", "strike", "underline", "link", "highlight", "color"))
        )

    def apply(self, words: list[str], plain: Look) -> list[StyledWord]:
        rng = self.rng
        styled: list[StyledWord] = []
        look, kind, left = plain, "", 0
        for word in words:
            before = look
            if left == 0:
                if kind == "redline":  # the replacement follows the struck words
                    look, kind = look._replace(strike=0, underline=look.strike, color=ink_for(look.background, rng)), ""
                elif rng.random() < self.rate:
                    kind = rng.choices(self.kinds, self.weights)[0]
                    look = self._changed(plain, kind)
                else:
                    look, kind = plain, ""
                left = 1 if look is plain else rng.choice((1, 1, 1, 1, 2, 2, 3, 4, 6, 10, 20))
            left -= 1
            styled.append(self._split(word, before, look, plain, ends_span=left == 0))
        return styled

    def _split(self, word: str, before: Look, look: Look, plain: Look, ends_span: bool) -> StyledWord:
        rng = self.rng
        if look.handwritten or len(word) < 2:
            return [(word, look)]
        touching = 0.45 if before.strike and look.underline else 0.07
        if before is not look and not before.handwritten and rng.random() < touching:
            cut = rng.randrange(1, len(word))
            return [(word[:cut], before), (word[cut:], look)]
        if rng.random() < self.scripts:
            digit, number, letter = str(rng.randrange(10)), str(rng.randrange(100)), rng.choice("abcdeiijkmnptxAB*†")
            label = rng.choice((*_SCRIPT_LABELS, word[:4].lower(), f"[{number}]", f"{digit},{number}", f"{letter}+1"))
            mark = rng.choice((digit, digit, number, letter, letter, label, label, rng.choice("12")))
            if rng.random() < 0.42:
                raised = (mark, look._replace(script="super"))
                return rng.choice(([(word, look), raised],) * 4 + ([raised, (word, look)], [raised]))
            base = rng.choice((word[0], word[:2].upper(), word[0].upper(), word))
            return [
                (base, look),
                (mark, look._replace(script="sub")),
                (rng.choice(("", "", "", "O", ",", ".", ")", word[-2:], word[-1])), look),
            ]
        if ends_span and look is not plain and word[-1] in ",.;:)" and rng.random() < 0.6:
            return [(word[:-1], look), (word[-1], plain)]
        return [(word, look)]
