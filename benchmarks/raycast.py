"""Time `scene.raycast` on a million triangles, as one mesh, as instances and as many meshes.

Run: python benchmarks/raycast.py. The ratio is against testing every triangle with numpy.
"""

import time

import numpy as np

from engine.scene.collision.index import corners_of, ray_distances
from engine.scene.material import Material
from engine.scene.mesh import Mesh
from engine.scene.scene import Scene
from engine.scene.transforms import placements

WIDTH, RAYS = 1000.0, 1000


def hills(cells, width):
    x, z = np.meshgrid(*[np.linspace(-width / 2, width / 2, cells + 1)] * 2)
    y = width / 50 * np.sin(x * 20 / width) * np.cos(z * 17 / width)
    corner = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).reshape(-1, 1)
    triangles = corner + np.array([0, cells + 1, 1, 1, cells + 1, cells + 2])
    return Mesh(np.stack([x, y, z], axis=-1).reshape(-1, 3), triangles.reshape(-1, 3))


def scattered(random, count):
    return placements(random.uniform(-0.5, 0.5, (count, 3)) * (WIDTH, 20, WIDTH), random.uniform(0, 360, (count, 3)))


def scenes(random):
    whole, instanced, separate = Scene(), Scene(), Scene()
    whole.add(hills(708, WIDTH), Material())
    instanced.add(hills(7, 8), Material(), scattered(random, 10_205))
    for matrix in scattered(random, 1034):
        separate.add(hills(22, 25), Material(), matrix)
    return {"one mesh": whole, "10,205 instances": instanced, "1,034 meshes": separate}


def timed(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return (time.perf_counter() - start) * 1000, result


def main():
    random = np.random.default_rng(1)
    # From eye level and from the air towards points of the ground, so that many rays graze.
    origins = random.uniform((-WIDTH / 2, 2, -WIDTH / 2), (WIDTH / 2, 100, WIDTH / 2), (RAYS, 3))
    directions = random.uniform(-0.5, 0.5, (RAYS, 3)) * (WIDTH, 0, WIDTH) - origins
    mesh = hills(708, WIDTH)
    corners = corners_of(mesh, np.arange(len(mesh.triangles)))
    every_triangle = min(timed(ray_distances, corners, origins[0], directions[0])[0] for _ in range(3))
    print(f"every triangle: {every_triangle:.0f} ms a ray")
    for name, scene in scenes(random).items():
        cold, warm = ([timed(scene.raycast, *ray) for ray in zip(origins, directions, strict=True)] for _ in range(2))
        times = [milliseconds for milliseconds, _ in warm]
        print(
            f"{name}: mean {np.mean(times):.2f} ms, 95% under {np.percentile(times, 95):.2f} ms, "
            f"{every_triangle / np.mean(times):.0f}x; first ray {cold[0][0]:.0f} ms; "
            f"{sum(hit is not None for _, hit in warm)} of {RAYS} hit"
        )


if __name__ == "__main__":
    main()
