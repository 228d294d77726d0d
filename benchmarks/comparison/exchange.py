"""A layout as a file of plain arrays, which a peer reads without the engine."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Shape(NamedTuple):
    positions: np.ndarray
    normals: np.ndarray
    uvs: np.ndarray
    triangles: np.ndarray


class Group(NamedTuple):
    levels: list[Shape]
    texture: int
    transforms: np.ndarray  # a point is a row
    centre: np.ndarray  # of the first level's box


class World:
    """`cameras` holds each frame's camera-to-world matrix. `radii` are the distances at which the level changes."""

    def __init__(self, path: str) -> None:
        self._arrays = arrays = dict(np.load(path))
        self.textures, self.cameras, self.radii = arrays["textures"], arrays["cameras"], arrays["radii"].tolist()
        self.fov, self.near, self.far = arrays["lens"].tolist()
        self.background, self.fragment_shader = arrays["background"].tolist(), str(arrays["fragment_shader"])

    def groups(self) -> Iterator[Group]:
        arrays = self._arrays
        for index, texture in enumerate(arrays["group_textures"].tolist()):
            names = [[f"{index} {level} {field}" for field in Shape._fields] for level in range(len(self.radii) + 1)]
            levels = [Shape(*map(arrays.get, fields)) for fields in names]
            centre = (levels[0].positions.min(axis=0) + levels[0].positions.max(axis=0)) / 2
            yield Group(levels, texture, arrays[f"{index} transforms"], centre)


def write_world(path: Path, layout, frames: int) -> None:
    from comparison.sides import plain_fragment_shader
    from engine.bench import scenes, shapes

    camera, arrays = layout.camera, {}
    for index, group in enumerate(layout.groups):
        arrays[f"{index} transforms"] = group.transforms
        for level, mesh in enumerate(group.levels):
            arrays |= {f"{index} {level} {field}": getattr(mesh, field) for field in Shape._fields}
    np.savez(
        path,
        group_textures=[group.texture for group in layout.groups],
        textures=[shapes.checks(index) for index in range(shapes.TEXTURE_COUNT)],
        cameras=[np.linalg.inv(scenes.swaying(camera, frame).view_matrix()) for frame in range(frames)],
        radii=scenes.RADII[:-1],
        lens=[camera.fov, camera.near, camera.far],
        background=scenes.BACKGROUND,
        fragment_shader=plain_fragment_shader(),
        **arrays,
    )
