"""How far a scene reaches, and which of its groups are only the setting: a sky shell, or a huge ground."""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Bools, Floats, Ints
from engine.scene.camera import Camera
from engine.scene.instances import InstanceGroup
from engine.scene.material import Material
from engine.scene.mesh import Mesh
from engine.scene.transforms import box_corners, transform_points
from engine.shading.features import LIT

_MOST_TRIANGLES = 200_000  # looked at one by one; boxes stand in for more
_RAYS, _RAY_ELEVATION = 16, np.radians(8)
_HUGE = 6  # a ground is left out of the framing when it is this many times wider than what stands on it
_FLAT = 0.02  # height over width


def bounds_of(groups: Sequence[InstanceGroup], time: float | None = None) -> Floats | None:
    if not groups:
        return None
    boxes = _boxes(groups)
    for index, group in enumerate(groups if time is not None else ()):
        if group.motion:
            boxes[index] = group.world_bounds(time)
    return _union(boxes)


def _boxes(groups: Sequence[InstanceGroup]) -> Floats:
    """(G, 2, 3) round each group in its saved pose. All at once, since an export may have a group for each object."""
    counts = np.array([len(group.transforms) for group in groups])
    own = np.array([group.bounds for group in groups], np.float64)
    middles, halves = (np.repeat(rows, counts, axis=0) for rows in (own.mean(axis=1), np.ptp(own, axis=1) / 2))
    matrices = np.concatenate([group.transforms[:, :, :3] for group in groups])
    middles = np.einsum("ni,nij->nj", middles, matrices[:, :3]) + matrices[:, 3]
    halves = np.einsum("ni,nij->nj", halves, np.abs(matrices[:, :3]))
    starts = np.cumsum(counts) - counts
    return np.stack([np.minimum.reduceat(middles - halves, starts), np.maximum.reduceat(middles + halves, starts)], 1)


def _union(boxes: Floats) -> Floats:
    return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])


def _widths(boxes: Floats) -> Floats:
    """Seen from above."""
    widths: Floats = (boxes[..., 1, ::2] - boxes[..., 0, ::2]).max(axis=-1)
    return widths


def _is_flat(boxes: Floats) -> Bools:
    return boxes[..., 1, 1] - boxes[..., 0, 1] <= _FLAT * _widths(boxes)


def backdrops(groups: Sequence[InstanceGroup]) -> tuple[InstanceGroup, ...]:
    """A sky box, dome or panorama, in one group or several: it shows its own light, and stands clear of the rest."""
    glows = functools.cache(_shows_own_light)
    glowing = np.array([all(glows(part.material) for part in group.lods[0]) for group in groups], bool)
    if len(groups) < 2 or not glowing.any():
        return ()
    boxes = _boxes(groups)
    sizes = np.ptp(boxes, axis=1).max(axis=1)
    is_large = glowing & (sizes >= 0.5 * sizes[glowing].max())
    # A ground or a sea may reach past the shell, so it does not count when something stands on it.
    inside = ~is_large & ~(_is_flat(boxes) & (sizes >= 0.5 * sizes[glowing].max()))
    if not (inside := inside if inside.any() else ~is_large).any():
        return ()
    content = _union(boxes[inside])
    if sizes[glowing].max() < np.ptp(content, axis=0).max():
        return ()
    # An unlit floor inside the shell is part of the level.
    is_floor = _is_flat(boxes) & (boxes[:, 1, 1] <= content[1, 1]) & (boxes[:, 0, 1] > boxes[is_large, 0, 1].min())
    shell = {
        index: _triangles(_placed_meshes([groups[index]])) for index in np.flatnonzero(is_large & ~is_floor).tolist()
    }
    shell = {index: triangles for index, triangles in shell.items() if _stands_clear(triangles, content)}
    if not shell:
        return ()
    low, high = _union(boxes[list(shell)])
    encloses = (low[::2] <= content[0, ::2]).all() and (high >= content[1]).all() and low[1] <= content[1, 1]
    if not encloses or not _surrounds(np.concatenate(list(shell.values())) - content.mean(axis=0)):
        return ()
    return tuple(groups[index] for index in shell)


def _shows_own_light(material: Material) -> bool:
    """Lit windows on a painted wall do not count: there the emissive map is not the colour map."""
    if LIT not in material.features:
        return True
    texture, glow = material.texture, material.emissive_map
    is_painted = texture and glow and texture.image is not glow.image and max(material.color) > 0.1
    return max(material.emissive) > 0.1 and not is_painted


def _placed_meshes(groups: Sequence[InstanceGroup]) -> dict[Mesh, Floats]:
    """Each mesh of the first LOD, with all the matrices that it is drawn under."""
    found = defaultdict(list)
    for group in groups:
        for part in group.lods[0]:
            found[part.mesh].append(group.transforms)
    return {mesh: np.concatenate(matrices) for mesh, matrices in found.items()}


def _triangles(placed: dict[Mesh, Floats]) -> Floats:
    """(T, 3, 3) in world space, or none when they are too many."""
    if not 0 < sum(len(mesh.triangles) * len(matrices) for mesh, matrices in placed.items()) <= _MOST_TRIANGLES:
        return np.zeros((0, 3, 3))
    points = {mesh: transform_points(mesh.positions, rows.astype(np.float64)) for mesh, rows in placed.items()}
    return np.concatenate([points[mesh][:, mesh.triangles].reshape(-1, 3, 3) for mesh in placed])


def _stands_clear(triangles: Floats, box: Floats) -> bool:
    """Whether hardly any triangle lies in the box. A round shell may cut its corners."""
    middle, half = box.mean(axis=0), 0.35 * np.ptp(box, axis=0)
    return len(triangles) > 0 and not (np.abs(triangles.mean(axis=1) - middle) < half).all(axis=1).any()


def _surrounds(triangles: Floats) -> bool:
    """Whether rays from the origin, just above the horizon, hit a triangle nearly all the way round."""
    angles = (np.arange(_RAYS) + 0.37) * (2 * np.pi / _RAYS)
    rays = np.stack([np.cos(angles), np.full(_RAYS, np.tan(_RAY_ELEVATION)), np.sin(angles)])
    edges = np.cross(triangles, np.roll(triangles, -1, axis=1))
    facing = np.sign(np.einsum("ti,ti->t", edges[:, 0], triangles[:, 2]))
    edges = (edges * facing[:, None, None])[facing != 0].astype(np.float32)
    return bool((edges @ rays >= 0).all(axis=1).any(axis=0).mean() > 0.85)


def kept_inside(camera: Camera, shell: Sequence[InstanceGroup]) -> Camera:
    """The camera, moved towards its target if the shell would hide it."""
    from engine.scene.collision.index import ray_distances

    target, away = np.array(camera.target), np.subtract(camera.eye, camera.target)
    fractions, *_ = ray_distances(_triangles(_placed_meshes(shell)), target, away)
    reach = 0.95 * fractions.min(initial=np.inf)
    return dataclasses.replace(camera, eye=(target + reach * away).tolist()) if 0 < reach < 1 else camera


def outline(groups: Sequence[InstanceGroup]) -> Floats:
    """(N, 3) points round the groups, without a flat ground that is far wider than the rest."""
    if not groups:
        return np.zeros((0, 3))
    boxes = _boxes(groups)
    kept = _subject(boxes)
    triangles = _triangles(_placed_meshes([groups[index] for index in kept.tolist()]))
    if not len(triangles):
        return box_corners(_union(boxes[kept]))
    # The ground may be in one object with what stands on it, so its triangles are tried too.
    a, b, c = triangles.swapaxes(0, 1)
    boxes = np.stack([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)], axis=1)
    return triangles[_subject(boxes)].reshape(-1, 3)


def _subject(boxes: Floats) -> Ints:
    """Which of the boxes are left once every huge, flat one is dropped."""
    kept, widths, is_flat = np.arange(len(boxes)), _widths(boxes), _is_flat(boxes)
    while True:
        width = _widths(_union(boxes[kept]))
        rest = kept[~(is_flat[kept] & (widths[kept] * _HUGE >= width))]
        if len(rest) in (0, len(kept)) or np.ptp(_union(boxes[rest]), axis=0).max() * _HUGE > width:
            return kept
        kept = rest
