"""Polygons with materials and vertex colours, and writing them as OBJ."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, Self

import numpy as np

from .noise import Array, Point

# Materials whose texture is laid flat on each face, and the metres after which it repeats.
_TILE_SIZES = {
    "tiles": 2.6,
    "planks": 2.0,
    "floorboards": 2.0,
    "masonry": 2.6,
    "crown": 2.6,
    "swaying_crown": 2.6,
    "lawn": 4.0,
}


class Face(NamedTuple):
    material: str
    points: Array
    colors: Array
    normals: Array
    uvs: Array | None


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def rotation(yaw: float = 0, pitch: float = 0, roll: float = 0) -> Array:
    """For row vectors. Degrees about Y, X and Z, applied in the order of a level file: Z, X, Y."""
    (cy, cx, cz), (sy, sx, sz) = np.cos(np.radians([yaw, pitch, roll])), np.sin(np.radians([yaw, pitch, roll]))
    about_z = np.array([[cz, sz, 0], [-sz, cz, 0], [0, 0, 1]])
    return about_z @ np.array([[1, 0, 0], [0, cx, sx], [0, -sx, cx]]) @ np.array([[cy, 0, -sy], [0, 1, 0], [sy, 0, cy]])


class Shape:
    def __init__(self, parts: Iterable["Shape"] = ()) -> None:
        self.faces: list[Face] = [face for part in parts for face in part.faces]

    def __add__(self, other: "Shape") -> "Shape":
        return Shape([self, other])

    def add(self, material: str, color: Array, points: Array, normals: Array = None, uvs: Array = None) -> Self:
        """A counter-clockwise polygon. `color` and `normals` are given once, or for each corner."""
        points = np.asarray(points, float)
        (ax, ay, az), (bx, by, bz) = points[2] - points[0], points[-1] - points[1 if len(points) > 3 else 0]
        if len(points) == 3:
            (ax, ay, az), (bx, by, bz) = points[1:] - points[0]
        flat = unit(np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]))
        if uvs is None and material in _TILE_SIZES:
            across = unit(np.array([flat[2], 0, -flat[0]])) if abs(flat[1]) < 0.99 else np.array([1.0, 0, 0])
            uvs = points @ np.array([across, np.cross(flat, across)]).T / _TILE_SIZES[material]
        colors, normals = (np.broadcast_to(a, points.shape) for a in (color, flat if normals is None else normals))
        self.faces.append(Face(material, points, colors, normals, None if uvs is None else np.asarray(uvs, float)))
        return self

    def changed(self, change: Callable[[Face], Face | None]) -> "Shape":
        result = Shape()
        result.faces = [new for face in self.faces if (new := change(face))]
        return result

    def moved(
        self, by: Point = (0, 0, 0), yaw: float = 0, pitch: float = 0, roll: float = 0, scale: Array = 1
    ) -> "Shape":
        turn = rotation(yaw, pitch, roll)
        return self.changed(
            lambda f: f._replace(points=f.points * scale @ turn + by, normals=unit(f.normals / scale) @ turn)
        )

    def painted(self, paint: Callable[[Face], Array]) -> "Shape":
        return self.changed(lambda face: face._replace(colors=np.broadcast_to(paint(face), face.points.shape)))

    def made_of(self, material: str) -> "Shape":
        return self.changed(lambda face: face._replace(material=material))

    def with_backs(self, *, turn_normals: bool = True) -> "Shape":
        def back(face: Face) -> Face:
            normals, uvs = face.normals[::-1], None if face.uvs is None else face.uvs[::-1]
            return Face(face.material, face.points[::-1], face.colors[::-1], -normals if turn_normals else normals, uvs)

        return self + self.changed(back)


def obj_text(objects: Mapping[str, Shape]) -> str:
    tables: dict[str, dict[str, int]] = {"v": {}, "vt": {}, "vn": {}}

    def number(kind: str, values: Array, decimals: int) -> list[int]:
        # The nudge keeps round numbers off the ties, which the last bit of a sine would decide.
        rows = (np.round(values + 1.234e-7, decimals) + 0.0).tolist()
        lines = (" ".join([kind, *(f"{value:g}" for value in row)]) for row in rows)
        return [tables[kind].setdefault(line, len(tables[kind]) + 1) for line in lines]

    body = []
    for name, shape in objects.items():
        body.append(f"o {name}")
        material = None
        details_first = shape.faces[::-1]  # which spares the shading of what they cover
        for face in sorted(details_first, key=lambda face: face.material):
            if face.material != material:
                body.append(f"usemtl {(material := face.material)}")
            colors = np.round(face.colors.clip(0, 1) + 1.234e-7, 2)
            vertices = number("v", np.hstack([face.points, colors]), 3)
            uvs = [""] * len(vertices) if face.uvs is None else number("vt", face.uvs, 3)
            corners = zip(vertices, uvs, number("vn", face.normals, 2), strict=True)
            body.append("f " + " ".join(f"{v}/{t}/{n}" for v, t, n in corners))
    return "\n".join([*tables["v"], *tables["vt"], *tables["vn"], *body, ""])
