"""Gathers the indirect light and the reflections of each point that a view shows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.baking.light.gathering.denoising import Guides
from engine.baking.light.gathering.layers import Found, layers_of
from engine.baking.light.gathering.lobes import frames_round, ggx_lobe
from engine.baking.light.gathering.paths import Paths, above
from engine.baking.light.gathering.shadows import traced_shadow
from engine.baking.light.solving.direct import Receivers
from engine.baking.light.tracing.rays import batches, dot, towards
from engine.baking.threads import in_parallel, one_blas_thread
from engine.core.arrays import LUMINANCE, Bools, Floats, Ints

_RAYS_A_SAMPLE, _MOST_RAYS = 3, 192
_TILE = 4  # neighbouring points share one even set of directions between them, in tiles of this side
_R2 = np.array([0.7548776662, 0.5698402910])  # any run of its multiples covers the unit square evenly
_SNAP = 3  # points' widths by which a drawn surface may miss the traced one
_MOST_CLEARANCE = 1e3  # widths, which stand for the open sky


class ViewPoints(NamedTuple):
    """Arrays of (rows, columns), in the world."""

    positions: Floats
    normals: Floats  # zero where no lit surface shows
    roughness: Floats  # negative where a reflection would be no different from the diffuse light
    is_metal: Bools
    widths: Floats  # of a point, across the line of sight
    from_probes: Floats  # the luminance of the irradiance that they give
    eye: Floats
    lamps: list[int]  # the area lamps whose shadows are wanted, by their place in the scene


class _Points(NamedTuple):
    """Some of the points, in the bake's space."""

    origins: Floats
    normals: Floats
    faces: Floats  # the normals of the triangles
    to_eye: Floats
    is_traced: Bools  # whether the traced geometry has this surface
    turns: Ints  # each one's place in its tile


@one_blas_thread
def gather_view(paths: Paths, view: ViewPoints, samples: int, progress: Callable[[float], None]) -> Floats:
    """Returns (layers, rows, columns, 4), as layers.py lists them."""
    shape, rays = view.roughness.shape, min(_RAYS_A_SAMPLE * samples, _MOST_RAYS)
    space, shown = paths.surfaces.space, np.flatnonzero(view.normals.any(axis=2))
    positions, normals = space.point(view.positions.reshape(-1, 3)), space.direction(view.normals.reshape(-1, 3))
    roughness, widths, eye = view.roughness.ravel(), view.widths.ravel().astype(np.float32), space.point(view.eye)
    is_metal, (rows, columns) = view.is_metal.ravel(), np.divmod(np.arange(len(roughness)), shape[1])
    turns = rows % _TILE * _TILE + columns % _TILE
    diffuse, specular = np.zeros((len(turns), 7), np.float32), np.zeros((len(turns), 5), np.float32)
    (blur, clearances), is_sound = np.zeros((2, len(turns)), np.float32), np.zeros(len(turns), bool)
    shadows = {lamp: np.zeros((len(turns), 4), np.float32) for lamp in view.lamps}

    def gather(part: slice) -> None:
        own, random = shown[part], np.random.default_rng(part.start)
        points = _snapped(paths, positions[own], normals[own], widths[own], eye, turns[own])
        diffuse[own], is_sound[own], clearances[own] = _diffuse(paths, points, rays, random)
        normals_met = points.normals * points.is_traced[:, None]  # the other points keep the shadow map's word
        for number, shadow in shadows.items():
            lamp, squares = paths.lamps.take(slice(number, number + 1)), _squares(points, rays // 2, random)
            shadow[own] = traced_shadow(paths.surfaces.shadow_tracer, lamp, points.origins, normals_met, squares)
        if len(glossy := np.flatnonzero(roughness[own] >= 0)):
            own, points = own[glossy], _Points._make(column[glossy] for column in points)
            specular[own], blur[own] = _specular(paths, points, roughness[own] ** 2, is_metal[own], rays // 2, random)

    work = batches(len(shown), rays)
    for done, _ in enumerate(in_parallel(gather, work)):
        progress(0.9 * done / len(work))

    def picture(values: Floats) -> Floats:
        return values.reshape(*shape, *values.shape[1:])

    widths = np.maximum(widths, 1e-20)
    guides = positions, normals * is_sound[:, None], widths, np.minimum(clearances / widths, _MOST_CLEARANCE)
    light = picture(diffuse), picture(specular), picture(blur / widths)
    found = Found(*light, view.roughness, view.from_probes, list(map(picture, shadows.values())))
    return layers_of(found, Guides._make(map(picture, guides)), picture(towards(positions, eye)[0]), space.rotation.T)


def _snapped(paths: Paths, positions: Floats, normals: Floats, widths: Floats, eye: Floats, turns: Ints) -> _Points:
    """Moves each point along its line of sight onto the traced surface, which may be another level of detail.

    The search comes from the eye's side, and only that way is a point lifted off a face that it was not drawn on. So
    none ends behind a wall.
    """
    to_eye, tracer = towards(positions, eye)[0], paths.surfaces.tracer
    slack = _SNAP * widths / np.abs(dot(normals, to_eye)).clip(0.25) + 4 * paths.lift
    starts = positions + to_eye * slack[:, None]
    hits = tracer.trace(starts, -to_eye, 2 * slack, walls=True)
    faces = paths.surfaces.normals[2 * hits.triangle]
    faces = faces * np.sign(dot(faces, to_eye))[:, None]
    is_traced = (hits.triangle >= 0) & (dot(faces, normals) > 0.3)
    gone = np.where(is_traced, hits.distance, np.minimum(hits.distance, slack) - 0.5 * widths) - paths.lift
    origins = starts - to_eye * gone[:, None] + faces * (paths.lift * is_traced)[:, None]
    return _Points(origins, normals, np.where(is_traced[:, None], faces, normals), to_eye, is_traced, turns)


def _squares(points: _Points, rays: int, random: np.random.Generator) -> Floats:
    """(2, points, rays) in the unit square. A tile's points cover it evenly together, and each does so alone."""
    places = (np.arange(_TILE**2 * rays)[:, None] * _R2 % 1).astype(np.float32).reshape(-1, rays, 2)
    jitter = random.random((len(points.turns), 1, 2), np.float32) / np.float32(_TILE * rays**0.5)
    squares = places[points.turns] + jitter
    return np.asarray(np.moveaxis(squares - np.floor(squares), 2, 0))


def _traced(points: _Points, rays: Floats) -> tuple[Floats, Floats]:
    return np.repeat(points.origins, rays.shape[1], axis=0), above(rays, points.faces[:, None]).reshape(-1, 3)


def _variance(luminance: Floats) -> Floats:
    result: Floats = luminance.var(axis=1) / luminance.shape[1]
    return result


def _diffuse(paths: Paths, points: _Points, count: int, random: np.random.Generator) -> tuple[Floats, Bools, Floats]:
    """Returns irradiance, lean and variance, whether each point lies in the open, and its clearance."""
    u, v = _squares(points, count, random)
    radii, angles = np.sqrt(u), v * np.float32(2 * np.pi)
    local = np.stack([radii * np.cos(angles), radii * np.sin(angles), np.sqrt(1 - u)], axis=2)
    frames = frames_round(points.normals)
    origins, rays = _traced(points, local @ frames)
    arriving = paths.trace(origins, rays)
    radiance = paths.radiance(arriving, rays).reshape(-1, count, 3)
    luminance = radiance @ LUMINANCE
    sampled = Receivers(paths.surfaces, points.origins, points.normals).tails(paths.tails, paths.grid, count // 3)
    lean = 2 * (luminance[:, None] @ local[..., :2]) @ frames[:, :2] / count
    variance = _variance(luminance) + (sampled @ LUMINANCE) ** 2 * (3 / count)
    clearance = 1 / (1 / arriving.distances.reshape(-1, count).clip(paths.lift)).mean(axis=1)
    is_buried = ~points.is_traced & (arriving.met_backs.reshape(-1, count).mean(axis=1) > 0.5)
    return np.column_stack([radiance.mean(axis=1) + sampled, lean[:, 0], variance]), ~is_buried, clearance


def _specular(
    paths: Paths, points: _Points, alphas: Floats, is_metal: Bools, count: int, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Returns the level's radiance, the sky's share and the variance, and how wide the reflection's blur is."""
    lobe = ggx_lobe(points.normals, points.to_eye, alphas, *_squares(points, count, random))
    weights = lobe.unmasked * np.where(is_metal[:, None], 1, 0.04 + 0.96 * (1 - lobe.incidence) ** 5)  # Schlick's
    weights /= weights.sum(axis=1, keepdims=True)

    origins, rays = _traced(points, lobe.rays)
    arriving = paths.trace(origins, rays, np.repeat(2 * alphas, count))
    level, escaped = arriving.level.reshape(-1, count, 3), arriving.escaped.reshape(-1, count)
    # The shaders have a sharper sky than the bake's. Over a wide lobe, it matters more which part of it shows.
    sharp = escaped * (1 - (alphas[:, None] / 0.05).clip(0, 1))
    level = level + (escaped - sharp)[..., None] * paths.sky(rays).reshape(level.shape)
    mean = np.einsum("pr,prk->pk", weights, np.dstack([level, sharp]))
    nearness = (1 / arriving.distances.clip(1e-9)).reshape(-1, count).mean(axis=1)
    widest = alphas * dot(points.normals, points.to_eye).clip(0.02)  # a glancing view squeezes the lobe from the sides
    return np.column_stack([mean, _variance(level @ LUMINANCE + sharp)]), widest / nearness.clip(1e-9)
