"""Pictures of an object from all round, with normals and depth, to be drawn on one card in its place.

The views look from the points of a grid on an octahedron. They are taken in the object's round space: its own, moved
and stretched so that it fills the unit sphere. `shaders/pieces/impostor.vs` follows the same conventions.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.baking.cache import Arrays, cached, code_digest, digest
from engine.baking.lod.paint import Paint, Sampler
from engine.baking.lod.rays import Hits, RayTarget
from engine.baking.lod.simplify import Advance, content_of
from engine.baking.lod.surface import dots, joined, lengths
from engine.core.arrays import Bools, Floats, Pixels, linear_to_srgb, normalized, srgb_to_linear
from engine.scene.mesh import Mesh

VIEWS_A_SIDE = 13  # odd, so that views lie on the horizon and straight above
SPHERES = 16
_MOST_LAYERS = 24  # of holes that a ray passes through
_THINNEST = 0.25  # of an axis, as a share of the longest


class Impostor(NamedTuple):
    """The pictures hold the views side by side, with the top row first."""

    centre: Floats
    radii: Floats  # a point of round space is at `centre + radii * point`
    footing: Floats  # the radius in round space of what stands on the ground
    spheres: Floats  # (SPHERES, 4): centres and radii in round space, which between them hold the object
    exposures: Floats  # of each triangle: how much of it the views saw
    colors: Pixels  # sRGB, and coverage
    shapes: Pixels  # the normal in the object's own space, and the depth in round space: each from -1 to 1

    @property
    def texel(self) -> float:
        """Its greatest width, in the object's own units."""
        return float(2 * self.radii.max() * VIEWS_A_SIDE / len(self.colors))


def impostor_of(
    meshes: Sequence[Mesh], paints: Sequence[Paint], side: int, advance: Advance = lambda _: None
) -> Impostor:
    """`side` is a view's, in texels."""
    content = [*map(content_of, meshes), *(paint.content() for paint in paints)]
    key = digest("impostor", code_digest(Path(__file__).parent), content, side)
    return Impostor(**cached(key, lambda: _bake(meshes, paints, side, advance)))


def round_space(meshes: Sequence[Mesh]) -> tuple[Floats, Floats]:
    """The centre and the radii of an ellipsoid that holds the meshes."""
    points = np.concatenate([mesh.positions for mesh in meshes]).astype(np.float64)
    low, high = points.min(axis=0), points.max(axis=0)
    centre, radii = (low + high) / 2, np.maximum(high - low, max(_THINNEST * (high - low).max(), 1e-20))
    return centre, radii * max(1.02 * lengths((points - centre) / radii).max(), 1e-6)


def view_axes(column: int, row: int) -> Floats:
    """Rows of right, up and towards the viewer. The grid's centre is above, and its corners are below."""
    x, z = (2 * index / (VIEWS_A_SIDE - 1) - 1 for index in (column, row))
    y = 1 - abs(x) - abs(z)
    if y < 0:
        x, z = np.copysign(1 - abs(z), x), np.copysign(1 - abs(x), z)
    towards = normalized(np.array([x, y, z]))
    right = normalized(np.array([z, 0, -x])) if abs(x) + abs(z) > 1e-4 else np.array([1.0, 0, 0])
    return np.array([right, np.cross(towards, right), towards], np.float32)


def _bake(meshes: Sequence[Mesh], paints: Sequence[Paint], side: int, advance: Advance) -> Arrays:
    from scipy.ndimage import distance_transform_edt

    centre, radii = round_space(meshes)
    subject = _Subject(meshes, paints, centre, radii, texel=2 / side)
    places = (np.indices((side, side))[::-1].reshape(2, -1).T.astype(np.float32) + 0.5) * (2 / side) - 1
    inside = np.flatnonzero(dots(places, places) < 1)
    views = np.zeros((VIEWS_A_SIDE, side, VIEWS_A_SIDE, side, 8), np.uint8)
    sightings = np.zeros(len(subject.areas))
    for row, column in np.ndindex(VIEWS_A_SIDE, VIEWS_A_SIDE):
        advance((row * VIEWS_A_SIDE + column) / VIEWS_A_SIDE**2)
        axes, view = view_axes(column, row), np.zeros((side * side, 8), np.float32)
        hits, is_back = subject.first_solid(places[inside] @ axes[:2] + axes[2], -axes[2])
        if not (seen := hits.triangles >= 0).any():
            continue
        hits = hits.where(seen)
        sightings += np.bincount(hits.triangles, minlength=len(sightings))
        shape = np.column_stack([subject.normals(hits, is_back[seen]), 1 - hits.distances]) / 2 + 0.5
        view[inside[seen]] = np.column_stack([linear_to_srgb(subject.colors(hits)), np.ones(len(shape)), shape])
        # A clear texel takes the values of the nearest covered one, since filtering and parallax read them.
        texels = np.rint(255 * view.clip(0, 1)).astype(np.uint8).reshape(side, side, 8)
        nearest = distance_transform_edt(texels[..., 3] == 0, return_distances=False, return_indices=True)
        views[row, :, column] = texels[tuple(nearest)]
        views[row, :, column, :, 3] = texels[..., 3]
    atlas = views.reshape(VIEWS_A_SIDE * side, VIEWS_A_SIDE * side, 8)[::-1]
    pictures = {"colors": atlas[..., :4].copy(), "shapes": atlas[..., 4:].copy()}
    exposures = (sightings / np.maximum(subject.areas, 1e-20)).astype(np.float32)
    outline = {"footing": _footing(subject.corners), "spheres": _spheres(subject.corners)}
    return {"centre": centre, "radii": radii, "exposures": exposures, **outline, **pictures}


def _footing(corners: Floats) -> Floats:
    points = corners.reshape(-1, 3)
    is_low = points[:, 1] <= points[:, 1].min() + 0.15 * np.ptp(points[:, 1])
    return np.asarray(lengths(points[is_low][:, ::2]).max())


def _spheres(corners: Floats) -> Floats:
    """Their convex hull holds every corner. The widest cluster is halved, over and over."""
    clusters = [np.unique(corners.reshape(-1, 3), axis=0)]
    while len(clusters) < SPHERES:
        clusters.sort(key=lambda points: float(lengths(np.ptp(points, axis=0))))
        points = clusters.pop()
        along = points[:, np.ptp(points, axis=0).argmax()]
        is_low = along <= (along.min() + along.max()) / 2
        clusters += [points, points] if is_low.all() else [points[is_low], points[~is_low]]
    centres = [(points.min(axis=0) + points.max(axis=0)) / 2 for points in clusters]
    return np.array([(*at, lengths(points - at).max()) for at, points in zip(centres, clusters, strict=True)])


class _Subject:
    """The meshes as one target for rays, in round space."""

    def __init__(
        self, meshes: Sequence[Mesh], paints: Sequence[Paint], centre: Floats, radii: Floats, texel: float
    ) -> None:
        counts = [len(mesh.positions) for mesh in meshes]
        starts = np.cumsum(counts) - counts
        self._triangles = np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=True)])
        self._owners = np.repeat(np.arange(len(meshes)), [len(mesh.triangles) for mesh in meshes])
        positions = np.concatenate([(mesh.positions - centre) / radii for mesh in meshes]).astype(np.float32)
        self._target = RayTarget(positions, self._triangles)
        self.corners = positions[self._triangles]
        self._normals = np.concatenate([mesh.normals for mesh in meshes])
        self._uvs = joined([mesh.uvs for mesh in meshes], counts, 0, width=2)
        self._tints = joined([mesh.colors for mesh in meshes], counts, 1, width=4)
        self._is_tinted = any(mesh.colors is not None for mesh in meshes)

        a, b, c = positions[self._triangles.T]
        self._faces = np.cross(b - a, c - a)
        self.areas = lengths(self._faces)
        self._own_faces = normalized(self._faces / radii.astype(np.float32))
        a, b, c = self._uvs[self._triangles.T]
        uv_areas = np.bincount(self._owners, np.abs((b - a)[:, 0] * (c - a)[:, 1] - (b - a)[:, 1] * (c - a)[:, 0]))
        footprints = texel * np.sqrt(uv_areas / np.maximum(np.bincount(self._owners, self.areas), 1e-30))
        self._paints, self._samplers = paints, list(map(Sampler, paints, footprints))

    def first_solid(self, origins: Floats, direction: Floats) -> tuple[Hits, Bools]:
        """Rays go on through holes, and through the backs of one-sided triangles. Also whether each hit a back."""
        count = len(origins)
        found = Hits(np.full(count, -1), np.zeros(count, np.float32), np.zeros((count, 3), np.float32))
        is_back = dots(self._faces, direction) > 0
        is_culled = is_back & ~np.array([paint.two_sided for paint in self._paints])[self._owners]
        rays = np.arange(count)
        gone: Floats = np.zeros(count, np.float32)
        for _ in range(_MOST_LAYERS):
            hits = self._target.cast(origins[rays] + gone[:, None] * direction, np.tile(direction, (len(rays), 1)))
            hit = hits.triangles >= 0
            hits, rays = hits.where(hit), rays[hit]
            gone = gone[hit] + hits.distances
            solid = self._is_solid(hits) & ~is_culled[hits.triangles]
            for column, values in zip(found, hits._replace(distances=gone), strict=True):
                column[rays[solid]] = values[solid]
            rays, gone = rays[~solid], gone[~solid] + np.float32(1e-5)
            if not len(rays):
                break
        return found, is_back[found.triangles]

    def colors(self, hits: Hits) -> Floats:
        colors, uvs = np.empty((len(hits.triangles), 3), np.float32), hits.interpolated(self._uvs, self._triangles)
        for part, sampler in enumerate(self._samplers):
            own = self._owners[hits.triangles] == part
            colors[own] = sampler.colors(uvs[own])
        if self._is_tinted:
            colors *= srgb_to_linear(hits.interpolated(self._tints, self._triangles)[:, :3])
        return colors

    def normals(self, hits: Hits, is_back: Bools) -> Floats:
        """By the rule of `sw_shading_normal` in surface.frag."""
        normals = normalized(hits.interpolated(self._normals, self._triangles))
        flips = is_back ^ (dots(normals, self._own_faces[hits.triangles]) < -0.7)
        flips &= np.array([paint.flips_normals for paint in self._paints])[self._owners[hits.triangles]]
        return np.where(flips[:, None], -normals, normals)

    def _is_solid(self, hits: Hits) -> Bools:
        solid, uvs = np.ones(len(hits.triangles), bool), hits.interpolated(self._uvs, self._triangles)
        alphas = hits.interpolated(self._tints, self._triangles)[:, 3] if self._is_tinted else np.ones(len(solid))
        for part, (paint, sampler) in enumerate(zip(self._paints, self._samplers, strict=True)):
            if paint.cutoff:
                own = self._owners[hits.triangles] == part
                solid[own] = alphas[own] * sampler.alphas(uvs[own]) >= paint.cutoff
        return solid
