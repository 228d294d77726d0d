"""Axis-aligned boxes as (7, N) columns: centre, half size and a 1, so that one product tests them against planes."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.core.arrays import Bools, Floats
from engine.render.materials.flags import MaterialFlags
from engine.scene.instances import Lods, bounds_of
from engine.scene.material import Material

EVERYWHERE = 1e15  # a half size whose square still fits a float32


def placed_boxes(columns: Floats, centre: Floats, half: Floats, padding: Floats) -> tuple[Floats, Floats]:
    """Centres and half sizes, (3, N), of local boxes under (4, 3, N) matrices.

    The padding is taken in object or in world units, whichever is larger.
    """
    stretch = np.abs(columns[:3])
    placed_half = turned(half, stretch)
    if padding.any():
        placed_half += np.maximum(turned(padding, stretch), padding)
    return turned(centre, columns) + columns[3], placed_half


def turned(vectors: Floats, columns: Floats) -> Floats:
    result: Floats = np.einsum("in,ijn->jn", vectors, columns[:3])
    return result


def padding_of(flags: MaterialFlags, bounds: Floats) -> float:
    if flags.bounds_padding is not None:
        return flags.bounds_padding
    return float(np.linalg.norm(bounds[1] - bounds[0])) / 4 if flags.moves_vertices else 0.0


def measure(shapes: Sequence[Lods], flags: Mapping[Material, MaterialFlags]) -> tuple[Floats, Bools, Bools]:
    """For each shape its extents, whether its shaders leave them unknown, and whether a material casts shadows.

    The extents are (4, 3, shapes): centre, half size, the first LOD's centre, and padding.
    """
    boxes, facts = [], []
    for lods in shapes:
        parts = [part for lod in lods for part in lod]
        bounds, kinds = bounds_of(parts), [flags[part.material] for part in parts]
        boxes += [bounds, bounds if len(lods) == 1 else bounds_of(next(filter(None, lods), ()))]
        padding = max((padding_of(kind, bounds) for kind in kinds), default=0)
        unknown = any(kind.moves_vertices and kind.bounds_padding is None for kind in kinds)
        facts.append((padding, unknown, any(kind.casts_shadow for kind in kinds)))
    (low, high), first = np.array(boxes, np.float32).reshape(-1, 2, 2, 3).transpose(1, 2, 3, 0)
    paddings, unknowns, casting = np.array(facts, np.float32).reshape(-1, 3).T
    extents = (high + low) / 2, (high - low) / 2, first.mean(axis=0), np.broadcast_to(paddings, low.shape)
    return np.stack(extents), unknowns > 0, casting > 0


def bounds_round(boxes: Floats) -> Floats | None:
    """`[min, max]`."""
    if not boxes.shape[1]:
        return None
    return np.array([(boxes[:3] - boxes[3:6]).min(axis=1), (boxes[:3] + boxes[3:6]).max(axis=1)], np.float64)


def union(first: Floats | None, second: Floats | None) -> Floats | None:
    """Of two `[min, max]` bounds."""
    if first is None or second is None:
        return second if first is None else first
    return np.array([np.minimum(first[0], second[0]), np.maximum(first[1], second[1])])
