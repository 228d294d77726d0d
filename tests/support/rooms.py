"""Rooms in full light, with nothing to hide the bounce: no fill, no bloom and no automatic exposure."""

import numpy as np

from engine import CASTS_SHADOW, LIT, SHADOWED, Material, Mesh, Scene, Sky, Sun
from engine.scene.environment import Lighting
from tests.support.gl import cube

SOLID = LIT | SHADOWED | CASTS_SHADOW


def srgb(linear):
    linear = np.broadcast_to(np.asarray(linear, float), 3)
    return tuple(np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055).tolist())


def matte(albedo, **attributes):
    """`albedo` is linear."""
    return Material(SOLID, color=srgb(albedo), roughness=1, **attributes)


def even_sky(light):
    return Sky(*[srgb(light)] * 3)


def dark_scene():
    scene = Scene()
    scene.sun, scene.sky, scene.lighting = Sun(intensity=0), even_sky(0), Lighting("full", 0, 0, 0)
    return scene


def room(size=(4, 3, 4)):
    """Walls with no thickness round the origin, which face inwards."""
    box = cube()
    return Mesh(box.positions * size, box.triangles[:, ::-1], -box.normals, box.uvs)
