"""Ambient occlusion at a scale under the probes' spacing. Lit surfaces apply it to their indirect light alone."""

from engine.gpu.program import PASS_UNITS
from engine.gpu.targets import Target
from engine.render.frame_context import Frame
from engine.render.materials.mesh_pass import PREPASS
from engine.render.passes.side_pass import SidePass
from engine.render.passes.targets import RenderTargets
from engine.render.post.chains import AMBIENT_OCCLUSION
from engine.render.post.effect import EffectRunner
from engine.render.view import View
from engine.render.visibility.cull import Items


def shade_contacts(
    frame: Frame, view: View, solid: Items, radius: float, side: SidePass, targets: RenderTargets, effects: EffectRunner
) -> None:
    depth = prepass_target(targets)
    depth.framebuffer.use()
    depth.framebuffer.clear(depth=1.0)
    side.draw(frame, view, solid, PREPASS, depth.framebuffer)
    inputs = {"depths": depth.depth, "radius": radius}
    effects.run(AMBIENT_OCCLUSION, inputs, targets.pool, targets.size, side.uniforms)


def leave_unshaded(targets: RenderTargets) -> None:
    framebuffer = _result(targets).framebuffer
    framebuffer.use()
    framebuffer.clear(1.0)


def bind_contact_shade(targets: RenderTargets) -> None:
    texture = _result(targets).color
    assert texture
    texture.use(PASS_UNITS["sw_ambient_occlusion"])


def prepass_target(targets: RenderTargets) -> Target:
    return targets.pool.get("prepass", targets.size, None, depth=True)


def _result(targets: RenderTargets) -> Target:
    return targets.pool.get(AMBIENT_OCCLUSION[-1], targets.size, AMBIENT_OCCLUSION[-1].color)
