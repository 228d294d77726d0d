"""Real draws of one pixel, since drivers finish compiling a shader only when it is first drawn with."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from engine.gpu.stream import DrawStream
from engine.gpu.targets import Target
from engine.render.frame import FrameRenderer
from engine.render.frame_context import Frame
from engine.render.geometry.coplanar.layers import NO_LAYER
from engine.render.lighting.lamps import Lamps
from engine.render.materials.flags import MaterialFlags
from engine.render.materials.mesh_pass import LAMP_SHADOW, MIRROR_TEST, OCCLUDER_DEPTH, PEEL, PREPASS, SHADOW, MeshPass
from engine.render.passes import bloom
from engine.render.passes.behind import bind_behind
from engine.render.passes.contact_shade import prepass_target
from engine.render.passes.occlusion import FEWEST_ITEMS
from engine.render.render_list import Draw
from engine.render.render_scene import Drawable, Progress
from engine.render.resources import Resources
from engine.render.submit import signature_of
from engine.render.view import View
from engine.render.view_state import ViewState
from engine.render.visibility.cull import NO_ITEMS

_ONE_PIXEL = (0, 0, 1, 1)
_VIEW = View(np.eye(4), np.eye(4), np.array([0.0, 0, 1]), (1, 1))


def warm_up(
    frame: Frame, frames: FrameRenderer, state: ViewState, resources: Resources, progress: Progress | None
) -> None:
    """Each pipeline is drawn with its own textures and state, into a target of the format that it will meet."""
    render_scene, submitter, batches = frame.render_scene, frame.submitter, frame.table.batches
    mesh, stream = resources.meshes.get(resources.warm_up_mesh), resources.warm_up_stream
    may_cull = frame.table.most_items >= FEWEST_ITEMS
    layers = [(render_scene.materials[material], layer) for material, layer in batches.layered]
    cold = {
        signature: (material, mesh_pass, layer)
        for material, layer in [*((material, NO_LAYER) for material in render_scene.materials.values()), *layers]
        for mesh_pass, pipeline in material.pipelines.items()
        if not submitter.is_warm(signature := signature_of(pipeline, mesh_pass, layer))
        and (may_cull or mesh_pass is not OCCLUDER_DEPTH)
    }
    state.uniforms.write(_VIEW, frame.values)
    frames.list_lamps(frame, _VIEW, NO_ITEMS, Lamps.of((), frame.origin), state)
    if batches.sees_behind.any():
        frames.views.copy_behind(frame, state, blurs=bool(batches.blurs_behind.any()))
    for done, (material, mesh_pass, layer) in enumerate(cold.values(), 1):
        # Each time, because `progress` may have drawn with this context.
        frames.bind(frame, state)
        if material.flags.sees_behind:
            bind_behind(state.targets)
        if material.flags.planar_mirror:
            frames.gather_mirrors(frame, state, state.mirrors[:1])
        if PEEL in material.pipelines:
            state.peeler.bind(1, 1)
        with (target := _target_of(mesh_pass, state)).limited_to(_ONE_PIXEL):
            submitter.begin(target.framebuffer, state.uniforms)
            draws = [Draw(batch=0, mirrored=False, commands=range(len(stream.commands)), layer=layer)]
            draw = partial(submitter.draw, [Drawable(material, mesh, 0)], draws, stream, mesh_pass)
            if mesh_pass.is_queried:
                submitter.sample_counts(submitter.start_queries([draw]))
            else:
                draw()
        if progress:
            progress(done, len(cold))

    instances = batches.stream_instances.tolist()
    for (material, gpu_mesh, _), instance in zip(render_scene.drawables, instances, strict=True):
        for mesh_pass, pipeline in material.pipelines.items():
            for stream in _streams_of(mesh_pass, material.flags, frames, state):
                gpu_mesh.read_by(pipeline.program, stream, instance)  # made now, or a first sight would stutter
    _warm_effects(frame, frames, state, may_cull)


def _warm_effects(frame: Frame, frames: FrameRenderer, state: ViewState, may_cull: bool) -> None:
    for shadows in (state.sun_shadows, frames.light.lamp_shadows):
        if shadows:
            shadows.atlas.warm_up()
    with state.targets.scene.limited_to(_ONE_PIXEL):
        frames.views.draw_sky(frame, state)
        if bloom.bloom_strength(frame) and frame.table.batches.glows.any():
            bloom.add_bloom(frame, _VIEW, NO_ITEMS, state.glow, state.targets, frames.effects)
    frames.shade_contacts(frame, _VIEW, NO_ITEMS, state)
    frames.bind(frame, state)
    frames.exposed(frame, _VIEW, state)
    if state.mirrors:
        frames.gather_mirrors(frame, state, state.mirrors[:1])
    if may_cull:
        frames.views.farthest_depths(state)


def _target_of(mesh_pass: MeshPass, state: ViewState) -> Target:
    if mesh_pass.target == "depth":
        return prepass_target(state.targets)
    return state.peeler.layer(0) if mesh_pass.target == "layer" else state.targets.scene


def _streams_of(
    mesh_pass: MeshPass, flags: MaterialFlags, frames: FrameRenderer, state: ViewState
) -> Iterator[DrawStream]:
    """Those that a batch is usually drawn from in a pass."""
    if mesh_pass is SHADOW and state.sun_shadows:
        yield from (casters.stream for casters in state.sun_shadows.lists[::3])
    elif mesh_pass is LAMP_SHADOW and frames.light.lamp_shadows:
        yield frames.light.lamp_shadows.casters.stream
    elif mesh_pass is MIRROR_TEST:
        yield from (mirror.surface.list.stream for mirror in state.mirrors)
    else:
        usual = state.blended if flags.blended else state.reflective if flags.planar_mirror else state.solid
        yield {OCCLUDER_DEPTH: state.occluders, PREPASS: state.prepass.list}.get(mesh_pass, usual).stream
