"""Lights the patches, then passes light between patches and probes until it settles."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from engine.baking.light.inputs import Air, Finish, Lights
from engine.baking.light.solving.direct import DirectLight
from engine.baking.light.solving.doubts import doubts
from engine.baking.light.solving.emitters import glowing_points, small_emitters, tails_at_probes
from engine.baking.light.solving.many_lamps import lamp_walls, near_radii
from engine.baking.light.solving.smoothing import smoothed, unfit_for_fronts
from engine.baking.light.solving.sources import lamp_sources
from engine.baking.light.tracing.basis import FIRST_RAYS, NORMALS, cosine_weights, nearest_normal, ray_sets, sky_along
from engine.baking.light.tracing.palette import Palette
from engine.baking.light.tracing.patches import SAMPLES
from engine.baking.light.tracing.surfaces import Spots, Surfaces
from engine.baking.light.tracing.transport import Transport, columns_by_set
from engine.baking.threads import in_parallel
from engine.core.arrays import Bools, Floats, Pixels

_MOST_BOUNCES = 16  # the rest are summed as a geometric series
_SETTLED = 0.02


class Solution(NamedTuple):
    irradiance: Floats  # (probes, 18, 3)
    is_behind: Bools  # by probe: it lights the backs of faces, and their fronts only where no other can
    doubts: Pixels  # by probe
    reflections: Floats  # (reflection probes, texels, 4): the level's radiance, and 1 where the sky shows
    patches: Floats  # (2, patches, 3): their radiance, and the indirect light that reaches them
    small_emitters: Bools  # by material: those that the radiance leaves out
    lamp_reach: Floats  # how far the shaders must light each lamp, where that is less than its range
    lamp_walls: Floats
    air_share: Floats  # (3,): of the probes' light, what lights the volumes


class _Colors(NamedTuple):
    """What the materials decide."""

    albedo: Floats  # by patch
    emission: Floats  # by patch, for the large emitters
    matte: Floats  # its share that is not polished metal, which makes a caustic of direct light and no bounce
    mirrored_albedo: Floats  # by texel of the reflections
    mirrored_emission: Floats


class Solver:
    """Relights one geometry. Inside, probes' light is (18, living probes, 3), in the order of `gather.probes`."""

    def __init__(self, surfaces: Surfaces, transport: Transport) -> None:
        from scipy import sparse

        self.transport, self._surfaces = transport, surfaces
        gather, (_, probes, weights) = transport.gather, transport.patch_light
        self._directions = ray_sets(len(gather.patches))
        self._direct = DirectLight(surfaces, transport.spots, transport.grid)
        rank = np.zeros(len(transport.facts.alive), np.int64)
        rank[gather.probes] = np.arange(len(gather.probes))
        normals = nearest_normal(surfaces.normals[transport.spots.face[::SAMPLES]])
        near = transport.near_field
        patch, ray = np.nonzero(near >= 0)
        shares = np.full(len(patch), 1 / near.shape[1], np.float32)
        self._between_patches = sparse.csr_array((shares, (patch, near[patch, ray])), shape=(len(near), len(near)))
        weights = weights * (near < 0).mean(axis=1, keepdims=True, dtype=np.float32)
        patch, corner = np.nonzero(weights)
        entries = weights[patch, corner], (patch, normals[patch] * len(gather.probes) + rank[probes[patch, corner]])
        self._to_patches = sparse.csr_array(entries, shape=(len(weights), len(NORMALS) * len(gather.probes)))
        self._colors: tuple[Sequence[Finish], _Colors] | None = None
        self._emitted: tuple[object, Floats] | None = None

    def solve(self, finishes: Sequence[Finish], lights: Lights, progress: Callable[[float], None]) -> Solution:
        palette = Palette(finishes)
        if not self._colors or self._colors[0] != finishes:
            self._colors = finishes, self._color(palette)
        colors = self._colors[1]
        surfaces, grid, gather = self._surfaces, self.transport.grid, self.transport.gather
        lamps = lamp_sources(lights.lamps, surfaces.space, float(grid.spacing))
        may_split = [not lamp.plays and lamp.falloff in ("square", "inverse") for lamp, _ in lights.lamps]
        lamps = lamps._replace(near=near_radii(lamps, np.array(may_split, bool)))
        direct, sunlit, lamplit = self._direct.irradiance(lights, lamps)
        direct *= colors.matte
        progress(0.2)
        small = small_emitters(surfaces, self.transport.spots, palette)
        emitted = self._emitted_light(finishes, palette, small, lambda done: progress(0.2 + 0.2 * done))
        sky = self._sky_light(lights.sky)
        single = [air for air in lights.air if air.scatters_once]
        if lights.bounces is None:
            first = self._received(colors.albedo * direct + colors.emission, sky + emitted)
            bounced = self._bounced(first, colors.albedo, lambda done: progress(0.5 + 0.3 * done))
        else:
            unbounced = self._received(colors.emission, sky + emitted)
            bounced = self._counted(direct, unbounced, colors.albedo, lights.bounces)
        radiance = colors.albedo * (direct + bounced) + colors.emission
        probes = grid.positions[gather.probes]
        tails = tails_at_probes(lamps.tails, surfaces.shadow_tracer, grid, probes, lambda done: progress(0.8))
        progress(0.9)
        irradiance = self._gather(radiance) + sky + emitted + tails
        at_probes = smoothed(self.transport, irradiance)
        return Solution(
            at_probes,
            unfit_for_fronts(self.transport, at_probes),
            doubts(surfaces, self.transport, lights, sunlit, lamplit),
            self._reflections(colors, direct + bounced),
            np.stack([radiance, bounced]),
            small,
            np.where(lamps.near < lamps.ranges, lamps.near, np.inf),
            lamp_walls(surfaces, lamps),
            self._share_in(
                single, sky + emitted + tails + (self._gather(colors.emission) if single else 0), irradiance
            ),
        )

    def _color(self, palette: Palette) -> _Colors:
        surfaces, spots, reflections = self._surfaces, self.transport.spots, self.transport.reflections
        small = small_emitters(surfaces, spots, palette)[surfaces.material[spots.face >> 1], None]
        albedo, emission = surfaces.albedo(spots, palette), surfaces.emission(spots, palette) * ~small
        albedo, emission = (np.einsum("psk->pk", part.reshape(-1, SAMPLES, 3)) / SAMPLES for part in (albedo, emission))
        mirrored = Spots(reflections.face, reflections.u, reflections.v)
        color, lit = surfaces.albedo(mirrored, palette), palette.lit[surfaces.material[mirrored.face >> 1], None]
        matte = (palette.spreads[surfaces.material[spots.face >> 1]] < 0).reshape(-1, SAMPLES, 1).mean(1, np.float32)
        return _Colors(albedo, emission, matte, color * lit, surfaces.emission(mirrored, palette) + color * ~lit)

    def _emitted_light(
        self, finishes: Sequence[Finish], palette: Palette, small: Bools, progress: Callable[[float], None]
    ) -> Floats:
        emitters = [(finish.emissive, finish.emissive_map) for finish in finishes]
        if not self._emitted or self._emitted[0] != emitters:
            surfaces, grid = self._surfaces, self.transport.grid
            points = glowing_points(surfaces, palette, small, float(grid.spacing))
            probes = grid.positions[self.transport.gather.probes]
            self._emitted = emitters, tails_at_probes(points, surfaces.tracer, grid, probes, progress)
        return self._emitted[1]

    def _sky_light(self, sky: Floats) -> Floats:
        _, starts, ends, tints = self.transport.gather
        light = np.zeros((len(NORMALS), ends.shape[1], 3), np.float32)
        for directions, start, end in zip(self._directions, starts, starts[1:], strict=False) if sky.any() else ():
            radiance = sky_along(sky, directions @ self._surfaces.space.rotation.T)
            escaped = (ends[:, start:end] < 0).astype(np.float32)
            for channel, weights in enumerate(cosine_weights(directions) * radiance.T[:, None]):
                seen = escaped if tints is None else escaped * tints[:, start:end, channel] / np.float32(255)
                light[:, start:end, channel] = weights @ seen
        return light

    def _gather(self, radiance: Floats, rays: int | None = None) -> Floats:
        """From the patches' radiance to the probes' irradiance, along all their rays or only the first."""
        _, starts, ends, tints = self.transport.gather
        ends = ends[:rays]
        table = np.zeros((len(radiance) + 1, 4), np.float32)  # rows of 16 bytes copy fastest; the last is for the sky
        table[:-1, :3] = radiance
        weights = [cosine_weights(directions[:rays]) for directions in self._directions]
        light = np.empty((len(NORMALS), ends.shape[1], 3), np.float32)

        def gather(job: tuple[int, slice]) -> None:
            ray_set, columns = job
            seen = table.take(ends[:, columns], axis=0, mode="wrap")
            if tints is not None:
                seen *= tints[:rays, columns] / np.float32(255)
            light[:, columns] = (weights[ray_set] @ seen.reshape(len(ends), -1)).reshape(len(NORMALS), -1, 4)[..., :3]

        list(in_parallel(gather, columns_by_set(starts, len(ends))))
        return light

    def _received(self, radiance: Floats, at_probes: Floats | float, rays: int | None = None) -> Floats:
        """The irradiance of the patches, from one another and from what else the probes get."""
        from_afar = self._to_patches @ (self._gather(radiance, rays) + at_probes).reshape(-1, 3)
        result: Floats = from_afar + self._between_patches @ radiance
        return result

    def _bounced(self, first: Floats, albedo: Floats, progress: Callable[[float], None]) -> Floats:
        """The patches' indirect light, given its first bounce. The later ones are smooth, and need fewer rays."""
        total, last, before = first.copy(), first, first
        for bounce in range(_MOST_BOUNCES):
            before, last = last, self._received(albedo * last, 0.0, FIRST_RAYS)
            total += last
            progress(bounce / _MOST_BOUNCES)
            if np.count_nonzero(last > _SETTLED * total) <= _SETTLED * total.size:
                break
        ratio = np.minimum(last / np.maximum(before, 1e-30), min(albedo.max(initial=0), 0.95))
        result: Floats = total + last * ratio / (1 - ratio)
        return result

    def _counted(self, direct: Floats, unbounced: Floats, albedo: Floats, bounces: int) -> Floats:
        """The patches' indirect light, where paths end after some bounces. The last is from them to the probes."""
        total = unbounced.copy()
        last: Floats = direct + unbounced
        for bounce in range(bounces - 1):
            last = self._received(albedo * last, 0.0, FIRST_RAYS if bounce else None)
            total += last
        return total

    def _share_in(self, volumes: list[Air], part: Floats, whole: Floats) -> Floats:
        """The mean ratio of two kinds of light at the probes in some volumes, or 1 where there are none."""
        space, probes = self._surfaces.space, self.transport.grid.positions[self.transport.gather.probes]
        places, inside = probes @ space.rotation.T + space.centre, np.zeros(len(probes), bool)
        for (low, high), *_ in volumes:
            inside |= ((places >= low) & (places <= high)).all(axis=1)
        ratios = part[:, inside].sum(axis=0) / np.maximum(whole[:, inside].sum(axis=0), 1e-30)
        return np.asarray(ratios.mean(axis=0) if inside.any() else np.ones(3), np.float32)

    def _reflections(self, colors: _Colors, lit: Floats) -> Floats:
        ends = self.transport.reflections.patches
        pictures, landed = np.zeros((*ends.shape, 4), np.float32), ends >= 0
        pictures[landed, :3] = colors.mirrored_albedo * lit.take(ends[landed], axis=0) + colors.mirrored_emission
        pictures[..., 3] = ~landed
        return pictures
