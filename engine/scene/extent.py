"""How far a scene reaches, and which of its groups are only the setting: a sky shell, or a huge ground."""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Bools, Floats, Ints
from engine.scene.instances import InstanceGroup, Part
from engine.scene.material import Material
from engine.scene.transforms import box_corners, transform_points
from engine.shading.features import LIT

_MOST_POINTS = 300_000  # vertices looked at one by one; boxes stand in for more
_RAYS, _RAY_ELEVATION = 16, np.radians(8)
_HUGE = 6  # a ground is left out of the framing when it is this many times wider than what stands on it
_FLAT = 0.02  # height over width


def bounds_of(groups: Sequence[InstanceGroup], time: float | None = None) -> Floats | None:
    return _union(_boxes(groups, time)) if groups else None


def _boxes(groups: Sequence[InstanceGroup], time: float | None = None) -> Floats:
    return np.array([group.world_bounds(time) for group in groups])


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
    glowing = np.array([all(_shows_own_light(part.material) for part in group.lods[0]) for group in groups], bool)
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
    shell = {index: _triangles(groups[index]) for index in np.flatnonzero(is_large & ~is_floor).tolist()}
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


def _triangles(group: InstanceGroup) -> Floats:
    """(T, 3, 3) in world space. A group with too many for a sky shell gives none."""
    parts = group.lods[0]
    if not 0 < sum(len(part.mesh.triangles) for part in parts) * len(group.transforms) <= _MOST_POINTS:
        return np.zeros((0, 3, 3))
    return np.concatenate([_points(part, group)[:, part.mesh.triangles].reshape(-1, 3, 3) for part in parts])


def _points(part: Part, group: InstanceGroup) -> Floats:
    return transform_points(part.mesh.positions, group.transforms.astype(np.float64))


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


def outline(groups: Sequence[InstanceGroup]) -> Floats:
    """(N, 3) points round the groups, without a flat ground that is far wider than the rest."""
    placed = [(part, group) for group in groups for part in group.lods[0]]
    if not placed:
        return np.zeros((0, 3))
    if sum(len(part.mesh.positions) * len(group.transforms) for part, group in placed) > _MOST_POINTS:
        boxes = _boxes(groups)
        return box_corners(_union(boxes[_subject(boxes)]))
    points = [_points(part, group) for part, group in placed]
    boxes = np.array([[cloud.min(axis=(0, 1)), cloud.max(axis=(0, 1))] for cloud in points])
    kept = _subject(boxes)
    # The ground may be in one mesh with what stands on it, so its triangles are tried too.
    corners = np.concatenate([points[i][:, placed[i][0].mesh.triangles].reshape(-1, 3, 3) for i in kept])
    a, b, c = corners.swapaxes(0, 1)
    faces = _subject(np.stack([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)], axis=1))
    if len(faces) < len(corners):
        return corners[faces].reshape(-1, 3)
    return np.concatenate([points[index].reshape(-1, 3) for index in kept])


def _subject(boxes: Floats) -> Ints:
    """Which of the boxes are left once every huge, flat one is dropped."""
    kept, widths, is_flat = np.arange(len(boxes)), _widths(boxes), _is_flat(boxes)
    while True:
        width = _widths(_union(boxes[kept]))
        rest = kept[~(is_flat[kept] & (widths[kept] * _HUGE >= width))]
        if len(rest) in (0, len(kept)) or np.ptp(_union(boxes[rest]), axis=0).max() * _HUGE > width:
            return kept
        kept = rest
