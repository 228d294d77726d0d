"""Exact transparency, by depth peeling.

Cheap passes find, for every pixel, the depths of the nearest blended surfaces. The real passes then run from the
back, each keeping only the fragments between two of those depths. Every fragment is drawn exactly once, into the
same multisampled picture as everything else, and what lies behind the last layer is drawn with it in sorted order.
"""

import struct
from collections.abc import Sequence
from functools import partial
from itertools import compress

from engine.gpu.program import PASS_UNITS
from engine.gpu.stream import DrawStream
from engine.gpu.targets import R32F, Size, Target, TargetPool
from engine.render.materials.mesh_pass import COLOR, PEEL
from engine.render.render_list import Draw
from engine.render.render_scene import RenderScene
from engine.render.submit import Submitter
from engine.render.view_uniforms import ViewUniforms

LAYERS = 8
ALL_LAYERS = struct.pack("2f", 1, 1)  # as `sw_layer_is_open`
_NO_SURFACE = 1e30


class Peeler:
    def __init__(self, pool: TargetPool, size: Size) -> None:
        self._pool, self._size = pool, size

    def layer(self, index: int) -> Target:
        return self._pool.get(("layer", index), self._size, R32F)

    def bind(self, nearer: int, this: int) -> None:
        for name, index in (("sw_nearer_layer", nearer), ("sw_this_layer", this)):
            texture = self.layer(index).color
            assert texture
            texture.use(PASS_UNITS[name])

    def draw(
        self,
        render_scene: RenderScene,
        draws: Sequence[Draw],
        stream: DrawStream,
        target: Target,
        submitter: Submitter,
        uniforms: ViewUniforms,
    ) -> None:
        """`draws` are sorted back to front."""
        reaching: list[Sequence[Draw]] = []  # for each layer, the draws with a fragment in it or behind it
        remaining = draws
        while remaining and len(reaching) < LAYERS:
            index = len(reaching)
            framebuffer = self.layer(index).framebuffer
            unread = index - 1 if index else 1  # anything but the texture being drawn into
            self.bind(unread, unread)
            submitter.begin(framebuffer, uniforms, sw_layer_is_open=struct.pack("2f", index == 0, 1))
            framebuffer.clear(_NO_SURFACE)
            peels = [partial(submitter.draw, render_scene.drawables, [draw], stream, PEEL) for draw in remaining]
            remaining = list(compress(remaining, submitter.sample_counts(submitter.start_queries(peels))))
            # Even what covers no pixel's centre may cover some of its samples.
            reaching.append(remaining if index else draws)
        reaching = list(filter(None, reaching))

        deeper: Sequence[Draw] = ()
        for index in reversed(range(len(reaching))):
            self.bind(max(index - 1, 0), index)
            # A draw's last layer takes all that is left of it, which includes samples at pixels that no peel saw.
            going_on = set(map(id, deeper))
            ending = [draw for draw in reaching[index] if id(draw) not in going_on]
            for part, is_last in ((ending, True), (deeper, False)):
                is_open = struct.pack("2f", index == 0, is_last)
                submitter.begin(target.framebuffer, uniforms, sw_layer_is_open=is_open)
                submitter.draw(render_scene.drawables, part, stream, COLOR)
            deeper = reaching[index]
