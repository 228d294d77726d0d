"""The sun's shadow map. A cascade is drawn again only when what it shows has changed."""

from collections.abc import Hashable, Mapping
from typing import Any

import moderngl
import numpy as np

from engine.core.arrays import Bools, Floats
from engine.gpu.context import Device
from engine.gpu.program import PASS_UNITS
from engine.gpu.targets import Target
from engine.render.geometry.batch_table import BatchTable
from engine.render.lighting.cascades import (
    NO_SHADOWS,
    Cascade,
    CascadeLayout,
    fit_cascades,
    shadow_values,
    sun_rotation,
)
from engine.render.materials.mesh_pass import SHADOW
from engine.render.render_list import RenderList
from engine.render.render_scene import RenderScene
from engine.render.settings import Quality
from engine.render.submit import Submitter
from engine.render.view import View
from engine.render.view_uniforms import ViewUniforms
from engine.render.visibility.cull import Items, cull
from engine.render.visibility.frustum import inside, plane_weights
from engine.render.visibility.order import by_batch

_UNBLENDED_SHARE = 0.8  # of a cascade, within which the shader never reads the next coarser one


class _Slot:
    def __init__(self, device: Device) -> None:
        self.casters = RenderList(device)
        self.uniforms = ViewUniforms(device.ctx)
        self.chosen_for: Hashable = None
        self.drawn_for: Hashable = None
        self.content: Hashable = None


class SunShadows:
    """The cascades of one view, side by side in one depth texture."""

    def __init__(self, device: Device, quality: Quality) -> None:
        self.quality = quality
        self._layout = CascadeLayout.of(quality)
        size = self._layout.cascades * self._layout.texels, self._layout.texels
        self.target = Target(device, size, color=None, depth=True)
        assert self.target.depth
        self._texture = self.target.depth
        self._texture.compare_func = "<="
        self._texture.filter = moderngl.LINEAR, moderngl.LINEAR
        self._slots = [_Slot(device) for _ in range(self._layout.cascades)]
        self._were_all_stale = True

    @property
    def lists(self) -> list[RenderList]:
        return [slot.casters for slot in self._slots]

    def bind(self) -> None:
        self._texture.use(PASS_UNITS["sw_shadow_map"])

    def update(
        self, render_scene: RenderScene, view: View, frame_values: Mapping[str, Any], submitter: Submitter
    ) -> dict[str, Any]:
        """Bring the map up to date, and return the values with which the colour pass reads it."""
        plan, texels = render_scene.batch_table, self._layout.texels
        if plan.caster_bounds is None or not frame_values["sun_color"].any():
            return NO_SHADOWS
        rotation = sun_rotation(frame_values["sun_direction"])
        cascades = fit_cascades(self._layout, rotation, plan.caster_bounds, view)
        # Each is drawn as soon as its casters are known, so that the driver works while the next one's are chosen.
        # Clearing a part is a draw, and several times slower. So the last frame tells whether to clear the whole.
        framebuffer, cleared, all_stale = self.target.framebuffer, False, True
        for index, slot in reversed(list(enumerate(self._slots))):
            sun_view = View(rotation, cascades[index].projection(), view.eye, (texels, texels))
            finer = cascades[index - 1] if index else None
            is_stale = self._catch_up(slot, render_scene, sun_view, view, cascades[index], finer, frame_values)
            if is_stale and self._were_all_stale and slot is self._slots[-1]:
                framebuffer.clear(depth=1.0)
                cleared = True
            if is_stale or cleared:
                framebuffer.viewport = index * texels, 0, texels, texels
                submitter.begin(framebuffer, slot.uniforms)
                if not cleared:
                    framebuffer.clear(depth=1.0, viewport=framebuffer.viewport)
                submitter.draw(render_scene.drawables, slot.casters.draws, slot.casters.stream, SHADOW)
                submitter.flush()
            all_stale &= is_stale
        self._were_all_stale = all_stale
        return shadow_values(rotation, cascades)

    def _catch_up(
        self,
        slot: _Slot,
        render_scene: RenderScene,
        sun_view: View,
        camera: View,
        cascade: Cascade,
        finer: Cascade | None,
        frame_values: Mapping[str, Any],
    ) -> bool:
        """Bring a slot's list and uniforms up to date. True when its part of the map no longer fits them."""
        plan, rotation = render_scene.batch_table, sun_view.view.tobytes()
        # A map that must be drawn again anyway is limited to what the camera can see of it. A still one is whole.
        restless = plan.instances.has_lod or plan.clock > 0 or render_scene.shadows_play
        placement = plan, plan.clock, render_scene.shadow_version, cascade, rotation
        chosen_for = placement, camera.view_projection.tobytes() if restless else None
        changed = False
        if chosen_for != slot.chosen_for:
            items = self._casters(plan, sun_view, camera if restless else None, cascade, finer)
            changed, slot.chosen_for = slot.casters.fill(plan, by_batch(plan, items)), chosen_for
        drawn_for = placement, _frame_inputs(render_scene, slot.casters, camera, frame_values)
        if not changed and drawn_for == slot.drawn_for:
            return False
        # A reload makes a new scene, which mostly casts the same shadows.
        content = None if restless else (cascade, rotation, _content(render_scene, slot.casters))
        is_stale = content is None or content != slot.content
        slot.drawn_for, slot.content = drawn_for, content
        if is_stale:
            slot.uniforms.write(sun_view, frame_values)
        return is_stale

    def _casters(
        self, plan: BatchTable, sun_view: View, camera: View | None, cascade: Cascade, finer: Cascade | None
    ) -> Items:
        planes = sun_view.planes[[0, 1, 3, 4]]
        if camera:
            # What is outside one of the camera's planes, with the light leading further out, shades nothing in view.
            trailing = camera.planes[camera.planes[:, :3] @ -sun_view.forward >= 0]
            filter_reach = 24 * cascade.half_width / self._layout.texels
            planes = np.concatenate([planes, trailing + np.array([0, 0, 0, filter_reach])])
        items = cull(plan, planes, sun_view.eye).items
        casting = plan.batches.casts.take(items.batches)
        if camera and finer:
            covered = _within(plan.boxes.take(items.boxes, axis=1), sun_view, finer)
            casting &= ~(covered & plan.batches.stays_in_box.take(items.batches))
        return items.where(casting)

    def forget(self) -> None:
        for slot in self._slots:
            slot.casters.forget()
            slot.chosen_for = slot.drawn_for = None

    def release(self) -> None:
        self.target.release()
        for slot in self._slots:
            slot.casters.release()
            slot.uniforms.release()


def _within(boxes: Floats, sun_view: View, cascade: Cascade) -> Bools:
    reach = _UNBLENDED_SHARE * cascade.half_width
    (right, up), (x, y) = sun_view.view[:3, :2].T, (cascade.x, cascade.y)
    sides = np.array([(*right, reach - x), (*-right, reach + x), (*up, reach - y), (*-up, reach + y)])
    return inside(boxes, plane_weights(sides), wholly=True)


def _content(render_scene: RenderScene, casters: RenderList) -> Hashable:
    """What a list draws, in terms that outlast its scene."""
    drawn = []
    for draw in casters.draws:
        material, mesh, _ = render_scene.drawables[draw.batch]
        parts = draw.ranges or casters.stream.commands[draw.commands.start : draw.commands.stop].tobytes()
        drawn.append((material.shadow_key, mesh, draw.mirrored, draw.instance, parts))
    return *drawn, casters.placements().tobytes()


def _frame_inputs(
    render_scene: RenderScene, casters: RenderList, view: View, frame_values: Mapping[str, Any]
) -> Hashable:
    """Whatever the casters' own shaders read that can change while nothing moves."""
    if not render_scene.shadows_play:
        return None
    materials = dict.fromkeys(render_scene.drawables[draw.batch].material for draw in casters.draws)
    reads = {name for material in materials for name in material.shadow_reads}
    return (
        frame_values["time"] if "u_time" in reads else None,
        view.eye.tobytes() if "u_camera_position" in reads else None,
        frame_values["sun_color"].tobytes() if "u_sun_color" in reads else None,
        tuple(
            value
            for material in materials
            if "clock" in material.shadow_reads
            for value in material.clock.uniforms.values()
        ),
    )
