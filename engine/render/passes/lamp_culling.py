"""Which lamps each tile of the screen can do without, because all that it shows is in their shadow.

A lamp's range passes through walls, so indoors most lamps reach most tiles. A small picture of the view's depth is
tested against every shadow map. It can miss a patch of light a few pixels wide, so only fast quality uses it.
"""

import math
from dataclasses import replace

import numpy as np

from engine.core.arrays import Bools, Floats
from engine.core.paths import POST_SHADERS
from engine.render.frame_context import Frame
from engine.render.lighting.lamps import Lamps
from engine.render.lighting.light_tiles import GRID
from engine.render.lighting.shadow_atlas import ShadowAtlas
from engine.render.materials.mesh_pass import PREPASS
from engine.render.passes.side_pass import SidePass
from engine.render.passes.targets import RenderTargets
from engine.render.post.chains import LAMP_REACH
from engine.render.post.effect import EffectRunner
from engine.render.view import View
from engine.render.visibility.cull import Items
from engine.render.visibility.screen_bounds import screen_bounds
from engine.shading.pieces import piece_constant

_WORTHWHILE_LAMPS_A_TILE = 2.5
_WORTHWHILE_LAMP_PIXELS = 1e6  # the test itself costs about as much as lighting half this many
_SAMPLES_A_SIDE = 5  # of a tile
_SIZE = GRID[0] * _SAMPLES_A_SIDE, GRID[1] * _SAMPLES_A_SIDE
_MOST_LAMPS = int(piece_constant(POST_SHADERS / "lamp_reach.frag", "most_lamps")[0])


def is_worthwhile(reaches: Bools, view: View) -> bool:
    lamps = float(reaches.sum(axis=0).mean())
    return lamps > max(_WORTHWHILE_LAMPS_A_TILE, _WORTHWHILE_LAMP_PIXELS / math.prod(view.size)) and not view.is_clipped


def unshadowed(
    frame: Frame,
    view: View,
    items: tuple[Items, Items],
    lamps: Lamps,
    reaches: Bools,
    atlas: ShadowAtlas,
    side: SidePass,
    targets: RenderTargets,
    effects: EffectRunner,
) -> Bools:
    """`reaches` is (lamps, tiles), and comes back with fewer pairs. `items` are the solid and the blended ones."""
    depth = targets.pool.get("lamp depth", _SIZE, None, depth=True)
    depth.framebuffer.use()
    depth.framebuffer.clear(depth=1.0)
    tested = np.argsort(-reaches.sum(axis=1), kind="stable")[:_MOST_LAMPS]
    solid = _in_range(frame, items[0], lamps.positions[tested], lamps.ranges[tested])
    side.draw(frame, replace(view, size=_SIZE), solid, PREPASS, depth.framebuffer)

    rows = np.zeros((_MOST_LAMPS, 12), np.float32)
    rows[: len(tested), :9] = np.column_stack([lamps.positions, lamps.ranges, lamps.cones, lamps.shadow_codes])[tested]
    table = targets.pool.get("lamp table", (3, _MOST_LAMPS), ("f4", 4)).color
    assert table
    table.write(rows)
    inputs = {"depths": depth.depth, "lamps": table, "sw_lamp_shadows": atlas.target.depth}
    bits = effects.read(effects.run(LAMP_REACH, inputs, targets.pool, _SIZE, side.uniforms)).astype(np.int32)

    for _ in range(2):  # down the rows and then along them: a tile takes its own samples and the next ones
        grown = bits.copy()
        grown[1:] |= bits[:-1]
        grown[:-1] |= bits[1:]
        bits = np.bitwise_or.reduce(grown.reshape(-1, _SAMPLES_A_SIDE, bits.shape[1]), axis=1).T
    bits[_covered(frame, view, items[1])] = -1  # blended surfaces are not in the depth
    kept = reaches.copy()
    kept[tested] &= (bits.ravel() >> np.arange(len(tested))[:, None] & 1).astype(bool)
    return kept


def _in_range(frame: Frame, items: Items, positions: Floats, ranges: Floats) -> Items:
    """The others are not lit, and leaving them out can only show more that is."""
    boxes = frame.table.boxes.take(items.boxes, axis=1)
    gaps = np.maximum(np.abs(boxes[:3] - positions[..., None].astype(np.float32)) - boxes[3:6], 0)
    is_near = ((gaps**2).sum(axis=1) < ranges[:, None] ** 2).any(axis=0)
    return items.where(is_near | ~frame.table.batches.stays_in_box.take(items.batches))


def _covered(frame: Frame, view: View, items: Items) -> Bools:
    tile = view.size[0] / GRID[0], view.size[1] / GRID[1]
    (left, bottom), (right, top), _ = screen_bounds(frame.table.boxes.take(items.boxes, axis=1), view, tile)
    columns, rows = np.arange(GRID[0])[:, None], np.arange(GRID[1])[:, None]
    covered: Bools = ((rows >= bottom) & (rows <= top)) @ ((columns >= left) & (columns <= right)).T
    return covered
