"""The ground: its meshes, one for each kind of growth, and the map of its paths."""

import numpy as np

from . import landform, site
from .noise import Array, blend, blurred, hashed, noise, smooth
from .palette import DRY_GRASS, FOREST_FLOOR, GRASS, LUSH_GRASS, ROCK, rgb
from .shape import Shape, unit
from .solids import sheet

ZONES = ("ground", "meadow", "woods", "pinewood")


def graded(low: float, high: float, fine: tuple[float, float], step: float, growth: float) -> Array:
    """Grid lines that are `step` apart within `fine`, and further apart away from it."""
    lines = [low]
    while lines[-1] < high:
        lines.append(lines[-1] + step + growth * max(fine[0] - lines[-1], lines[-1] - fine[1], 0))
    return np.array(lines)


def woodland(x: Array, z: Array) -> Array:
    """Positive where trees grow."""
    beyond_village = np.minimum(np.hypot(x / 1.45, z + 2) - 37 + 5 * noise(x / 11, z / 11, 31), 14 - z)
    return np.minimum(np.maximum(beyond_village, landform.beyond_cliff(x, z) - 1), landform.to_plot(x, z) - 6)


def ground_models() -> dict[str, Shape]:
    """`<scatter on>` names a model, so each kind of growth has its own."""
    x, z = np.meshgrid(graded(-132, 132, (-20, 28), 1.7, 0.055), graded(-156, 76, (-38, 20), 1.7, 0.05))
    columns, rows = np.meshgrid(*map(np.arange, x.shape[::-1]))
    x, z = (grid + 0.7 * (hashed(columns, rows, seed) - 0.5) for grid, seed in ((x, 2), (z, 3)))
    points = np.stack([x, landform.height(x, z), z], axis=-1).round(2).reshape(-1, 3)
    x, z = points[:, 0], points[:, 2]
    normals = unit(np.insert(-landform.slope(x, z, 0.9), 1, 1, axis=1))
    colors = blend(LUSH_GRASS, GRASS, smooth(-0.6, 0.2, noise(x / 9, z / 9, 21, octaves=2)))
    colors = blend(colors, DRY_GRASS, smooth(0.05, 0.7, noise(x / 13, z / 13, 24, octaves=2)))
    colors = blend(colors, FOREST_FLOOR, 0.85 * smooth(-2, 5, woodland(x, z)))
    weed = smooth(0.05, 0.4, noise(x / 5, z / 5, 50, octaves=2)) * smooth(-0.9, -1.8, points[:, 1])
    bed_colors = blend(rgb("d8c494"), rgb("7fa080"), weed)

    a = (rows * rows.shape[1] + columns)[:-1, :-1].ravel()
    b, c, d = a + rows.shape[1], a + rows.shape[1] + 1, a + 1
    flatter = np.abs(points[a, 1] - points[c, 1]) <= np.abs(points[b, 1] - points[d, 1])  # cut along the contour
    triangles = np.where(flatter, [[a, b, c], [a, c, d]], [[a, b, d], [b, c, d]]).transpose(2, 0, 1).reshape(-1, 3)
    triangles = triangles[points[triangles, 1].max(axis=1) > -4.6]  # no deeper bottom shows

    x, y, z = points[triangles].mean(axis=1).T
    bare = (points[triangles, 1].min(axis=1) < 1.5) | (normals[triangles, 1].min(axis=1) < 0.66)
    bare |= (landform.to_path(x, z) < 1.5) | (landform.to_plot(x, z) < 0.9) | (landform.to_fresh_water(x, z) < 3)
    bare |= np.hypot(x - site.SQUARE[0], z - site.SQUARE[1]) < site.SQUARE_RADIUS + 0.6
    bare |= np.any([np.hypot(x - px, z - pz) < 0.8 * radius for px, pz, radius, _ in site.PEAKS], axis=0)
    conifers = y + 17 * noise(x / 21, z / 21, 33) > 19
    zones = np.select([bare, woodland(x, z) < 0, conifers], ["ground", "meadow", "pinewood"], "woods")
    models = {name: Shape() for name in ZONES}
    for zone, corners in zip(zones, triangles, strict=True):
        material, color = "forest_floor" if "wood" in zone else "terrain", colors[corners]
        if points[corners, 1].max() < -0.35:
            material, color = "sea_bed", bed_colors[corners]
        models[zone].add(material, color, points[corners], normals[corners])
    return models


def ground_map() -> Array:
    """Red rises through a half at a path's edge and green at the paving's. Blue is the light."""
    x, z = landform.map_places(512)
    ground = landform.height(x, z)
    path = np.maximum(1.0 - landform.to_path(x, z), 0.5 - landform.to_plot(x, z, site.BUILDINGS))
    path = np.maximum(path, 2.5 - landform.to_fresh_water(x, z))
    paving = site.SQUARE_RADIUS - np.hypot(x - site.SQUARE[0], z - site.SQUARE[1])
    paving = np.maximum(paving, np.minimum(1.3 - landform.to_path(x, z), 17 - np.hypot(x + 4, z)))
    hollows = np.clip((blurred(ground, 5) - ground) * 0.13, 0, 0.3) * smooth(0, 1, ground)
    light = (1 - hollows) * (0.62 + 0.38 * smooth(-0.6, 2, landform.to_plot(x, z, site.BUILDINGS)))
    return np.stack([0.5 + path / 3, 0.5 + paving / 3, light], axis=-1)


def far_isles() -> Shape:
    """Hills on the horizon."""
    isles = Shape()
    for seed, (x, z, radius, top) in enumerate(
        ((-330, -250, 110, 52), (330, -300, 150, 48), (330, 90, 70, 30), (-250, 300, 90, 36))
    ):
        angles, rings = np.meshgrid(np.linspace(0, 2 * np.pi, 21), np.linspace(1, 0, 7))
        u, v = rings * np.sin(angles), rings * np.cos(angles)
        y = top * (1 - rings) * (1 + 0.75 * noise(u * 2.6 + 9, v * 2.6 + 9, 40 + seed, octaves=2)) - 1
        colors = blend(ROCK, rgb("5f9c94"), smooth(0, 6, y))
        isles += sheet("distant", colors, np.stack([x + u * radius, y, z + v * radius * 0.7], axis=-1), rounded=False)
    return isles
