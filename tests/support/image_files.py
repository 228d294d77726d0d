"""Writers for the image files that Pillow cannot make."""

import io
import itertools
import struct

import numpy as np


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def sgi(samples, rle=False):
    """From (height, width, channels) samples of 8 or 16 bits, top row first."""
    height, width, channels = samples.shape
    kind = f">u{samples.itemsize}"
    header = struct.pack(">HBBHHHH", 474, rle, samples.itemsize, 3, width, height, channels).ljust(512, b"\0")
    rows = samples[::-1].transpose(2, 0, 1).reshape(-1, width)
    if not rle:
        return header + rows.astype(kind).tobytes()
    packed = [np.array(_packets(row.tolist()), kind).tobytes() for row in rows]
    sizes = [len(row) for row in packed]
    starts = 512 + 8 * len(rows) + np.cumsum([0, *sizes[:-1]])
    return header + np.array([*starts, *sizes], ">u4").tobytes() + b"".join(packed)


def _packets(row):
    words = []
    runs = [list(run) for _, run in itertools.groupby(row)]
    for repeats, stretch in itertools.groupby(runs, lambda run: len(run) > 1):
        for values in list(stretch) if repeats else [[run[0] for run in stretch]]:
            for start in range(0, len(values), 127):
                part = values[start : start + 127]
                words += [len(part), part[0]] if repeats else [0x80 | len(part), *part]
    return [*words, 0]


def dds(width, height, body, *, fourcc=b"", bits=32, masks=(0xFF, 0xFF00, 0xFF0000, 0), caps=0, depth=0, mipmaps=0):
    flags = 0x4 if fourcc else 0x40 | bool(masks[3])
    header = struct.pack("<4s7I44x", b"DDS ", 124, 0x1007, height, width, 0, depth, mipmaps)
    return header + struct.pack("<2I4s5I2I12x", 32, flags, fourcc, bits, *masks, 0x1000, caps) + body


def tga(width, height, body, *, bits, descriptor):
    return struct.pack("<3B5x4H2B", 0, 0, 2, 0, 0, width, height, bits, descriptor) + body
