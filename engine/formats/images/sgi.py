"""SGI images (.rgb, .rgba, .bw): one to four channels of 8 or 16 bits, plain or run-length encoded."""

import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Ints, concatenated_ranges
from engine.core.diagnostics import InputError
from engine.formats.images.image_data import ImageData, from_channels
from engine.formats.limits import check_image_size

_HEADER_BYTES = 512
_ROWS_AT_ONCE = 4096


def decode_sgi(data: bytes, path: Path) -> ImageData:
    _require(data, _HEADER_BYTES, path)
    encoded, sample_bytes, dimensions, width, height, channels = struct.unpack_from(">BBHHHH", data, 2)
    # Fields past the number of dimensions hold anything.
    height, channels = (1 if dimensions == 1 else height), (1 if dimensions in (1, 2) else channels)
    if encoded > 1 or sample_bytes not in (1, 2) or channels < 1:
        raise InputError(path, None, "the SGI image's header is corrupt; export it again")
    check_image_size(path, width, height)
    kept = min(channels, 4)
    sample = np.dtype(f">u{sample_bytes}")
    if encoded:
        _require(data, _HEADER_BYTES + 8 * height * channels, path)
        starts = np.frombuffer(data, ">u4", height * kept, _HEADER_BYTES).astype(np.int64)
        planes = _expand_rows(data, sample, starts, width, path)
    else:
        _require(data, _HEADER_BYTES + width * height * kept * sample_bytes, path)
        planes = np.frombuffer(data, sample, width * height * kept, _HEADER_BYTES)
    return from_channels(planes.reshape(kept, height, width).transpose(1, 2, 0)[::-1])


def _require(data: bytes, size: int, path: Path) -> None:
    if len(data) < size:
        raise InputError(path, None, f"the SGI image is cut short: it has {len(data):,} bytes and needs {size:,}")


def _expand_rows(data: bytes, sample: np.dtype[Any], starts: Ints, width: int, path: Path) -> NDArray[Any]:
    """Rows may share their bytes, and each of those is decoded once."""
    _require(data, int(starts.max()) + sample.itemsize, path)
    distinct, which = np.unique(starts, return_inverse=True)
    if distinct[0] < _HEADER_BYTES or (distinct % sample.itemsize).any():
        raise InputError(path, None, "the SGI image's table of rows is corrupt; export it again")
    words = np.frombuffer(data, sample, len(data) // sample.itemsize)
    chunks = np.split(distinct // sample.itemsize, range(_ROWS_AT_ONCE, len(distinct), _ROWS_AT_ONCE))
    rows: NDArray[Any] = np.concatenate([_expand(words, chunk, width, path) for chunk in chunks])[which]
    return rows


def _expand(words: NDArray[Any], cursors: Ints, width: int, path: Path) -> NDArray[Any]:
    """Decode the next packet of every unfinished row at once."""
    samples = np.empty(len(cursors) * width, words.dtype)
    targets = np.arange(len(cursors)) * width
    ends = targets + width
    while len(cursors):
        headers = words.take(cursors, mode="clip").astype(np.int64)
        counts, literal = headers & 127, headers >> 7 & 1
        following = cursors + 1 + np.where(literal, counts, 1)
        if following.max() > len(words):
            raise InputError(path, None, "the SGI image is cut short; export it again")
        if (bad := (counts == 0) | (targets + counts > ends)).any():
            offset = int(cursors[bad][0]) * words.itemsize
            raise InputError(path, None, f"the SGI image has a row of the wrong length at byte {offset:,}")
        steps = concatenated_ranges(np.zeros_like(counts), counts)
        sources = np.repeat(cursors + 1, counts) + steps * np.repeat(literal, counts)
        samples[np.repeat(targets, counts) + steps] = words[sources]
        targets = targets + counts
        unfinished = targets < ends
        cursors, targets, ends = following[unfinished], targets[unfinished], ends[unfinished]
    return samples.reshape(-1, width)
