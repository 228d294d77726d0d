"""Polygons with primvars at any level, as primitives with one index a vertex."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.formats.limits import MAX_FACE_CORNERS
from engine.formats.models.colors import vertex_colors
from engine.formats.models.geometry.normals import completed_normals, creased_normals, unit_normals
from engine.formats.models.geometry.polygons import Polygons
from engine.formats.models.geometry.welding import compacted, merge_equal
from engine.formats.models.model import Primitive
from engine.formats.models.usd.primvars import Level, Primvar
from engine.formats.models.usd.source import UnusableError

_CREASE = 61.0  # degrees. A hand-written box is a subdivision surface too, and is not meant to look round.
_MOST_CREASED_FACES = 2_000


@dataclass(frozen=True, eq=False)
class Surface:
    """`polygons` may have faces of under three corners."""

    polygons: Polygons
    normals: Primvar | None = None
    uvs: Primvar | None = None  # of a shape, which has no primvar for them
    is_smooth: bool = False
    is_left_handed: bool = False

    def __post_init__(self) -> None:
        points, corners, sizes = self.polygons.positions, self.polygons.corners, self.polygons.sizes
        if sizes.min(initial=0) < 0 or sizes.sum(dtype=np.int64) != len(corners):
            raise UnusableError("has faceVertexCounts that do not add up to its faceVertexIndices")
        if len(corners) and (corners.min() < 0 or corners.max() >= len(points)):
            raise UnusableError(f"has a face vertex index that is out of range: it has {len(points):,} points")
        if sizes.max(initial=0) > MAX_FACE_CORNERS:
            raise UnusableError(f"has a face with more corners than the limit of {MAX_FACE_CORNERS:,}")

    @property
    def counts(self) -> dict[Level, int]:
        own = self.polygons
        return {"vertex": len(own.positions), "faceVarying": len(own.corners), "uniform": len(own.sizes)}

    def made_normals(self, faces: Ints) -> Primvar:
        """For the `faces` that are drawn, over all subsets, so that no seam shows between two materials."""
        polygons, sign = self._selected(faces), np.float32(-1 if self.is_left_handed else 1)
        if self.is_smooth and len(faces) > _MOST_CREASED_FACES:
            flat, count = polygons.face_normals(), len(polygons.positions)
            corners = polygons.corners.astype(np.intp)
            sums = [np.bincount(corners, flat[:, axis].repeat(polygons.sizes), count) for axis in range(3)]
            return Primvar(sign * unit_normals(np.stack(sums, axis=1))[0], "vertex")
        normals = np.zeros((self.counts["faceVarying" if self.is_smooth else "uniform"], 3), np.float32)
        if not self.is_smooth:
            normals[faces] = sign * polygons.face_normals()
            return Primvar(normals, "uniform")
        made = creased_normals(polygons, np.full(len(faces), _CREASE))
        normals[self.polygons.corners_of(faces)] = sign * made.table[made.indices]
        return Primvar(normals, "faceVarying")

    def primitive(self, material: int, faces: Ints, primvars: Mapping[str, Primvar], **at_points: Any) -> Primitive:
        """`primvars` and `at_points` go by the names of a primitive's arrays. Its colours are still linear."""
        polygons = self._selected(faces)
        rows: dict[Level, Ints | None] = {"vertex": None}
        triangles = None if polygons.are_triangles else polygons.triangulate()[0]
        if split := [primvar for primvar in primvars.values() if primvar.level in ("uniform", "faceVarying")]:
            # The row that each corner reads. None is the corner's own number.
            of_corners: dict[Level, Ints | None] = {"vertex": polygons.corners}
            of_corners["faceVarying"] = None if polygons is self.polygons else self.polygons.corners_of(faces)
            if any(level == "uniform" for _, level in split):
                of_corners["uniform"] = faces.repeat(polygons.sizes)
            keys = [_bits(_rows(values, of_corners[level])) for values, level in split]
            chosen, numbers = merge_equal(polygons.corners, [column for key in keys for column in key])
            rows = {level: chosen if own is None else own.take(chosen) for level, own in of_corners.items()}
            count = len(chosen)
        else:
            numbers, count = polygons.corners, len(polygons.positions)
        triangles = numbers.reshape(-1, 3) if triangles is None else numbers.take(triangles)
        used, triangles = compacted(triangles[:, ::-1] if self.is_left_handed else triangles, count)
        if used is not None:
            rows, count = {level: used if own is None else own.take(used) for level, own in rows.items()}, len(used)
        rows["constant"] = np.zeros(count, np.int32)

        every = {**{name: Primvar(values, "vertex") for name, values in at_points.items()}, **primvars}
        every["positions"] = Primvar(polygons.positions, "vertex")
        arrays: dict[str, Any] = {name: _rows(values, rows[level]) for name, (values, level) in every.items()}
        triangles = np.ascontiguousarray(triangles, np.uint32)
        arrays["normals"] = completed_normals(arrays["positions"], triangles, arrays["normals"])
        return Primitive(material, triangles=triangles, **with_colors(arrays))

    def _selected(self, faces: Ints) -> Polygons:
        return self.polygons if len(faces) == len(self.polygons.sizes) else self.polygons.select(faces)


def _rows(values: Floats, rows: Ints | None) -> Floats:
    return values if rows is None else values.take(rows, axis=-2)


def _bits(values: Floats) -> Ints:
    """A row of integers for each column, or for each two, that are equal where the values are."""
    return np.ascontiguousarray(values.view(np.int32 if values.shape[1] % 2 else np.int64).T)


def with_colors(arrays: dict[str, Any]) -> dict[str, Any]:
    """Turns linear `colors` and `opacities`, of which either may be missing, into a primitive's colours."""
    colors: Floats | None = arrays.pop("colors", None)
    if (opacities := arrays.pop("opacities", None)) is not None:
        colors = np.hstack([np.ones((len(opacities), 3), np.float32) if colors is None else colors, opacities])
    return arrays if colors is None else arrays | {"colors": vertex_colors(colors, is_linear=True)}
