"""One view, pass by pass: shadows, occluders' depth, opaque and cut-out surfaces, the sky, blended surfaces."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats
from engine.gpu.context import Device
from engine.render.geometry.batch_table import BatchTable
from engine.render.lighting.environment import Environment
from engine.render.materials.mesh_pass import COLOR, OCCLUDER_DEPTH, WIREFRAME
from engine.render.passes.occlusion import FARTHEST_DEPTH, occluders
from engine.render.passes.sky import SkyPass
from engine.render.post.effect import EffectRunner
from engine.render.render_scene import RenderScene
from engine.render.settings import Settings
from engine.render.submit import Submitter
from engine.render.view import View
from engine.render.view_state import ViewState
from engine.render.visibility.cull import Items, Selection, cull
from engine.render.visibility.order import back_to_front, front_to_back
from engine.render.visibility.polygon_sort import by_planes
from engine.scene.scene import Scene


class Frame(NamedTuple):
    """What all the views of one frame share."""

    scene: Scene
    render_scene: RenderScene
    time: float
    settings: Settings
    occlusion_culling: bool


class Drawn(NamedTuple):
    triangles: int
    lod_counts: list[int]
    occluded: int
    shadow_draw_calls: int


class ViewRenderer:
    """Draws any view into its state's targets."""

    def __init__(self, device: Device) -> None:
        self.submitter = Submitter(device)
        self.effects = EffectRunner(device, self.submitter)
        self.sky = SkyPass(device.ctx, self.effects)
        self.environment = Environment()

    def draw_view(self, frame: Frame, view: View, state: ViewState) -> Drawn:
        scene, render_scene, submitter = frame.scene, frame.render_scene, self.submitter
        plan, framebuffer = render_scene.batch_table, state.targets.scene.framebuffer
        state.light_tiles.update(scene.lights, view)  # before any draw, or the write would wait for it
        red, green, blue = scene.background or (0, 0, 0)
        framebuffer.use()  # `clear` rebinds what was bound, which its owner may have released
        framebuffer.clear(red, green, blue, 1.0)
        submitter.flush()
        values = self.environment.values(scene, frame.time)
        if render_scene.has_shadows and state.sun_shadows:
            values |= state.sun_shadows.update(render_scene, view, values, submitter)
            state.sun_shadows.bind()
        shadow_draw_calls = submitter.draw_calls
        state.uniforms.write(view, values)

        selection = cull(plan, view.planes, view.eye, scene.lod_fade)
        in_view = front_to_back(plan, selection.items, selection.distances_squared)
        unhidden = self._unhidden(frame, view, state, selection, in_view)
        solid, solid_count = state.solid, int(unhidden.batches.searchsorted(plan.batches.first_blended))
        solid.fill(plan, unhidden.part(0, solid_count))
        submitter.begin(framebuffer, state.uniforms)
        submitter.draw(render_scene.drawables, solid.draws, solid.stream, COLOR)
        if frame.settings.debug == "wireframe":
            submitter.draw(render_scene.drawables, solid.draws, solid.stream, WIREFRAME)
        if scene.background is None:
            self.sky.draw(scene.sky, framebuffer, state.uniforms)
        self._draw_blended(frame, view, state, unhidden.part(solid_count, len(unhidden)))

        if plan.one_item_an_object and in_view.fades is None:
            lod_counts = np.add(solid.items_by_lod, state.blended.items_by_lod).tolist()
        else:
            lod_counts = _lod_counts(plan, selection, unhidden)
        occluded = sum(_lod_counts(plan, selection, in_view)) - sum(lod_counts) if unhidden is not in_view else 0
        return Drawn(solid.triangles + state.blended.triangles, lod_counts, occluded, shadow_draw_calls)

    def _unhidden(self, frame: Frame, view: View, state: ViewState, selection: Selection, in_view: Items) -> Items:
        plan, culler = frame.render_scene.batch_table, state.culler
        if not frame.occlusion_culling or view.is_clipped or not culler.is_due(plan, in_view):
            return in_view
        if not len(large := occluders(plan, selection)):
            return in_view
        state.occluders.fill(plan, large)
        self.submitter.begin(state.targets.scene.framebuffer, state.uniforms)
        self.submitter.draw(frame.render_scene.drawables, state.occluders.draws, state.occluders.stream, OCCLUDER_DEPTH)
        self.submitter.flush()
        queries = culler.queries(plan, in_view, view)
        return culler.unhidden(in_view, queries, view, self.farthest_depths(state))

    def farthest_depths(self, state: ViewState) -> Floats:
        scene, pool = state.targets.scene, state.targets.pool
        reduced = self.effects.run(FARTHEST_DEPTH, {"depths": scene.depth}, pool, scene.size, state.uniforms)
        with self.submitter.in_driver():
            data = reduced.framebuffer.read(components=1, dtype="f4")
        return np.frombuffer(data, np.float32).reshape(reduced.size[::-1])

    def _draw_blended(self, frame: Frame, view: View, state: ViewState, items: Items) -> None:
        render_scene, blended, target = frame.render_scene, state.blended, state.targets.scene
        if not len(items):
            blended.forget()
            return
        plan = render_scene.batch_table
        items = back_to_front(plan, items, view)
        if frame.settings.transparency == "sorted":
            blended.fill(plan, by_planes(plan, items, view))
            self.submitter.begin(target.framebuffer, state.uniforms)
            self.submitter.draw(render_scene.drawables, blended.draws, blended.stream, COLOR)
            return
        blended.fill(plan, items)
        for _, draws in groupby(blended.draws, lambda draw: plan.batches.sort_order[draw.batch]):
            state.targets.peeler.draw(render_scene, list(draws), blended.stream, target, self.submitter, state.uniforms)

    def release(self) -> None:
        self.effects.release()
        self.sky.release()


def _lod_counts(plan: BatchTable, selection: Selection, drawn: Items) -> list[int]:
    shown = np.zeros(plan.instances.count, bool)
    shown[plan.rows_of(drawn.boxes)] = True
    levels = selection.slots[shown.take(selection.rows)] % plan.instances.slots_a_group
    return [int(np.count_nonzero(levels == level)) for level in range(plan.instances.lod_count)]
