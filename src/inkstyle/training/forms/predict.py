"""`inkstyle train forms predict`."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from inkstyle.errors import InputError, UsageError
from inkstyle.files import Protected, make_folder, write_atomically
from inkstyle.pages import PageImage, naming, open_pages, open_source
from inkstyle.reader import Reader
from inkstyle.training.forms.fit import label_chances
from inkstyle.training.forms.form import Form, styled_words, to_form
from inkstyle.training.forms.funsd import LABELS, MOST_ENTITIES, Annotation, Entity, read_entities
from inkstyle.training.forms.grouping import group_entities
from inkstyle.training.forms.network import Labeller, load_labeller
from inkstyle.turning import turn, turn_pixels, upright

_COLORS = dict(zip(LABELS, ("#e08000", "#0060e0", "#00a040", "#8c8c8c"), strict=True))


def _labelled(network: Labeller, form: Form) -> list[Entity]:
    chances, labels = label_chances(network, form).max(1)
    return [
        entity.model_copy(update={"label": LABELS[label], "confidence": round(chance, 3)})
        for entity, label, chance in zip(form.entities, labels.tolist(), chances.tolist(), strict=True)
    ]


def label_page(network: Labeller, reader: Reader, image: PageImage, given: list[Entity] | None = None) -> list[Entity]:
    if given is not None:
        return _labelled(network, to_form(image, given, styled_words(reader, image, given))) if given else []
    as_lying = reader.read(image.pixels).pages[0]
    page, degrees = upright(as_lying), as_lying.rotation
    if len(entities := group_entities(page)) > MOST_ENTITIES:
        raise InputError(f"it has {len(entities)} entities, and the limit is {MOST_ENTITIES}")
    image = replace(image, pixels=turn_pixels(image.pixels, degrees))
    labelled = _labelled(network, to_form(image, entities, page.words)) if entities else []
    return [turn(entity, -degrees, page.width, page.height) for entity in labelled]


def _overlay(page: PageImage, entities: list[Entity]) -> bytes:
    size = max(page.width // 60, 12)
    sheet = Image.new("RGB", (page.width, page.height + 2 * size), "white")
    sheet.paste(Image.fromarray(page.pixels))
    draw = ImageDraw.Draw(sheet, "RGBA")
    for entity in entities:
        color = _COLORS[entity.label or "other"]
        draw.rectangle(entity.box, f"{color}30", color, size // 12)
    for place, (label, color) in enumerate(_COLORS.items()):
        draw.text((size * (1 + 6 * place), page.height + size), label, color, ImageFont.load_default(size), "lm")
    sheet.save(file := BytesIO(), "PNG")
    return file.getvalue()


def predict_forms(source: Path, model: Path, entities: Path | None, folder: Path) -> Iterator[Path]:
    """Write a JSON file and an overlay for each page, and yield their paths."""
    network, given = load_labeller(model), read_entities(entities) if entities else None
    with naming(source), closing(open_source(source)) as pages:
        count = pages.count
    if entities and count > 1:
        raise UsageError(f"--entities is for one page, and {source} has {count}")
    stems = [f"{source.stem}-{number + 1}" if count > 1 else source.stem for number in range(count)]
    outputs = [(folder / f"{stem}.entities.json", folder / f"{stem}.entities.png") for stem in stems]
    Protected([source, entities]).check(path for pair in outputs for path in pair)
    make_folder(folder)
    with closing(Reader(jobs=1)) as reader:
        for page, (as_json, as_picture) in zip(open_pages(source), outputs, strict=True):
            with naming(source):
                labelled = label_page(network, reader, page, given)
            write_atomically(as_json, Annotation(form=labelled).model_dump_json(indent=1).encode())
            write_atomically(as_picture, _overlay(page, labelled))
            yield from (as_json, as_picture)
