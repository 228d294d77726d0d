"""Automatic exposure, from a tiny picture of the same view that is drawn first.

Materials tone-map in their own shaders, so the exposure must be known before they are drawn. The tiny picture paints
every lit surface grey: it measures the light that arrives, and dark paint in the sun is left dark.
"""

from dataclasses import replace

import numpy as np

from engine.core.arrays import Floats
from engine.render.frame_context import Frame
from engine.render.materials.mesh_pass import COLOR
from engine.render.passes.side_pass import SidePass
from engine.render.passes.targets import RenderTargets
from engine.render.post.chains import METER
from engine.render.post.effect import EffectRunner
from engine.render.view import View
from engine.render.visibility.cull import Items, cull
from engine.render.visibility.order import front_to_back

MOST_LIFT = 4.0
_READABLE = 0.3  # light from which on nothing is lifted; open shade under a day sky has more
_COMPENSATION = 0.62  # under 1, so that a darker place still looks darker
_SIZE = (48, 30)
_SMALLEST, _ALWAYS = 0.03, 0.3  # radius over distance
_TRIANGLES_A_SIZE = 4000  # for each unit of that squared: about two to a pixel
_GREY = 0.5


def automatic_exposure(
    frame: Frame, view: View, side: SidePass, targets: RenderTargets, effects: EffectRunner
) -> float:
    target = targets.like_scene("meter", _SIZE)
    target.framebuffer.use()
    target.framebuffer.clear()
    grey = frame.with_values({"metering": 1, "exposure": 1.0})
    side.draw(grey, replace(view, size=_SIZE), _large_items(frame, view), COLOR, target.framebuffer)
    inputs = {"colors": target.color, "depths": target.depth}
    light = effects.read(effects.run(METER, inputs, targets.pool, _SIZE, side.uniforms)) / _GREY
    open_air = float(np.mean(frame.values["ambient_base"] + 0.5 * frame.values["sun_color"]))
    return lift_for(light, open_air)


def lift_for(light: Floats, open_air: float) -> float:
    """`light` is negative where the sky shows. Square roots keep a bright window from deciding for its room."""
    surfaces = np.sqrt(light[light >= 0])
    if not len(surfaces):
        return 1.0
    inside, sky_share = float(surfaces.mean()), 1 - len(surfaces) / light.size
    level = (inside + sky_share * max(min(open_air, 2) ** 0.5 - inside, 0)) ** 2
    return float(np.clip((_READABLE / max(level, 1e-9)) ** _COMPENSATION, 1, MOST_LIFT))


def _large_items(frame: Frame, view: View) -> Items:
    table = frame.table
    selection = cull(table, view.planes, view.eye, per_error=view.lod_scale * _SIZE[1] / view.size[1])
    items, distances = selection.items, selection.distances_squared
    sizes = table.radii_squared.take(items.boxes) / np.maximum(distances, np.float32(1e-20))
    # Of what spans a few pixels, only plain shapes are worth their triangles. A forest would cost as much as the frame.
    plain = table.triangles_in(items.boxes, items.batches) < _TRIANGLES_A_SIZE * sizes
    is_large = (sizes > _ALWAYS**2) | (plain & (sizes > _SMALLEST**2))
    chosen = (is_large & (items.batches < table.batches.first_blended)).nonzero()[0]
    return front_to_back(table, items.take(chosen), distances.take(chosen))
