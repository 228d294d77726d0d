"""Primitives from triangles whose vertices are indexed already, and a home for models far from the origin."""

from pathlib import Path

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.diagnostics import InputError
from engine.formats.limits import MAX_COORDINATE, is_placeable
from engine.formats.models.geometry.normals import completed_normals
from engine.formats.models.geometry.welding import compacted
from engine.formats.models.model import Primitive

FAR_FROM_ORIGIN = 4_096.0  # beyond this, a float32 has steps of half a millimetre
_ORIGIN_STEP = 64


def check_positions(positions: Floats, path: Path) -> None:
    if len(positions) and not is_placeable(positions):
        vertex = int(np.argmin(np.abs(positions) <= MAX_COORDINATE)) // 3
        raise InputError(path, None, f"vertex {vertex} is NaN, infinite or over {MAX_COORDINATE:g}; export it again")


def finite(values: Floats) -> Floats:
    """A float32 copy, with 0 for what is NaN or out of range."""
    return np.where(np.abs(values) <= MAX_COORDINATE, values, 0).astype(np.float32)


def local_origin(positions: Floats) -> Floats | None:
    """The middle of a model that lies much farther out than it is wide, as survey and map data does."""
    if not len(positions) or max(positions.max(), -positions.min()) < FAR_FROM_ORIGIN:
        return None
    low, high = positions.min(axis=0).astype(np.float64), positions.max(axis=0).astype(np.float64)
    middle = (low + high) / 2
    is_far = np.abs(middle) > np.maximum(FAR_FROM_ORIGIN, 2 * (high - low))
    return np.where(is_far, np.round(middle / _ORIGIN_STEP) * _ORIGIN_STEP, 0) if is_far.any() else None


def translation(offset: Floats | None) -> Floats | None:
    if offset is None:
        return None
    matrix = np.eye(4)
    matrix[3, :3] = offset
    return matrix


def indexed_primitive(material: int, positions: Floats, triangles: Ints, **attributes: Floats) -> Primitive:
    """`triangles` are in range. With no `normals`, each triangle is flat."""
    if "normals" in attributes:
        rows, triangles = compacted(triangles, len(positions))
    else:
        rows, triangles = triangles.ravel(), np.arange(triangles.size, dtype=np.uint32).reshape(-1, 3)
    arrays = {name: finite(values if rows is None else values[rows]) for name, values in attributes.items()}
    positions = np.asarray(positions if rows is None else positions[rows], np.float32)
    arrays["normals"] = completed_normals(positions, triangles, arrays.get("normals"))
    return Primitive(material, positions, triangles.astype(np.uint32, copy=False), **arrays)  # type: ignore[arg-type]
