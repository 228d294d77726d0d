"""Generated scenes. Each starts as plain `SceneArrays`, so that another renderer can be given the same one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.bench.shapes import SHAPE_COUNT, TEXTURE_COUNT, block, checks, shape_levels
from engine.core.arrays import Floats
from engine.scene.camera import Camera
from engine.scene.material import Material
from engine.scene.mesh import Mesh
from engine.scene.scene import Scene
from engine.scene.shader import as_shader
from engine.scene.transforms import placements
from engine.shading.features import TEXTURED

SHARED_SHADER = Path(__file__).with_name("shared.fs")
BACKGROUND = (0.2, 0.4, 0.6)
RADII = (25.0, 60.0, 0.0)
_SPACING = 2.0
_BLOCKS, _BLOCK_PITCH, _STREET_WIDTH = 12, 22.0, 6.0
_TOWN_PROPS = 27_500


class Group(NamedTuple):
    levels: tuple[Mesh, ...]
    radii: tuple[float, ...]
    texture: int  # for `checks`
    transforms: Floats


@dataclass(frozen=True, eq=False)
class SceneArrays:
    groups: tuple[Group, ...]
    camera: Camera

    def scene(self) -> Scene:
        scene, shader = Scene(background=BACKGROUND), as_shader(SHARED_SHADER)
        materials = [Material(TEXTURED, texture=checks(index), shader=shader) for index in range(TEXTURE_COUNT)]
        for group in self.groups:
            scene.add(group.levels, materials[group.texture], group.transforms, group.radii)
        scene.camera = self.camera
        return scene


def grid(objects: int) -> SceneArrays:
    """A square field seen from above its middle, so that about a quarter of it is in view."""
    side = math.ceil(math.sqrt(objects))
    rows, columns = np.divmod(np.arange(objects), side)
    places = (np.stack([columns, rows], axis=1) - (side - 1) / 2) * _SPACING
    camera = Camera(eye=(0, 6, 0), target=(0, 1, -20), near=0.5, far=side * _SPACING + 100)
    return SceneArrays(_props(places, size=1.0), camera)


def town() -> SceneArrays:
    """Blocks of houses and cluttered streets, seen from a pavement: about 7,500 objects in the frustum, 90% hidden."""
    random, reach = np.random.default_rng(2), _BLOCKS * _BLOCK_PITCH / 2
    places = random.uniform(-reach, reach, (6 * _TOWN_PROPS, 2))
    from_street = np.abs((places + _BLOCK_PITCH / 2) % _BLOCK_PITCH - _BLOCK_PITCH / 2).min(axis=1)
    props = _props(places[from_street < _STREET_WIDTH / 2 - 0.3][:_TOWN_PROPS], size=0.5)

    width = (_BLOCK_PITCH - _STREET_WIDTH) / 2  # four houses to a block
    middles = (np.arange(_BLOCKS) + 0.5) * _BLOCK_PITCH - reach
    lots = (middles[:, None] + (-width / 2, width / 2)).ravel()
    x, z = (axis.ravel() for axis in np.meshgrid(lots, lots))
    sizes = np.stack(np.broadcast_arrays(width, random.uniform(7, 15, len(x)), width), axis=1)
    houses, paints = placements(np.stack([x, 0 * x, z], axis=1), scales=sizes), random.integers(0, 4, len(x))
    house = block(repeats=2)
    built = [Group((house,), (0,), paint, houses[paints == paint]) for paint in range(4)]
    ground = Group((block(repeats=64),), (0,), 9, placements((0, -1, 0), scales=(2 * reach, 1, 2 * reach)))
    camera = Camera(eye=(0.5, 1.7, 4), target=(2.5, 1.7, -16), near=0.2, far=4 * reach)
    return SceneArrays((*props, *built, ground), camera)


def _props(places: Floats, size: float) -> tuple[Group, ...]:
    """One object at each (x, z), of a shape and a texture drawn at random."""
    random, shapes = np.random.default_rng(1), [shape_levels(shape) for shape in range(SHAPE_COUNT)]
    kinds = random.integers(0, SHAPE_COUNT * TEXTURE_COUNT, len(places), np.uint8)
    groups = []
    for kind in np.unique(kinds).tolist():
        x, z = places[kinds == kind].T
        turns = random.uniform(0, 360, (len(x), 1)) * (0, 1, 0)
        transforms = placements(np.stack([x, 0 * x, z], axis=1), turns, size * random.uniform(0.8, 1.2, (len(x), 1)))
        groups.append(Group(shapes[kind % SHAPE_COUNT], RADII, kind // SHAPE_COUNT, transforms))
    return tuple(groups)


def swaying(camera: Camera, frame: int) -> Camera:
    """A camera that is never still, so that no frame can reuse the last one's work, and sees much the same.

    Frame 0 is `camera` itself.
    """
    eye, target = np.array(camera.eye), np.array(camera.target)
    forward = target - eye
    sideways = np.cross(forward, camera.up)
    step = 0.02 * math.sin(0.7 * frame) * sideways + 0.02 * math.sin(0.45 * frame) * forward
    return replace(camera, eye=tuple(eye + step), target=tuple(target + step + 0.02 * math.sin(0.3 * frame) * sideways))


def hopping(scene: Scene) -> Callable[[int], list[Floats]]:
    """Gives every group's transforms at a frame. Assigning them is left to the caller, who may want to time it."""
    resting = [group.transforms for group in scene.objects]

    def at(frame: int) -> list[Floats]:
        moved = [matrices.copy() for matrices in resting]
        for matrices in moved:
            matrices[:, 3, 1] += 0.5 * np.abs(np.sin(0.2 * frame + matrices[:, 3, 0] + matrices[:, 3, 2]))
        return moved

    return at
