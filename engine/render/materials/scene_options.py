"""The shader switches that follow from a scene's light."""

from engine.render.settings import Settings
from engine.scene.scene import Scene
from engine.shading.features import Option


def scene_options(scene: Scene, settings: Settings) -> Option:
    """Each lit material takes those that apply to it. A scene pays for nothing that it does not use."""
    options, lighting = Option(0), scene.lighting
    if settings.unlit:
        return options
    if scene.fog:
        options |= Option.FOG
    if scene.sky.image:
        options |= Option.SKY_IMAGE
    if any(lamp.cone or lamp.direction for lamp in scene.lights):
        options |= Option.SPOT_LIGHTS
    expects_lights = lighting.mode == "direct" if scene.expects_lights is None else scene.expects_lights
    if not (scene.lights or expects_lights):
        options |= Option.NO_POINT_LIGHTS
    elif lighting.mode == "full":
        options |= Option.LAMP_SHADOWS
    if lighting.mode == "full":
        options |= Option.FULL_LIGHT | Option.FILL | Option.EXPOSURE
        if settings.quality == "high":
            options |= Option.CONTACT_SHADE
    if lighting.fill is not None:
        options |= Option.FILL
    if lighting.exposure is not None or lighting.bloom is not None:
        options |= Option.EXPOSURE
    return options
