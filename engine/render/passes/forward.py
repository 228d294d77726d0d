"""One frame, pass by pass: shadows, occluders' depth, opaque and cut-out surfaces, the sky, blended ones."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Pixels
from engine.gpu.context import Device
from engine.gpu.state import borrowed_state
from engine.gpu.stream import DrawStream
from engine.gpu.targets import Size, Target
from engine.render.geometry.batch_table import BatchTable
from engine.render.lighting.environment import Environment
from engine.render.lighting.light_tiles import GRID, LightTiles
from engine.render.lighting.sun_shadows import ShadowMap
from engine.render.materials.flags import Pass
from engine.render.passes.peeling import Peeler
from engine.render.post.screen import ScreenPasses
from engine.render.render_list import RenderList
from engine.render.render_scene import RenderScene
from engine.render.settings import Settings
from engine.render.submit import Submitter, ViewUniforms
from engine.render.view import View
from engine.render.visibility.cull import Items, Selection, cull
from engine.render.visibility.occlusion import OcclusionCuller, occluders
from engine.render.visibility.order import back_to_front, front_to_back
from engine.render.visibility.polygon_sort import by_planes
from engine.scene.scene import Scene

_HIGH_QUALITY_SAMPLES = 4


class Drawn(NamedTuple):
    triangles: int
    lod_counts: list[int]
    occluded: int
    shadow_draw_calls: int


class RenderTargets:
    """The picture that every frame is drawn into, and whatever else has its size."""

    def __init__(self, device: Device, size: Size, samples: int) -> None:
        self.target = Target(device, size, color=("f1", 4), depth=True, samples=samples)
        self.peeler = Peeler(device, size)
        self.culler = OcclusionCuller(device, size)

    def release(self) -> None:
        for part in (self.target, self.peeler, self.culler):
            part.release()


class ForwardPasses:
    def __init__(self, device: Device) -> None:
        self._device = device
        self.submitter = Submitter(device)
        self.screen = ScreenPasses(device, self.submitter)
        self.inputs = ViewUniforms(device.ctx)
        self.environment = Environment()
        self.lights = LightTiles(device)
        self.shadow_map: ShadowMap | None = None
        self._canvas: RenderTargets | None = None
        self._occluders, self._solid, self._blended = (RenderList(device) for _ in range(3))

    @property
    def queues(self) -> list[RenderList]:
        return [self._occluders, self._solid, self._blended, *(self.shadow_map.queues if self.shadow_map else ())]

    def streams_of(self, drawn_in: Pass, blended: bool) -> list[DrawStream]:
        """Those that a batch can be drawn from in a pass."""
        if drawn_in == "shadow":
            return [queue.stream for queue in self.shadow_map.queues] if self.shadow_map else []
        return [(self._occluders if drawn_in == "depth" else self._blended if blended else self._solid).stream]

    def fit(self, resident: RenderScene, settings: Settings, size: Size) -> RenderTargets:
        """Make the targets that a frame needs. An old one goes once another is bound, or moderngl rebinds it."""
        most = min(self._device.ctx.max_samples, self._device.limits["GL_MAX_DEPTH_TEXTURE_SAMPLES"])
        samples = min(_HIGH_QUALITY_SAMPLES, most) if settings.quality == "high" and most > 1 else 0
        old = self._canvas
        if old is None or (old.target.size, old.target.samples) != (size, samples):
            self._canvas = RenderTargets(self._device, size, samples)
            self._canvas.target.framebuffer.use()
            if old:
                old.release()
        assert self._canvas
        if resident.has_shadows and (self.shadow_map is None or self.shadow_map.quality != settings.quality):
            stale, self.shadow_map = self.shadow_map, ShadowMap(self._device, settings.quality)
            self._canvas.target.framebuffer.use()
            if stale:
                stale.release()
        return self._canvas

    def draw(
        self,
        scene: Scene,
        resident: RenderScene,
        view: View,
        time: float,
        settings: Settings,
        canvas: RenderTargets,
        occlusion: bool,
    ) -> Drawn:
        plan, submitter, framebuffer = resident.plan, self.submitter, canvas.target.framebuffer
        self.lights.update(scene.lights, view)  # before any draw, or the write would wait for it
        red, green, blue = scene.background or (0, 0, 0)
        framebuffer.use()  # `clear` rebinds what was bound, which its owner may have released
        framebuffer.clear(red, green, blue, 1.0)
        submitter.flush()
        for look in resident.playing:
            look.advance(time)
        values = self.environment.values(scene, time)
        if resident.has_shadows and self.shadow_map:
            values |= self.shadow_map.update(resident, view, values, submitter)
            self.shadow_map.bind()
        shadow_draw_calls = submitter.draw_calls
        self.inputs.write(view, values | {"light_tile_scale": (GRID[0] / view.size[0], GRID[1] / view.size[1])})
        selection = cull(plan, view.planes, view.eye, scene.lod_fade)
        submitter.begin(framebuffer, self.inputs)

        in_view = unhidden = front_to_back(plan, selection.items, selection.distances_squared)
        if occlusion and canvas.culler.is_due(plan, in_view) and len(large := occluders(plan, selection)):
            self._occluders.fill(plan, large)
            submitter.draw(resident.drawables, self._occluders.draws, self._occluders.stream, "depth")
            submitter.flush()
            probes = canvas.culler.probes(plan, in_view, view)
            depths = canvas.culler.read_depths(canvas.target, self.screen, submitter, self.inputs)
            unhidden = canvas.culler.unhidden(in_view, probes, view, depths)
            submitter.begin(framebuffer, self.inputs)
        solid, solid_count = self._solid, int(unhidden.batches.searchsorted(plan.first_blended_batch))
        solid.fill(plan, unhidden.part(0, solid_count))
        submitter.draw(resident.drawables, solid.draws, solid.stream, "color")
        if scene.background is None:
            self.screen.sky(canvas.target, scene.sky.clouds > 0)
        if settings.debug == "wireframe":
            submitter.draw(resident.drawables, solid.draws, solid.stream, "lines")
        self._draw_blended(resident, unhidden.part(solid_count, len(unhidden)), view, settings, canvas)

        if plan.one_item_an_object and in_view.fades is None:
            lod_counts = np.add(solid.items_by_level, self._blended.items_by_level).tolist()
        else:
            lod_counts = _lod_counts(plan, selection, unhidden)
        occluded = sum(_lod_counts(plan, selection, in_view)) - sum(lod_counts) if unhidden is not in_view else 0
        return Drawn(solid.triangles + self._blended.triangles, lod_counts, occluded, shadow_draw_calls)

    def _draw_blended(
        self, resident: RenderScene, items: Items, view: View, settings: Settings, canvas: RenderTargets
    ) -> None:
        plan, queue = resident.plan, self._blended
        if not len(items):
            queue.forget()
            return
        items = back_to_front(plan, items, view)
        queue.fill(plan, by_planes(plan, items, view) if settings.transparency == "sorted" else items)
        if settings.transparency == "sorted":
            self.submitter.draw(resident.drawables, queue.draws, queue.stream, "color")
            return
        for _, draws in groupby(queue.draws, lambda draw: plan.batch_sort_order[draw.batch]):
            canvas.peeler.draw(resident, list(draws), queue.stream, canvas.target, self.submitter, self.inputs)

    def read_canvas(self, pixels: Pixels) -> None:
        assert self._canvas
        source = self._canvas.target
        resolved = Target(self._device, source.size, color=("f1", 4), depth=False)
        with borrowed_state(self._device.gl):
            self.submitter.begin(resolved.framebuffer, self.inputs)
            self.submitter.warming = True  # a screenshot is no frame
            self.screen.resolve(source, resolved.framebuffer)
            self.submitter.warming = False
        resolved.framebuffer.read_into(pixels, components=4)
        source.framebuffer.use()
        resolved.release()

    def forget(self) -> None:
        """Let go of the last frame's plan."""
        for queue in self.queues:
            queue.forget()
        if self.shadow_map:
            self.shadow_map.forget()

    def release(self) -> None:
        for part in (self.screen, self.inputs, self.lights, *self.queues[:3], self.shadow_map, self._canvas):
            if part:
                part.release()


def _lod_counts(plan: BatchTable, selection: Selection, drawn: Items) -> list[int]:
    shown = np.zeros(plan.table.count, bool)
    shown[plan.rows_of(drawn.boxes)] = True
    levels = selection.slots[shown.take(selection.rows)] % plan.table.slots_a_group
    return [int(np.count_nonzero(levels == level)) for level in range(plan.table.level_count)]
