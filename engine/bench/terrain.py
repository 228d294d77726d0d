"""An OBJ file of any size, as an exporter would write it."""

import math
from pathlib import Path

import numpy as np

from engine.core.arrays import normalized
from engine.core.files import replacing


def write_terrain(path: Path, triangles: int) -> None:
    """Hills with UVs and normals, of about that many triangles. It is written a strip at a time, in little memory."""
    cells = max(1, round(math.sqrt(triangles / 2)))
    u = np.linspace(0, 1, cells + 1)
    first_strip = np.repeat(np.arange(1, cells + 1)[:, None] + (0, cells + 1, 1, 1, cells + 1, cells + 2), 3)
    with replacing(path) as file:
        for template in (b"v %.6f %.6f %.6f\n", b"vt %.6f %.6f\n", b"vn %.4f %.4f %.4f\n"):
            for v in u.tolist():
                if template.startswith(b"vt"):
                    rows = np.stack(np.broadcast_arrays(u, v), axis=1)
                elif template.startswith(b"vn"):
                    slopes = -0.4 * np.cos(20 * u), 1, 0.3 * math.sin(15 * v)
                    rows = normalized(np.stack(np.broadcast_arrays(*slopes), axis=1))
                else:
                    heights = 4 * np.sin(20 * u) + 4 * math.cos(15 * v)
                    rows = np.stack(np.broadcast_arrays(200 * u, heights, 200 * v), axis=1)
                file.write(template * len(rows) % tuple(rows.ravel().tolist()))
        for strip in range(cells):
            corners = first_strip + strip * (cells + 1)
            file.write(b"f %d/%d/%d %d/%d/%d %d/%d/%d\n" * (2 * cells) % tuple(corners.tolist()))
