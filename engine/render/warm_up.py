"""Real draws of one pixel, since drivers finish compiling a shader only when it is first drawn with."""

from functools import partial

import numpy as np

from engine.gpu.targets import Target
from engine.render.materials.flags import Pass
from engine.render.passes.forward import ForwardPasses, RenderTargets
from engine.render.render_list import Draw
from engine.render.render_scene import Drawable, Progress, RenderScene
from engine.render.resources import Resources
from engine.render.view import View
from engine.render.visibility.occlusion import FEWEST_ITEMS
from engine.scene.scene import Scene

_ONE_PIXEL = (0, 0, 1, 1)
_ONE_INSTANCE = Draw(batch=0, mirrored=False, commands=range(1))


def warm_up(
    scene: Scene,
    resident: RenderScene,
    passes: ForwardPasses,
    canvas: RenderTargets,
    resources: Resources,
    progress: Progress | None,
) -> None:
    """Each pipeline is drawn with its own textures and state, into a target of the format that it will meet."""
    submitter, mesh = passes.submitter, resources.meshes.get(resources.warm_up_mesh)
    may_cull = resident.plan.most_items >= FEWEST_ITEMS
    cold = {
        pipeline.signature: (look, drawn_in)
        for look in resident.looks.values()
        for drawn_in, pipeline in look.pipelines.items()
        if pipeline.signature not in submitter.warmed and (drawn_in != "depth" or may_cull)
    }
    view = View(np.eye(4), np.eye(4), np.array([0.0, 0, 1]), (1, 1))
    for done, (look, drawn_in) in enumerate(cold.values(), 1):
        # Each time, because `progress` may have drawn with this context.
        passes.inputs.write(view, passes.environment.values(scene, 0.0))
        passes.lights.update((), view)
        if passes.shadow_map and drawn_in != "shadow":
            passes.shadow_map.bind()
        if "peel" in look.pipelines:
            canvas.peeler.bind(1, 1)
        framebuffer = _target_of(drawn_in, passes, canvas).framebuffer
        viewport, framebuffer.viewport = framebuffer.viewport, _ONE_PIXEL
        submitter.begin(framebuffer, passes.inputs)
        draw = partial(submitter.draw, [Drawable(look, mesh, 0)], [_ONE_INSTANCE], resources.warm_up_stream, drawn_in)
        if drawn_in == "peel":
            submitter.occlusion_query([draw])  # a running query is compiled into the shader too
        else:
            draw()
        framebuffer.viewport = viewport
        if progress:
            progress(done, len(cold))

    for (look, gpu_mesh, _), instance in zip(resident.drawables, resident.plan.batch_instances, strict=True):
        for drawn_in, pipeline in look.pipelines.items():
            for stream in passes.streams_of(drawn_in, look.traits.blended):
                gpu_mesh.read_by(pipeline.program, stream, instance)  # made now, or a first sight would stutter

    if passes.shadow_map:  # clearing a part of a target is a draw too, in some drivers
        passes.shadow_map.target.framebuffer.clear(depth=1.0, viewport=_ONE_PIXEL)
    framebuffer = canvas.target.framebuffer
    if scene.background is None:
        viewport, framebuffer.viewport = framebuffer.viewport, _ONE_PIXEL
        submitter.begin(framebuffer, passes.inputs)
        passes.screen.sky(canvas.target, scene.sky.clouds > 0)
        framebuffer.viewport = viewport
    if may_cull and not canvas.culler.is_warm:
        canvas.culler.read_depths(canvas.target, passes.screen, submitter, passes.inputs)


def _target_of(drawn_in: Pass, passes: ForwardPasses, canvas: RenderTargets) -> Target:
    if drawn_in == "shadow":
        assert passes.shadow_map
        return passes.shadow_map.target
    return canvas.peeler.layer(0) if drawn_in == "peel" else canvas.target
