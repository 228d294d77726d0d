"""Bloom. The picture holds only what the screen can show, so glowing surfaces are drawn again, small and darker."""

from dataclasses import replace

from engine.render.frame_context import Frame
from engine.render.materials.mesh_pass import COLOR
from engine.render.passes.peeling import ALL_LAYERS
from engine.render.passes.side_pass import SidePass
from engine.render.passes.targets import RenderTargets
from engine.render.post.chains import ADD_GLOW, BLOOM, COARSE_DEPTH
from engine.render.post.effect import EffectRunner
from engine.render.view import View
from engine.render.visibility.cull import Items
from engine.shading.features import Option

DEFAULT_BLOOM = 0.3
_HEADROOM = 16.0


def bloom_strength(frame: Frame) -> float:
    if Option.EXPOSURE not in frame.options or frame.settings.debug:
        return 0.0
    bloom = frame.scene.lighting.bloom
    return DEFAULT_BLOOM * (Option.FULL_LIGHT in frame.options) if bloom is None else bloom


def glowing(frame: Frame, items: Items) -> Items:
    """What shows another picture is left out, since that picture would not come out darker."""
    batches = frame.table.batches
    return items.where((batches.glows & ~batches.sees_behind & ~batches.planar_mirror).take(items.batches))


def add_bloom(
    frame: Frame, view: View, items: Items, side: SidePass, targets: RenderTargets, effects: EffectRunner
) -> None:
    glow = targets.like_scene("glow", COARSE_DEPTH.output_size(targets.size))
    effects.draw(COARSE_DEPTH, {"depths": targets.scene.depth}, glow.framebuffer, side.uniforms)
    darker = {"exposure": frame.values["exposure"] / _HEADROOM, "fog_color": 0, "fog_follows_sky": 0}
    small = replace(view, size=glow.size)
    side.draw(frame.with_values(darker), small, items, COLOR, glow.framebuffer, sw_layer_is_open=ALL_LAYERS)
    inputs = {"colors": glow.color, "headroom": _HEADROOM, "strength": bloom_strength(frame)}
    blurred = effects.run(BLOOM, inputs, targets.pool, targets.size, side.uniforms)
    effects.draw(ADD_GLOW, {"previous": blurred.color}, targets.scene.framebuffer, side.uniforms)
