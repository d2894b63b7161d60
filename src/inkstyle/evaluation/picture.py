"""A page with its mistakes marked."""

from collections import defaultdict
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from inkstyle.document import Box
from inkstyle.evaluation.scores import FLAGS, Mistake
from inkstyle.pages import PageImage

_FLAG_COLOR, _OTHER_COLOR = "#d00000", "#0060d0"


def _caption(mistake: Mistake) -> str:
    if mistake.attribute in FLAGS:
        return f"{'false' if mistake.found else 'missed'} {mistake.attribute}"
    return f"{mistake.found or 'nothing'}, not {mistake.true}"


def draw_mistakes(image: PageImage, mistakes: list[Mistake]) -> bytes:
    """A PNG file. Wrong flags are red and other mistakes blue; a mistake that the next word repeats is named once."""
    picture = Image.fromarray(image.pixels)
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(max(image.width // 130, 9))
    by_word: dict[Box, list[Mistake]] = defaultdict(list)
    for mistake in mistakes:
        by_word[mistake.word.box].append(mistake)
    previous = None
    for box, wrong in by_word.items():
        color = _FLAG_COLOR if any(mistake.attribute in FLAGS for mistake in wrong) else _OTHER_COLOR
        draw.rectangle((box[0] - 2, box[1] - 2, box[2] + 1, box[3] + 1), outline=color)
        if (caption := "; ".join(map(_caption, wrong))) != previous:
            draw.text((box[0], box[1] - 2), caption, color, font, "lb", stroke_width=2, stroke_fill="white")
        previous = caption
    file = BytesIO()
    picture.save(file, "PNG", compress_level=1)
    return file.getvalue()
