"""Text on pictures: the labels of a contact sheet, and a debug view's legend."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from engine.core.arrays import Pixels
from engine.core.diagnostics import printable
from engine.loading.records import Viewpoint
from engine.render.settings import Legend

_PAPER, _INK, _FAINT_INK = (22, 24, 28), (240, 240, 240), (165, 170, 180)


def sheet_shape(count: int) -> tuple[int, int]:
    """Columns and rows."""
    columns = count if count <= 3 else math.ceil(math.sqrt(count))
    return columns, math.ceil(count / columns)


def contact_sheet(viewpoints: Sequence[Viewpoint], pictures: Iterable[Pixels], size: tuple[int, int]) -> Pixels:
    """The pictures in a grid, each with its viewpoint's name and caption under it."""
    (columns, rows), (width, height) = sheet_shape(len(viewpoints)), size
    text = max(11, width // 36)
    gap, font = text // 2, ImageFont.load_default(text)
    pitch_x, pitch_y = width + gap, height + 2 * text + gap
    sheet = Image.new("RGB", (columns * pitch_x + gap, rows * pitch_y + gap), _PAPER)
    for number, (viewpoint, pixels) in enumerate(zip(viewpoints, pictures, strict=True)):
        x, y = gap + number % columns * pitch_x, gap + number // columns * pitch_y
        label = Image.new("RGB", (width, 2 * text), _PAPER)
        draw = ImageDraw.Draw(label)
        name = _shortened(printable(viewpoint.name), font, width)
        draw.text((0, text), name, _INK, font, anchor="lm")
        left = font.getlength(name) + text
        draw.text(
            (left, text), _shortened(printable(viewpoint.caption), font, width - left), _FAINT_INK, font, anchor="lm"
        )
        sheet.paste(Image.fromarray(pixels).convert("RGB"), (x, y))
        sheet.paste(label, (x, y + height))
    return np.asarray(sheet)


def with_legend(pixels: Pixels, legend: Legend) -> Pixels:
    """In the bottom left corner. A picture that is too small to hold it stays as it is."""
    picture = Image.fromarray(pixels).convert("RGB")
    text = max(10, picture.height // 45)
    font, margin = ImageFont.load_default(text), text // 2
    step = int(max(font.getlength(label) for label, _ in legend.entries)) + text
    width = int(max(step * len(legend.entries), font.getlength(legend.title))) + 2 * margin
    height = 4 * text + 2 * margin
    if width + 2 * margin > picture.width or 3 * height > picture.height:
        return pixels
    panel = Image.new("RGB", (width, height), _PAPER)
    draw = ImageDraw.Draw(panel)
    draw.text((margin, margin), legend.title, _INK, font)
    for number, (label, color) in enumerate(legend.entries):
        x, y = margin + number * step, margin + 3 * text // 2
        draw.rectangle((x, y, x + step - 2, y + text), tuple(round(255 * value) for value in color))
        draw.text((x + step // 2, y + 2 * text), label, _INK, font, anchor="mm")
    picture.paste(panel, (margin, picture.height - height - margin))
    return np.asarray(picture)


def _shortened(text: str, font: ImageFont.FreeTypeFont | ImageFont.ImageFont, width: float) -> str:
    kept = text[:300]
    while kept and font.getlength(kept + "..." * (kept != text)) > width:
        kept = kept[:-1]
    return kept + "..." * (kept != text) if kept else ""
