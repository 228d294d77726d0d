"""One frame, step by step: culling, shadows, contact shade, exposure, mirrors, the view itself, and post effects."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats
from engine.gpu.context import Device
from engine.gpu.owned import release_all
from engine.gpu.targets import RGBA8, Rect, Size, Target
from engine.render.draw_view import ViewRenderer, Visible, split_blended
from engine.render.frame_context import Frame
from engine.render.lighting.lamps import Lamps
from engine.render.lighting.light_tiles import tiles_in_range
from engine.render.lighting.scene_light import SceneLight
from engine.render.materials.mesh_pass import MIRROR_TEST
from engine.render.passes import bloom, contact_shade
from engine.render.passes.exposure import automatic_exposure
from engine.render.passes.lamp_culling import is_worthwhile, unshadowed
from engine.render.passes.mirror_atlas import gather_mirrors, mirror_planes
from engine.render.passes.sky import SkyPass
from engine.render.post.chains import ANTI_ALIAS
from engine.render.post.effect import EffectRunner
from engine.render.settings import LIGHT_VIEWS
from engine.render.submit import Submitter
from engine.render.view import View
from engine.render.view_state import ViewState
from engine.render.visibility.cull import Items, cull, lod_counts
from engine.render.visibility.depth_range import camera_view, with_fitted_near
from engine.render.visibility.mirrors import MOST_MIRRORS, Mirror, find_mirrors, is_worth_drawing, worth_mirroring
from engine.render.visibility.order import front_to_back
from engine.scene.camera import Camera
from engine.shading.features import Option


class Drawn(NamedTuple):
    picture: Target
    triangles: int
    lod_counts: list[int]
    occluded: int
    shadow_draw_calls: int
    exposure: float


class FrameRenderer:
    """Holds what the frames of every scene share, and runs a frame's steps in order."""

    def __init__(self, device: Device) -> None:
        self.submitter = Submitter(device)
        self.effects = EffectRunner(device, self.submitter)
        self.light = SceneLight(device)
        self._culls_lamps = device.profile.cull_shadowed_lamps
        self._sky = SkyPass(device.ctx, self.effects)
        self.views = ViewRenderer(self.effects, self._sky, self.light)

    def fit(self, frame: Frame, state: ViewState, size: Size) -> None:
        mirror_count = MOST_MIRRORS * bool(frame.table.batches.planar_mirror.any())
        state.fit(size, frame.settings.quality, frame.render_scene.has_shadows, mirror_count)

    def draw(self, frame: Frame, camera: Camera | View, state: ViewState) -> Drawn:
        self.views.clear(frame, state)
        view, selection, items, _ = visible = _visible(frame, camera, state.targets.size)
        mirrors = find_mirrors(frame.table, items, view) if state.mirrors and not frame.settings.debug else []
        mirrored = [_mirror_view(view, *pair) for pair in zip(mirrors, state.mirrors, strict=False)]

        if frame.render_scene.has_shadows and state.sun_shadows:
            frame = frame.with_values(state.sun_shadows.update(frame, [view, *mirrored]))
        lamps = self.light.lamps(frame, [view, *mirrored])
        shadow_draw_calls = self.submitter.draw_calls
        self.list_lamps(frame, view, items, lamps, state)
        for own, mirror_view in zip(state.mirrors, mirrored, strict=False):
            own.light_tiles.update(lamps, mirror_view)  # later, the write would wait for the view's own draws
        self.shade_contacts(frame, view, split_blended(frame, items)[0], state)
        self.bind(frame, state)
        frame = self.exposed(frame, view, state)
        draw_mirrors = partial(self._draw_mirrors, frame, view, mirrors, mirrored, state) if mirrors else None
        unhidden = self.views.draw_view(frame, visible, state, draw_mirrors)
        if bloom.bloom_strength(frame) and len(glowing := bloom.glowing(frame, unhidden)):
            bloom.add_bloom(frame, view, glowing, state.glow, state.targets, self.effects)

        drawn = state.solid, state.reflective, state.blended
        if frame.table.one_item_an_object and items.fades is None:
            counts = np.asarray(sum(render_list.items_by_lod for render_list in drawn)).tolist()
        else:
            counts = lod_counts(frame.table, selection, unhidden)
        occluded = sum(lod_counts(frame.table, selection, items)) - sum(counts) if unhidden is not items else 0
        triangles = sum(render_list.triangles for render_list in drawn)
        return Drawn(
            self.finish(frame, state), triangles, counts, occluded, shadow_draw_calls, frame.values["exposure"]
        )

    def bind(self, frame: Frame, state: ViewState) -> None:
        """The textures that all of a view's materials share."""
        self.light.bind()
        state.light_tiles.bind()
        if state.sun_shadows:
            state.sun_shadows.atlas.bind()
        if Option.CONTACT_SHADE in frame.options:
            contact_shade.bind_contact_shade(state.targets)

    def list_lamps(self, frame: Frame, view: View, items: Items, lamps: Lamps, state: ViewState) -> None:
        shadows, reaches = self.light.lamp_shadows, None
        if shadows and self._culls_lamps and Option.LAMP_SHADOWS in frame.options and frame.settings.quality == "fast":
            reaches = tiles_in_range(lamps, view)
            if is_worthwhile(reaches, view) or not frame.render_scene.prepared:  # the warm-up comes this way too
                parts, side = split_blended(frame, items), state.prepass
                reaches = unshadowed(
                    frame, view, parts, lamps, reaches, shadows.atlas, side, state.targets, self.effects
                )
        state.light_tiles.update(lamps, view, reaches)

    def shade_contacts(self, frame: Frame, view: View, solid: Items, state: ViewState) -> None:
        if Option.CONTACT_SHADE in frame.options and view.is_clipped:
            contact_shade.leave_unshaded(state.targets)
        elif Option.CONTACT_SHADE in frame.options:
            radius = self.light.contact_radius(frame)
            contact_shade.shade_contacts(frame, view, solid, radius, state.prepass, state.targets, self.effects)

    def exposed(self, frame: Frame, view: View, state: ViewState) -> Frame:
        if Option.EXPOSURE not in frame.options or frame.settings.debug not in (None, *LIGHT_VIEWS):
            return frame.with_values({"exposure": 1.0})
        if frame.scene.lighting.effective_exposure != "auto":
            return frame
        return frame.with_values(
            {"exposure": automatic_exposure(frame, view, state.meter, state.targets, self.effects)}
        )

    def gather_mirrors(self, frame: Frame, state: ViewState, mirrors: Sequence[ViewState]) -> None:
        pictures = [mirror.targets.scene for mirror in mirrors]
        gather_mirrors(state.targets, pictures, self.effects, state.uniforms, blurs=frame.settings.quality == "high")

    def finish(self, frame: Frame, state: ViewState, part: Rect | None = None) -> Target:
        """The finished picture, or a part of it, with the scene's depth."""
        scene = state.targets.scene
        if Option.FULL_LIGHT not in frame.options or scene.samples or frame.settings.debug:
            return scene
        smoothed = state.targets.pool.get("smoothed", scene.size, RGBA8, depth=scene)
        with self.submitter.in_driver():
            scene.copy_color_to(smoothed, part := part or (0, 0, *scene.size))
        with smoothed.limited_to(part):
            self.effects.draw(ANTI_ALIAS, {"colors": scene.color}, smoothed.framebuffer, state.uniforms)
        return smoothed

    def _draw_mirrors(
        self, frame: Frame, view: View, mirrors: list[Mirror], mirrored: list[View], state: ViewState
    ) -> Frame:
        found, target = list(zip(mirrors, mirrored, state.mirrors, strict=False)), state.targets.scene
        tests = [
            partial(own.surface.draw, frame, view, mirror.items, MIRROR_TEST, target.framebuffer)
            for mirror, _, own in found
        ]
        queries = self.submitter.start_queries(tests)
        # The answer waits for all that was drawn before it. A mirror that showed in the last frame need not.
        for mirror, mirror_view, own in found:
            if own.was_shown:
                self._draw_mirror(frame, mirror, mirror_view, own)
        for (mirror, mirror_view, own), count in zip(found, self.submitter.sample_counts(queries), strict=True):
            is_drawn, own.was_shown = own.was_shown, is_worth_drawing(count / max(target.samples, 1), view)
            if own.was_shown and not is_drawn:
                self._draw_mirror(frame, mirror, mirror_view, own)
        if shown := {own: mirror for mirror, _, own in found if own.was_shown}:
            self.gather_mirrors(frame, state, list(shown))
            frame = frame.with_values({"mirror_planes": mirror_planes(list(shown.values()))})
        self.bind(frame, state)
        return frame

    def _draw_mirror(self, frame: Frame, mirror: Mirror, view: View, state: ViewState) -> None:
        table = frame.table
        low, high = np.array([(-mirror.high[0], mirror.low[1]), (-mirror.low[0], mirror.high[1])])  # it is flipped
        selection = cull(table, view.window_planes(low, high), view.eye, per_error=view.lod_scale)
        selection = worth_mirroring(table, selection, view)
        items = front_to_back(table, selection.items, selection.distances_squared)

        self.views.clear(frame, state)
        self.shade_contacts(frame, view, items, state)
        self.bind(frame, state)
        with state.targets.scene.limited_to(shown := _pixels(low, high, view.size)):
            self.views.draw_view(frame, Visible(view, selection, items, shown), state)

    def release(self) -> None:
        release_all(self.effects, self._sky, self.light)


def _visible(frame: Frame, camera: Camera | View, size: Size) -> Visible:
    table, scene = frame.table, frame.scene
    if isinstance(camera, View):
        view = camera
    else:
        if frame.origin.any():
            eye, target = ((point - frame.origin).tolist() for point in (camera.eye, camera.target))
            camera = replace(camera, eye=eye, target=target)
        view = camera_view(camera, size, table.bounds, bounds_are_sure=not len(table.instances.unbounded))
    if scene.auto_lod:
        view = replace(view, lod_scale=view.projection[1, 1] * size[1] / 2 / scene.auto_lod)
    selection = cull(table, view.planes, view.eye, scene.lod_fade, view.lod_scale)
    if isinstance(camera, Camera) and camera.near is None:
        view = with_fitted_near(view, table, selection)
    return Visible(view, selection, front_to_back(table, selection.items, selection.distances_squared))


def _mirror_view(view: View, mirror: Mirror, state: ViewState) -> View:
    size = state.targets.size
    coarser = replace(view, size=size, lod_scale=view.lod_scale * size[1] / view.size[1] / 2)
    return coarser.mirrored(mirror.plane).clipped(mirror.plane)


def _pixels(low: Floats, high: Floats, size: Size) -> Rect:
    (left, bottom), (right, top) = (np.array([low, high]) + 1) / 2 * size
    return int(left), int(bottom), math.ceil(right) - int(left), math.ceil(top) - int(bottom)
