"""A scene from numpy arrays: a thousand crates with two levels of detail, a moving one, and a lamp."""

import numpy as np
from PIL import Image

from engine import CASTS_SHADOW, LIT, SHADOWED, TEXTURED, Camera, Material, Mesh, PointLight, Renderer, Scene, Sun


def box(width: float, height: float) -> Mesh:
    """Stands on the origin. Each face has its own four corners, so that its edges stay sharp."""
    corners = []
    for normal in np.concatenate([np.eye(3), -np.eye(3)]):
        across = np.roll(normal, 1)
        up = np.cross(normal, across)
        corners += [(normal + x * across + y * up) / 2 for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    positions = (np.array(corners) + np.array([0, 0.5, 0])) * (width, height, width)
    triangles = 4 * np.arange(6)[:, None, None] + np.array([(0, 1, 2), (0, 2, 3)])
    return Mesh(positions, triangles.reshape(-1, 3), uvs=[(0, 0), (1, 0), (1, 1), (0, 1)] * 6)


def translations(positions: np.ndarray) -> np.ndarray:
    matrices = np.tile(np.eye(4), (len(positions), 1, 1))
    matrices[:, 3, :3] = positions
    return matrices


planks = np.full((32, 32, 3), (120, 80, 45), np.uint8)
planks[3:-3, 3:-3] = (200, 150, 90)

scene = Scene()
scene.sun = Sun(direction=(-1, 0.8, 0.6), color=(1, 0.95, 0.85))
scene.add(box(120, 0.01), Material(LIT | SHADOWED, color=(0.25, 0.45, 0.2)))

places = np.random.default_rng(1).uniform((-50, 0, -55), (50, 0, 0), (1000, 3))
crate = Material(LIT | TEXTURED | CASTS_SHADOW, texture=planks)
scene.add([box(1, 1), box(1, 0.9)], crate, translations(places), radii=[25, 0])

player = scene.add(box(0.6, 1.8), Material(color=(0.1, 0.3, 1), roughness=0.4))
scene.lights.append(PointLight((2, 1, 4), color=(1, 0.6, 0.2), intensity=2, range=6))

with Renderer.headless(960, 540, quality="high") as renderer:
    for frame in range(3):
        player.transforms = translations(np.array([(frame / 2, 0, 3)]))
        stats = renderer.render(scene, Camera(eye=(0, 3, 10), target=(0, 1, 0)), time=frame / 30)
    Image.fromarray(renderer.read()).save("crates.png")

print(f"crates.png: {stats.objects_drawn} objects in {stats.draw_calls} draws, by level {stats.lod_counts}")
