"""Blended surfaces: in sorted order, or exactly, by depth peeling.

Cheap passes find, for every pixel, the depths of the nearest blended surfaces. The real passes then run from the back,
each keeping only the fragments between two of those depths. Every fragment is drawn exactly once, into the same
multisampled picture as everything else, and what lies behind the last layer is drawn with it in sorted order. Each
layer is conditional on an occlusion query of the one before, so the GPU skips the empty ones and Python never asks.
"""

from itertools import dropwhile, groupby

from engine.gpu.program import PASS_UNITS
from engine.gpu.targets import R32F, RGBA16F, Rect, Target
from engine.render.drawing.draw_lists import Run
from engine.render.drawing.effect import WITH_DEPTH, Effect
from engine.render.drawing.submit import Recording
from engine.render.frame import Frame, Pass
from engine.render.materials.flags import Queue
from engine.render.materials.mesh_pass import COLOR, OVERLAY, PEEL
from engine.render.passes.sort import Sort
from engine.render.view import View

LAYERS = 8
RESOLVE = Effect("resolve.frag", state=WITH_DEPTH)
_NO_SURFACE = 1e30
_BLUR_LODS = 5


class Transparency(Pass[Target | None]):
    """Its output is the overlay, if any unlit surface has blended into one."""

    name = "transparency"

    def set_up(self) -> None:
        self._queries = self.device.gl.new_names("Queries", LAYERS)

    def run(self, frame: Frame) -> Target | None:
        runs = frame.of(Sort).runs(0, Queue.BLENDED)
        return self.draw(frame, frame.camera, frame.picture, runs, peels=frame.settings.transparency == "exact")

    def draw(
        self, frame: Frame, view: View, picture: Target, runs: list[Run], shown: Rect | None = None, peels: bool = False
    ) -> Target | None:
        """For the view in use. `shown` is the part of the picture to draw, if not all."""
        # A rehearsal takes every step that some view of the scene may need.
        kinds = frame.render_scene.blended_kinds if frame.is_rehearsal else [run[0].flags for run in runs]
        if not kinds:
            return None
        submitter, overlay = self.submitter, None
        if any(kind.sees_behind for kind in kinds):
            self.copy_behind(frame, picture, blurs=any(kind.blurs_behind or kind.polish for kind in kinds))
        if any(kind.is_overlay for kind in kinds):
            overlay = frame.viewport.targets.get(("overlay", picture), picture.size, RGBA16F, picture, picture.samples)
            submitter.use_target(overlay)
            submitter.clear(depth=False)
        if frame.settings.transparency == "exact" and not peels:  # the shaders have the samplers all the same
            self._bind_layers(self._layers(frame), 0, 0)
        may_skip = not (peels or frame.is_rehearsal)
        for _, members in groupby(runs, lambda run: peels and run[0].flags.sort_order):
            group = list(members)
            targets = [(picture, submitter.record(group, COLOR))]
            if overlay:  # in sorted order, what comes before its first surface has nothing to dim
                dimming = dropwhile(lambda run: not run[0].flags.is_overlay, group) if may_skip else group
                targets.append((overlay, submitter.record(dimming, OVERLAY)))
            if peels:
                self._peel(frame, view, submitter.record(group, PEEL), targets)
                continue
            for target, recording in targets:
                submitter.use_target(target, scissor=shown)
                submitter.play(recording)
        return overlay

    def release(self) -> None:
        self.device.gl.delete_names("Queries", self._queries)

    def copy_behind(self, frame: Frame, picture: Target, blurs: bool) -> None:
        """The copy has mipmaps if anything in the scene may blur it, since drivers compile again for another filter."""
        scene = frame.render_scene
        may_blur = scene.has_screen_reflections or any(kind.blurs_behind for kind in scene.blended_kinds)
        copy = frame.viewport.targets.get(("behind", picture, may_blur), picture.size, RGBA16F, depth=True)
        self.effects.draw(RESOLVE, copy, frame.defines, colors=picture.color, depths=picture.depth)
        if blurs or (may_blur and copy.is_blank):
            self.submitter.build_mipmaps(copy, _BLUR_LODS)
        assert copy.depth
        copy.bind_color(PASS_UNITS["sw_behind_color"])
        copy.depth.use(PASS_UNITS["sw_behind_depth"])

    def _layers(self, frame: Frame) -> list[Target]:
        return [frame.viewport.targets.get(("layer", index), frame.viewport.size, R32F) for index in range(LAYERS)]

    def _bind_layers(self, layers: list[Target], nearer: int, this: int) -> None:
        layers[nearer].bind_color(PASS_UNITS["sw_nearer_layer"])
        layers[this].bind_color(PASS_UNITS["sw_this_layer"])

    def _peel(
        self, frame: Frame, view: View, peel: Recording | None, targets: list[tuple[Target, Recording | None]]
    ) -> None:
        submitter, queries = self.submitter, [None, *self._queries]
        layers = self._layers(frame)

        def use_layer(index: int, nearer: int, this: int) -> None:
            self._bind_layers(layers, nearer, this)
            if index <= 1 or index >= LAYERS - 2:  # between those, nothing changes
                submitter.values["open_layer"] = index == 0, index == LAYERS - 1
                submitter.use_view(view)

        for index, layer in enumerate(layers):
            use_layer(index, index - 1, index - 1)  # the first reads neither
            submitter.use_target(layer)
            with submitter.counting(self._queries[index]), submitter.only_if(queries[index]):
                submitter.clear(_NO_SURFACE, depth=False)
                submitter.play(peel)
        # An empty layer is open behind, so it takes what covers some samples of a pixel and not its centre.
        for index in reversed(range(LAYERS)):
            use_layer(index, index - 1, index)
            with submitter.only_if(queries[index]):
                for target, recording in targets:
                    submitter.use_target(target)
                    submitter.play(recording)
        submitter.values["open_layer"] = 1, 1
