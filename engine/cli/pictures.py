"""Writes rendered frames as a picture or as an animation."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.core.arrays import Pixels
from engine.core.diagnostics import InputError
from engine.core.files import replacing

if TYPE_CHECKING:
    from PIL.Image import Image

FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP", ".gif": "GIF"}
MOVING = (".gif", ".webp")
MAX_RECORDED_PIXELS = 1 << 30  # every frame is held until the last one is drawn
_PALETTE_SAMPLES = 256


def check_writable(path: Path) -> None:
    """Find out now what would otherwise fail after the slow work."""
    real = Path(os.path.realpath(path))
    try:
        if real.exists() and not real.is_file():
            raise InputError(path, None, "cannot write the file: a folder or a device has this name")
        if not real.parent.is_dir():
            raise InputError(path, None, f"cannot write the file: the folder '{path.parent}' does not exist")
        tempfile.TemporaryFile(dir=real.parent).close()
    except OSError as error:
        raise InputError(path, None, f"cannot write the file: {str(error.strerror).lower()}") from None


def write_frames(path: Path, frames: Iterable[Pixels], fps: float, *, lossless: bool) -> None:
    """One frame is a still picture. `lossless` keeps WebP exact; PNG always is."""
    kind = FORMATS[path.suffix.lower()]
    first, *rest = (_picture(pixels, kind) for pixels in frames)
    options: dict[str, Any] = {"compress_level": 3} if kind == "PNG" else {}  # the default takes longer than a frame
    if kind in ("JPEG", "WEBP"):
        options = {"quality": 30, "lossless": True} if lossless and kind == "WEBP" else {"quality": 92}
    if rest:
        delays = _delays(len(rest) + 1, fps, 10 if kind == "GIF" else 1)
        options |= {"save_all": True, "append_images": rest, "duration": delays, "loop": 0}
    with replacing(path) as file:
        try:
            first.save(file, kind, **options)
        except (ValueError, RuntimeError) as error:
            raise InputError(path, None, f"cannot write this picture as {kind}: {error}") from None


def _delays(count: int, fps: float, step_ms: int) -> list[int]:
    """A file counts whole steps. Rounding each frame's end, and not its length, keeps the total right."""
    ends = np.rint(np.arange(count + 1) * 1000 / fps / step_ms).astype(int) * step_ms
    return [int(delay) for delay in np.diff(ends)]


def _picture(pixels: Pixels, kind: str) -> "Image":
    from PIL import Image

    picture = Image.fromarray(pixels).convert("RGB")
    if kind != "GIF":
        return picture
    if picture.getcolors(256):
        return picture.quantize()
    # A palette made from a sample is as good, and ten times as quick.
    sample = picture.resize((_PALETTE_SAMPLES, _PALETTE_SAMPLES), Image.Resampling.NEAREST)
    return picture.quantize(palette=sample.quantize())
