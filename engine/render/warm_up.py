"""Real draws of one pixel, since drivers finish compiling a shader only when it is first drawn with."""

import contextlib
from collections.abc import Iterator
from functools import partial

import moderngl
import numpy as np

from engine.render.frame import Frame, ViewRenderer
from engine.render.materials.mesh_pass import OCCLUDER_DEPTH, PEEL
from engine.render.passes.occlusion import FEWEST_ITEMS
from engine.render.render_list import Draw
from engine.render.render_scene import Drawable, Progress
from engine.render.resources import Resources
from engine.render.view import View
from engine.render.view_state import ViewState

_ONE_PIXEL = (0, 0, 1, 1)
_ONE_INSTANCE = Draw(batch=0, mirrored=False, commands=range(1))
_VIEW = View(np.eye(4), np.eye(4), np.array([0.0, 0, 1]), (1, 1))


def warm_up(
    frame: Frame, views: ViewRenderer, state: ViewState, resources: Resources, progress: Progress | None
) -> None:
    """Each pipeline is drawn with its own textures and state, into a target of the format that it will meet."""
    scene, render_scene, submitter = frame.scene, frame.render_scene, views.submitter
    mesh, stream = resources.meshes.get(resources.warm_up_mesh), resources.warm_up_stream
    may_cull = render_scene.batch_table.most_items >= FEWEST_ITEMS
    cold = {
        pipeline.signature: (material, mesh_pass)
        for material in render_scene.materials.values()
        for mesh_pass, pipeline in material.pipelines.items()
        if not submitter.is_warm(pipeline.signature) and (may_cull or mesh_pass is not OCCLUDER_DEPTH)
    }
    for done, (material, mesh_pass) in enumerate(cold.values(), 1):
        # Each time, because `progress` may have drawn with this context.
        state.uniforms.write(_VIEW, views.environment.values(scene, 0.0))
        state.light_tiles.update((), _VIEW)
        if state.sun_shadows and mesh_pass.target != "shadow":
            state.sun_shadows.bind()
        if PEEL in material.pipelines:
            state.targets.peeler.bind(1, 1)
        with _one_pixel(state.target_of(mesh_pass).framebuffer) as framebuffer:
            submitter.begin(framebuffer, state.uniforms)
            draw = partial(submitter.draw, [Drawable(material, mesh, 0)], [_ONE_INSTANCE], stream, mesh_pass)
            if mesh_pass is PEEL:
                submitter.occlusion_query([draw])  # a running query is compiled into the shader too
            else:
                draw()
        if progress:
            progress(done, len(cold))

    instances = render_scene.batch_table.batches.stream_instances
    for (material, gpu_mesh, _), instance in zip(render_scene.drawables, instances, strict=True):
        for mesh_pass, pipeline in material.pipelines.items():
            for stream in state.streams_of(mesh_pass, material.flags.blended):
                gpu_mesh.read_by(pipeline.program, stream, instance)  # made now, or a first sight would stutter

    if state.sun_shadows:  # clearing a part of a target is a draw too, in some drivers
        state.sun_shadows.target.framebuffer.clear(depth=1.0, viewport=_ONE_PIXEL)
    if scene.background is None:
        with _one_pixel(state.targets.scene.framebuffer) as framebuffer:
            views.sky.draw(scene.sky, framebuffer, state.uniforms)
    if may_cull:
        views.farthest_depths(state)


@contextlib.contextmanager
def _one_pixel(framebuffer: moderngl.Framebuffer) -> Iterator[moderngl.Framebuffer]:
    viewport, framebuffer.viewport = framebuffer.viewport, _ONE_PIXEL
    try:
        yield framebuffer
    finally:
        framebuffer.viewport = viewport
