"""Turns what a gather's rays found into the layers that gathered.frag reads. Each has four channels:

0   the normal
1   the irradiance, and the roughness
2   the reflection, and its share of the sky
3   the direction in which the light leans
4   the irradiance over the probes', and how far the geometry is too fine for the points
5-  the shadow of each area lamp that was asked for
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from engine.baking.light.gathering.denoising import Guides, denoised
from engine.baking.light.gathering.shadows import shadow_layer
from engine.baking.light.tracing.rays import dot
from engine.baking.threads import in_parallel
from engine.core.arrays import LUMINANCE, Bools, Floats

_FIRST_SHADOW = 5
_SCANT_SUPPORT = 0.3, 0.6  # shares of a tile. A point at the edge of a wall has more
_DEPTH_SLACK = 3  # for faces that slant from the eye
_FLAT = 0.15  # in points. Multisampling puts one at an edge this far off its plane
_DEEPEST_GROOVE = 8  # what is deeper is seen through a gap
_LEAST_EXPECTED, _MOST_RATIO = 1e-3, 16


class Found(NamedTuple):
    """Arrays of (rows, columns). The first two end with the variance of their luminance."""

    diffuse: Floats  # irradiance and lean
    specular: Floats  # the level's radiance, and the sky's share
    blur: Floats  # of the reflection, in points
    roughness: Floats  # negative where there is no reflection
    from_probes: Floats
    shadows: list[Floats]  # for each lamp, as `traced_shadow` gives it


def layers_of(found: Found, guides: Guides, to_eye: Floats, to_world: Floats) -> Floats:
    """`to_world` turns the bake's directions."""
    guides = guides._replace(normals=guides.normals * ~_in_groove(guides)[..., None])
    # Mouldings and bars have too few points of their own. The probes know how light varies with the normal, so the
    # ratio to theirs can be shared by faces that turn every way.
    diffuse, is_sound = found.diffuse, guides.normals.any(axis=2, keepdims=True)
    expected = found.from_probes[..., None] + np.float32(_LEAST_EXPECTED * diffuse[..., :3].mean() + 1e-9)
    ratios = np.dstack([diffuse[..., :3] / expected, diffuse[..., -1:] / expected**2]).clip(0, _MOST_RATIO)
    by_depth = guides._replace(normals=to_eye * is_sound, widths=_DEPTH_SLACK * guides.widths)
    jobs: list[tuple[Floats, Guides, Floats | None]] = [(diffuse, guides, None), (ratios, by_depth, None)]
    if (is_glossy := found.roughness[..., None] >= 0).any():
        glossy = guides._replace(normals=guides.normals * is_glossy, clearances=0 * guides.clearances)
        jobs.append((found.specular, glossy, found.blur))
    (light, support), (ratios, _), *reflections = in_parallel(lambda job: denoised(*job), jobs)

    layers = np.zeros((_FIRST_SHADOW + len(found.shadows), *support.shape, 4), np.float32)
    layers[0, ..., :3] = guides.normals @ to_world
    layers[1] = np.dstack([light[..., :3], found.roughness])
    layers[2] = reflections[0][0] if reflections else 0
    layers[3, ..., :3] = light[..., 3:] @ to_world / np.maximum(light[..., :3] @ LUMINANCE, 1e-20)[..., None]
    layers[4] = np.dstack([ratios, np.interp(support, _SCANT_SUPPORT, (1, 0))])
    for layer, shadow in enumerate(in_parallel(partial(shadow_layer, guides=guides), found.shadows), _FIRST_SHADOW):
        layers[layer] = shadow
    return layers


def _in_groove(guides: Guides) -> Bools:
    """A groove that is narrower than the points has some only here and there, which would draw it as dashes."""
    positions, normals, widths, _ = guides
    found = np.zeros(widths.shape, bool)
    for axis in 0, 1:
        # The two points on each side lie in one plane, and the point between them lies under it.
        first, *sides, own = ((*[slice(None)] * axis, np.s_[2 + n : n - 2 or None]) for n in (-1, -2, 1, 2, 0))
        *gaps, depth = (dot(positions[first] - positions[each], normals[first]) / widths[own] for each in (*sides, own))
        is_flat = (np.abs(gaps) < np.maximum(depth / 2, _FLAT)).all(axis=0)
        is_on_lip = (depth > -_FLAT) & (dot(normals[first], normals[own]) < 0.5)
        found[own] |= is_flat & ((depth > 2 * _FLAT) | is_on_lip) & (depth < _DEEPEST_GROOVE)
    return found
