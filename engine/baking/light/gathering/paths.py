"""The light that comes back along a ray.

Most rays end on a patch, whose light the bake knows. A patch is too coarse for a hit close by, or for one that a mirror
shows: there the sun and the lamps are traced anew, and close by the ray goes on.
"""

from typing import NamedTuple

import numpy as np

from engine.baking.light.gathering.lobes import ggx_lobe
from engine.baking.light.inputs import Job
from engine.baking.light.result import LightResult, from_rgbe
from engine.baking.light.solving.direct import Receivers
from engine.baking.light.solving.emitters import glowing_points
from engine.baking.light.solving.sources import Sources, lamp_sources, window
from engine.baking.light.tracing.coarsening import within_budget
from engine.baking.light.tracing.palette import Palette
from engine.baking.light.tracing.patches import PatchFinder
from engine.baking.light.tracing.rays import Hits, cosine_rays, dot
from engine.baking.light.tracing.surfaces import Spots, Surfaces
from engine.core.arrays import Bools, Floats, Ints, normalized

_NEAR = 0.7  # cells
_ENCLOSED = 3.0  # the same for a path that has bounced or met metal. Inside furniture, patches are too bright
_EMITTER_NEAR = 2.5  # the finest cells: within it, rays find a small emitter often enough
_MOST_BOUNCES = 12
_DIFFUSE = -1.0  # in place of a spread
_SHARPEST_HIGHLIGHT = 0.05  # as GGX's alpha


class Arriving(NamedTuple):
    level: Floats  # the radiance of the level, and of the sky through coloured glass
    escaped: Bools  # the rays that see the sky as it is
    distances: Floats
    met_backs: Bools


class _Onward(NamedTuple):
    """The rays by which some hits go on."""

    rows: Ints
    origins: Floats
    rays: Floats
    spreads: Floats
    shares: Floats  # of each colour, that the hit passes back


class Paths:
    """Several threads may trace at once."""

    def __init__(self, job: Job, result: LightResult) -> None:
        surfaces = Surfaces(within_budget(job.geometry), result.space)
        self.surfaces, self.grid, self._lights = surfaces, result.grid, job.lights
        self._palette, self._finder = Palette(job.finishes), PatchFinder(surfaces, result.grid, result.places)
        self._radiance, self._bounce = np.pad(from_rgbe(result.patches), ((0, 0), (0, 1), (0, 0)))  # -1 reads zero
        self._is_small = np.append(
            result.small_emitters, np.zeros(len(job.finishes) - len(result.small_emitters), bool)
        )
        spacing = float(result.grid.spacing)
        self._emitter_near, self.lift = _EMITTER_NEAR * spacing, np.float32(max(4 * surfaces.margin, 1e-3 * spacing))

        self.lamps = lamps = lamp_sources(job.lights.lamps, surfaces.space, spacing)
        points = glowing_points(surfaces, self._palette, self._is_small, spacing)
        glowing = [points._replace(near=points.near + np.float32(self._emitter_near))] if points else []
        near = np.minimum(result.lamp_reach, lamps.ranges)
        # What the shaders leave out, and all that a hit needs.
        self.tails = _joined([lamps._replace(near=near), *glowing]).tails
        self._sources = _joined([lamps._replace(near=0 * near), *glowing]).tails

    def sky(self, directions: Floats) -> Floats:
        table = self._lights.sky
        x, y, z = (directions @ self.surfaces.space.rotation.T.astype(np.float32)).T
        rows = (np.arccos(y.clip(-1, 1)) * (len(table) / np.pi)).astype(np.int32).clip(max=len(table) - 1)
        columns = ((np.arctan2(z, x) / np.pi + 1) * len(table)).astype(np.int32) % table.shape[1]
        result: Floats = table[rows, columns]
        return result

    def trace(self, origins: Floats, rays: Floats, spreads: Floats | None = None) -> Arriving:
        """`spreads` is for reflections: how fast the lobe round each ray widens."""
        spreads = np.full(len(rays), _DIFFUSE, np.float32) if spreads is None else spreads
        first, onward = self._step(origins, rays, spreads, 0)
        random = np.random.default_rng(len(rays))
        for bounce in range(1, _MOST_BOUNCES + 1):
            chances = onward.shares.max(axis=1).clip(1e-9, 1)  # Russian roulette
            if not len(kept := np.flatnonzero(random.random(len(chances), np.float32) < chances)):
                break
            taken = _Onward._make(column[kept] for column in onward)
            shares = taken.shares / chances[kept, None]
            arriving, onward = self._step(taken.origins, taken.rays, taken.spreads, bounce)
            first.level[taken.rows] += shares * self.radiance(arriving, taken.rays)
            onward = onward._replace(rows=taken.rows[onward.rows], shares=shares[onward.rows] * onward.shares)
        return first

    def radiance(self, arriving: Arriving, rays: Floats) -> Floats:
        """With the sky's."""
        escaped = np.flatnonzero(arriving.escaped)
        arriving.level[escaped] = self.sky(rays.take(escaped, axis=0))
        return arriving.level

    def _step(self, origins: Floats, rays: Floats, spreads: Floats, bounce: int) -> tuple[Arriving, _Onward]:
        """What arrives leaves out all that the onward rays will bring."""
        surfaces, tints = self.surfaces, self.surfaces.tracer.new_tints(len(rays))
        hits = surfaces.tracer.trace(origins, rays, tints=tints)
        level, escaped, met_backs = np.zeros_like(rays), hits.triangle < 0, np.zeros(len(rays), bool)
        landed = np.flatnonzero(~escaped)
        starts, steps, distances = origins.take(landed, axis=0), rays.take(landed, axis=0), hits.distance[landed]
        spots, spreads = surfaces.spots(Hits._make(column[landed] for column in hits), steps), spreads[landed]
        met_backs[landed], points = spots.face & 1, starts + steps * distances[:, None]
        patches, spacings = self._finder.find(starts, steps, distances, spots.face)
        light, materials = self._radiance.take(patches, axis=0), surfaces.material[spots.face >> 1]

        is_reflection, is_metal = spreads >= 0, self._palette.spreads[materials] >= 0
        near = _ENCLOSED if bounce else np.where(is_reflection & is_metal, _ENCLOSED, _NEAR)
        goes_on = ((patches < 0) | (distances < near * spacings)) & (bounce < _MOST_BOUNCES)
        is_fine = goes_on | (is_reflection & (spreads * distances < 0.5 * spacings))
        # The bake takes polished metal for matte, which lights the depths of a box.
        mirrors = is_fine & is_metal & (bounce < _MOST_BOUNCES)
        light[mirrors] = 0
        if len(fine := np.flatnonzero(is_fine & ~mirrors)):
            known = np.where(goes_on[fine], -1, patches[fine])
            light[fine] = self._reflected(spots.take(fine), points[fine], steps[fine], known, spreads[fine])
        if self._palette.emits.any():
            shares = np.where(self._is_small[materials], 0, is_fine).astype(np.float32)
            small = np.flatnonzero(self._is_small[materials])
            shares[small] = np.where(is_reflection[small], 1, window(distances[small], self._emitter_near))
            glowing = np.flatnonzero(shares * self._palette.emits[materials])
            light[glowing] += shares[glowing, None] * surfaces.emission(spots.take(glowing), self._palette)
        shows_unlit = is_reflection & ~self._palette.lit[materials]
        if len(unlit := np.flatnonzero(shows_unlit)):
            shown = spots.take(unlit)
            light[unlit] = surfaces.albedo(shown, self._palette) + surfaces.emission(shown, self._palette)
        level[landed] = light
        rows = np.flatnonzero((goes_on | mirrors) & ~shows_unlit)
        onward = self._scattered(landed[rows], spots.take(rows), points[rows], steps[rows])
        if tints is not None:
            tinted = np.flatnonzero(escaped & (tints < 1).any(axis=1))
            level[tinted], escaped[tinted] = self.sky(rays[tinted]), False
            level *= tints
            onward = onward._replace(shares=onward.shares * tints[onward.rows])
        return Arriving(level, escaped, hits.distance, met_backs), onward

    def _scattered(self, rows: Ints, spots: Spots, points: Floats, rays: Floats) -> _Onward:
        """Polished metal mirrors a ray, and all else sends it anywhere."""
        normals, shares = self.surfaces.normals[spots.face], self.surfaces.albedo(spots, self._palette)
        spreads = self._palette.spreads[self.surfaces.material[spots.face >> 1]]
        onward, metal = cosine_rays(normals, len(rows)), np.flatnonzero(spreads >= 0)
        squares = np.random.default_rng(len(metal)).random((2, len(metal), 1), "f4")
        lobe = ggx_lobe(normals[metal], -rays[metal], spreads[metal] / 2, *squares)
        onward[metal] = above(lobe.rays[:, 0], normals[metal])
        shares[metal] *= lobe.unmasked
        return _Onward(rows, points + normals * self.lift, onward, spreads, shares)

    def _reflected(self, spots: Spots, points: Floats, rays: Floats, patches: Ints, spreads: Floats) -> Floats:
        """The light that hits send back: the sun's and the lamps', and the bounce of those that have a patch."""
        surfaces, lights, normals = self.surfaces, self._lights, self.surfaces.normals[spots.face]
        receivers = Receivers(surfaces, points + normals * self.lift, normals)
        albedo, materials = surfaces.albedo(spots, self._palette), surfaces.material[spots.face >> 1, None]
        is_reflection = spreads >= 0

        def finish(rows: Ints, to_lights: Floats) -> Floats:
            """Only a reflection shows highlights. They are no sharper than it is, or they would be specks."""
            if not is_reflection.any():
                return albedo[rows, None]
            halfway = normalized(to_lights - rays[rows, None])
            cosines = dot(halfway, normals[rows, None]), dot(halfway, to_lights)
            least = np.maximum(spreads[rows, None], _SHARPEST_HIGHLIGHT)
            highlights = self._palette.highlight(materials[rows], *cosines, least) * is_reflection[rows, None]
            return albedo[rows, None] + highlights[..., None]

        light = receivers.tails(self._sources, self.grid, 1, finish)
        if any(lights.sun.color):
            rows, amounts = receivers.sun(lights.sun, lights.air)
            to_sun = normalized(surfaces.space.direction(lights.sun.direction))
            light[rows] += amounts * np.array(lights.sun.color, np.float32) * finish(rows, to_sun)[:, 0]
        result: Floats = light + self._bounce[patches] * albedo
        return result


def _joined(tables: list[Sources]) -> Sources:
    return Sources._make(map(np.concatenate, zip(*tables, strict=True)))


def above(rays: Floats, faces: Floats) -> Floats:
    """Mirrors the rays that a smoothed normal has sent into their own triangle."""
    result: Floats = rays - 2 * np.minimum(dot(rays, faces), 0)[..., None] * faces
    return result
