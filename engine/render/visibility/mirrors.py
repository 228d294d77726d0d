"""Finding the flat surfaces in view that mirror the level. No GL."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints, normalized
from engine.render.geometry.batch_table import BatchTable
from engine.render.view import View
from engine.render.visibility.cull import Items, Selection
from engine.render.visibility.screen_bounds import screen_bounds

MOST_MIRRORS = 2
_TRIANGLES_AN_ITEM, _MOST_ITEMS = 24, 64
_THICKNESS = 0.02  # as a share of the eye's distance from the plane
_RIPPLE = 0.06  # how far across the picture a rippled surface may look beyond itself
_SMALLEST = 0.03  # of the picture's height; a smaller mirror makes do with the reflection probes
_ALWAYS_DROPPED, _NEVER_DROPPED = 1.5, 6.0  # pixels of radius, in a mirror's picture
_TRIANGLES_A_PIXEL, _CHEAP_TRIANGLES = 2, 34_000


class Mirror(NamedTuple):
    plane: Floats  # a unit normal towards the eye, and the offset
    thickness: float  # how far its surface strays from the plane
    low: Floats  # the corners of the part of the picture that it covers, from -1 to 1
    high: Floats
    items: Items  # that lie in the plane


def find_mirrors(table: BatchTable, items: Items, view: View) -> list[Mirror]:
    """The planes that cover most of the picture, among the items whose material asks for one."""
    items = items.where(table.batches.planar_mirror.take(items.batches))
    if not len(items):
        return []
    low, high, _ = screen_bounds(table.boxes.take(items.boxes, axis=1), view, (1, 1))
    covered = (high - low + 1).prod(axis=0)
    sampled = np.argsort(-covered, kind="stable")[:_MOST_ITEMS]
    corners, paddings = _some_triangles(table, items.take(sampled))
    a, b, c = corners.transpose(2, 0, 1, 3)
    centres, normals = (a + b + c) / 3, normalized(crossed := np.cross(b - a, c - a))
    heights = np.einsum("ijk,ijk->ij", view.eye - centres, normals)
    normals, heights = normals * np.sign(heights)[..., None], np.abs(heights)
    # Each item's pixels are shared among its triangles by area, with the nearer face of a slab winning.
    areas = np.linalg.norm(crossed, axis=2) / np.maximum(np.linalg.norm(view.eye - centres, axis=2), 1e-9)
    weights = covered[sampled, None] * areas / np.maximum(areas.sum(axis=1, keepdims=True), 1e-30) * (heights > 0)
    # A surface round the eye, such as a sea, has bounds that fill the picture. One that is far from it loses weight.
    points = np.ascontiguousarray(corners.reshape(len(corners), -1, 3).transpose(0, 2, 1))
    gaps = np.linalg.norm(np.clip(view.eye, points.min(axis=2), points.max(axis=2)) - view.eye, axis=1)
    weights /= np.maximum(gaps, 1e-3 * gaps.max() + 1e-9)[:, None]

    mirrors: list[Mirror] = []
    while len(mirrors) < MOST_MIRRORS and weights.max() > 0:
        best = np.unravel_index(weights.argmax(), weights.shape)
        plane = np.append(normals[best], -normals[best] @ centres[best])
        thickness = _THICKNESS * heights[best] + 1.5 * paddings[best[0]]
        is_near = (np.abs(plane[:3] @ points + plane[3]) <= thickness).reshape(corners.shape[:3])
        in_plane = is_near[..., 0] & is_near[..., 1] & is_near[..., 2]
        in_plane[best], weights[in_plane], weights[best] = True, 0, 0
        boxes = table.boxes.take(items.boxes, axis=1)
        cut = np.abs(plane[:3] @ boxes[:3] + plane[3]) <= np.abs(plane[:3]) @ boxes[3:6] + thickness
        cut &= np.isin(items.batches, items.batches[sampled[in_plane.any(axis=1)]])  # a wall's plane cuts the sea too
        pixels = np.array([low[:, cut].min(axis=1), high[:, cut].max(axis=1) + 1])
        if np.ptp(pixels, axis=0).max() >= _SMALLEST * view.size[1]:
            first, last = np.clip(2 * pixels / view.size - 1 + [[-_RIPPLE], [_RIPPLE]], -1, 1)
            mirrors.append(Mirror(plane, thickness, first, last, items.where(cut)))
    return mirrors


def is_worth_drawing(visible_pixels: float, view: View) -> bool:
    return visible_pixels >= max((_SMALLEST * view.size[1]) ** 2, 1)


def worth_mirroring(table: BatchTable, selection: Selection, view: View) -> Selection:
    """What a mirror's own view draws. In a picture with far more triangles than pixels, more small things go."""
    items, distances = selection.items, selection.distances_squared
    sizes = table.radii_squared.take(items.boxes) / np.maximum(distances, np.float32(1e-20))
    sizes *= (view.projection[1, 1] * view.size[1] / 2) ** 2
    # A mirror's own surface lies in the clip plane, and no mirror shows in another.
    kept = (sizes > _ALWAYS_DROPPED**2) & ~table.batches.planar_mirror.take(items.batches)
    triangles = table.triangles_in(items.boxes, items.batches) * kept
    if (excess := triangles.sum() - max(_TRIANGLES_A_PIXEL * math.prod(view.size), _CHEAP_TRIANGLES)) > 0:
        small = np.flatnonzero(sizes < _NEVER_DROPPED**2)
        small = small[sizes.take(small).argsort()]
        kept[small[: triangles.take(small).cumsum().searchsorted(excess)]] = False
    chosen = kept.nonzero()[0]
    return replace(selection, items=items.take(chosen), distances_squared=distances.take(chosen))


def _some_triangles(table: BatchTable, items: Items) -> tuple[Floats, Floats]:
    """(items, triangles, 3, 3) corners in render space, spread evenly over each item; and each item's padding."""
    corners, paddings = np.empty((len(items), _TRIANGLES_AN_ITEM, 3, 3)), np.empty(len(items))
    for index in set(items.batches.tolist()):
        batch, own = table.batches[index], items.batches == index
        boxes = items.boxes[own]
        corners[own] = _placed(
            table,
            index,
            boxes,
            batch.mesh.positions.take(batch.mesh.triangles.take(_spread(table, index, boxes), axis=0), axis=0),
        )
        paddings[own] = batch.material.bounds_padding or 0
    return corners, paddings


def _placed(table: BatchTable, batch: int, boxes: Ints, corners: Floats) -> Floats:
    if table.batches[batch].triangles:
        records = table.instances.records[boxes]
    else:
        records = table.batches.fixed_records(table.instances)[[table.batches.stream_instances[batch] - 1] * len(boxes)]
    columns = records[:, :12].reshape(-1, 3, 4).transpose(0, 2, 1)
    placed: Floats = corners.reshape(len(boxes), -1, 3) @ columns[:, :3] + columns[:, 3:]
    return placed.reshape(corners.shape)


def _spread(table: BatchTable, batch: int, boxes: Ints) -> Ints:
    steps = np.arange(_TRIANGLES_AN_ITEM)
    if triangles := table.batches[batch].triangles:
        return np.tile(triangles.start + steps * len(triangles) // _TRIANGLES_AN_ITEM, (len(boxes), 1))
    chunks = table.chunks_of(boxes)[:, None]
    spread: Ints = table.chunks.starts[chunks] + steps * table.chunks.counts[chunks] // _TRIANGLES_AN_ITEM
    return spread
