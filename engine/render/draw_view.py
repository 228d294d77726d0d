"""One view, pass by pass: occluders' depth, opaque and cut-out surfaces, the sky, blended surfaces."""

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats
from engine.gpu.targets import Rect
from engine.render.frame_context import Frame
from engine.render.lighting.scene_light import SceneLight
from engine.render.materials.mesh_pass import COLOR, OCCLUDER_DEPTH, WIREFRAME
from engine.render.passes.behind import copy_behind
from engine.render.passes.occlusion import FARTHEST_DEPTH, occluders
from engine.render.passes.sky import SkyPass
from engine.render.post.effect import EffectRunner
from engine.render.render_list import RenderList
from engine.render.view import View
from engine.render.view_state import ViewState
from engine.render.visibility.cull import Items, Selection
from engine.render.visibility.order import back_to_front
from engine.render.visibility.polygon_sort import by_planes


class Visible(NamedTuple):
    """A view with what is inside it."""

    view: View
    selection: Selection
    items: Items  # in drawing order, solid ones first
    shown: Rect | None = None  # the part of the picture to draw, if not all


class ViewRenderer:
    """Draws any view into its state's targets: a camera's or a mirror's."""

    def __init__(self, effects: EffectRunner, sky: SkyPass, light: SceneLight) -> None:
        self._effects, self._sky, self._light = effects, sky, light

    def clear(self, frame: Frame, state: ViewState) -> None:
        red, green, blue = (0, 0, 0) if frame.settings.debug == "overdraw" else frame.scene.background or (0, 0, 0)
        framebuffer = state.targets.scene.framebuffer
        with frame.submitter.in_driver():
            framebuffer.use()  # `clear` rebinds what was bound, which its owner may have released
            framebuffer.clear(red, green, blue, 1.0)
        frame.submitter.flush()

    def draw_view(
        self, frame: Frame, visible: Visible, state: ViewState, draw_mirrors: Callable[[], Frame] | None = None
    ) -> Items:
        """Into a cleared target. It returns the items that were not hidden.

        `draw_mirrors` is called once the depth can tell which planar mirrors show, and returns the frame with them.
        """
        state.uniforms.write(visible.view, frame.values)
        unhidden = self._unhidden(frame, visible, state)
        solid, blended = split_blended(frame, unhidden)
        if draw_mirrors:
            reflects = frame.table.batches.planar_mirror.take(solid.batches)
            solid, reflective = solid.where(~reflects), solid.where(reflects)
        self._draw_solid(frame, state, state.solid, solid)
        if len(blended):  # sorted now, while a software driver fills the solid ones
            frame.submitter.flush()
            state.blended.fill(frame.table, _in_blending_order(frame, visible.view, blended))
        else:
            state.blended.forget()
        if draw_mirrors:
            frame = draw_mirrors()
            state.uniforms.write(visible.view, frame.values)
            self._draw_solid(frame, state, state.reflective, reflective)
        else:
            state.reflective.forget()
        self.draw_sky(frame, state)
        if len(blended):
            if (batches := frame.table.batches).sees_behind.take(blended.batches).any():
                self.copy_behind(frame, state, blurs=bool(batches.blurs_behind.take(blended.batches).any()))
            self._draw_blended(frame, state)
        return unhidden

    def draw_sky(self, frame: Frame, state: ViewState) -> None:
        if frame.scene.background is None and frame.settings.debug != "overdraw":
            framebuffer = state.targets.scene.framebuffer
            self._sky.draw(frame.scene.sky, self._light.sky_textures, framebuffer, state.uniforms)

    def copy_behind(self, frame: Frame, state: ViewState, *, blurs: bool) -> None:
        may_blur = bool(frame.table.batches.blurs_behind.any())
        copy_behind(state.targets, self._effects, state.uniforms, may_blur=may_blur, blurs=blurs)

    def farthest_depths(self, state: ViewState) -> Floats:
        targets, inputs = state.targets, {"depths": state.targets.scene.depth}
        reduced = self._effects.run([FARTHEST_DEPTH], inputs, targets.pool, targets.size, state.uniforms)
        return self._effects.read(reduced)

    def _unhidden(self, frame: Frame, visible: Visible, state: ViewState) -> Items:
        (view, selection, items, shown), table, culler = visible, frame.table, state.culler
        if not frame.occlusion_culling or not culler.is_due(table, items):
            return items
        if not len(large := occluders(table, selection)):
            return items
        state.occluders.fill(table, large)
        frame.submitter.begin(state.targets.scene.framebuffer, state.uniforms)
        frame.draw(state.occluders, OCCLUDER_DEPTH)
        frame.submitter.flush()
        queries = culler.queries(table, items, view)
        return culler.unhidden(items, queries, view, self.farthest_depths(state), shown)

    def _draw_solid(self, frame: Frame, state: ViewState, render_list: RenderList, items: Items) -> None:
        render_list.fill(frame.table, items)
        frame.submitter.begin(state.targets.scene.framebuffer, state.uniforms)
        frame.draw(render_list, COLOR)
        if frame.settings.debug == "wireframe":
            frame.draw(render_list, WIREFRAME)
        frame.submitter.end_pass()

    def _draw_blended(self, frame: Frame, state: ViewState) -> None:
        table, blended, target = frame.table, state.blended, state.targets.scene
        if frame.settings.transparency == "sorted":
            frame.submitter.begin(target.framebuffer, state.uniforms)
            frame.draw(blended, COLOR)
            return
        for _, draws in groupby(blended.draws, lambda draw: table.batches.sort_order[draw.batch]):
            state.peeler.draw(frame.render_scene, list(draws), blended.stream, target, frame.submitter, state.uniforms)


def _in_blending_order(frame: Frame, view: View, items: Items) -> Items:
    table = frame.table
    items = back_to_front(table, items, view)
    if frame.settings.transparency != "sorted":
        return items
    # A lake's centre says little about its depth, and it paints over what was blended before it.
    if (is_water := table.batches.planar_mirror.take(items.batches)).any():
        items = items.take(np.lexsort((~is_water, table.batches.sort_order.take(items.batches))))
    return by_planes(table, items, view)


def split_blended(frame: Frame, items: Items) -> tuple[Items, Items]:
    """Sorted items, as the solid and the blended ones."""
    solid_count = int(items.batches.searchsorted(frame.table.batches.first_blended))
    return items.part(0, solid_count), items.part(solid_count, len(items))
