"""The scene's sun, sky and fog as the values that the shaders read."""

import math
from typing import Any

import numpy as np

from engine.core.arrays import LUMINANCE, Floats, Vec3, linear_to_srgb, normalized, srgb_to_linear
from engine.gpu.blocks import block_layout
from engine.render.lighting.cascades import NO_SHADOWS
from engine.render.lighting.sky_light import TABLE_ROWS, ambient_of, gradient_table, image_table, spread_sun
from engine.render.settings import LIGHT_VIEWS, Settings
from engine.scene.environment import Sun
from engine.scene.scene import Scene

TIME_WRAP_SECONDS = 3600
DEFAULT_FILL = 0.03
_SUNSET_HEIGHT = 0.02  # the sine of the angle under the horizon at which the sun has gone
_BRIGHTEST_SUN = 16.0
_WIDEST_SHADOW = 120.0  # degrees of the sun
NO_MIRRORS = np.array([(0, 0, 0, 2.0)] * 2)

# The sky at three heights of the sun (the sine of its elevation): zenith, horizon, ground and the glow round the sun.
_HEIGHTS = (-0.2, 0.06, 0.42)
_PALETTES = srgb_to_linear(
    [
        [(0.05, 0.08, 0.19), (0.14, 0.18, 0.30), (0.10, 0.11, 0.15), (0.00, 0.00, 0.00)],
        [(0.27, 0.38, 0.64), (0.93, 0.69, 0.56), (0.36, 0.32, 0.32), (0.80, 0.50, 0.20)],
        [(0.30, 0.52, 0.86), (0.76, 0.85, 0.93), (0.40, 0.45, 0.52), (0.46, 0.41, 0.30)],
    ]
)
_BOUNCE = np.array([0.075, 0.06, 0.035])  # the share of sunlight that the ground sends back up


class Environment:
    """Works the frame block's values out again only when the scene's sun, sky, fog or lighting have changed.

    `sky_light` is the radiance that the sky sends to the level, as an equirectangular table. It is the same object for
    as long as it holds.
    """

    def __init__(self) -> None:
        self._made_for: object = None
        self.sky_light: Floats = np.zeros((TABLE_ROWS, 2 * TABLE_ROWS, 3), np.float32)

    def follow(self, scene: Scene, settings: Settings, auto_exposure: bool) -> None:
        parts = (scene.sun, scene.sky, scene.fog, scene.lighting)
        wanted = settings, scene.background, scene.ambient, *[part and tuple(vars(part).values()) for part in parts]
        if wanted == self._made_for:
            return
        values: dict[str, Any] = {**self._values_of(scene), **NO_SHADOWS, "mirror_planes": NO_MIRRORS, "open_layer": 1}
        if not settings.unlit:  # makes up for the tone curve
            values["cloud_color"] *= np.interp(values["cloud_color"].max(), (0.7, 1), (1, 1.4))
        self.sun_direction: Vec3 = tuple(values["sun_direction"].tolist())
        angle = min(sun.angle, _WIDEST_SHADOW) if (sun := scene.effective_sun) else 0.0
        self.sun_spread = math.tan(math.radians(angle / 2))
        self.sun_color: Vec3 = tuple(values["sun_color"].tolist())
        values["exposure"] = exposure = _exposure(scene, settings, auto_exposure, max(self.sun_color))
        # A background shows exactly, unless it is also the fog's colour: it is then light, so that the two match.
        color, is_fog = (
            srgb_to_linear(scene.background or (0, 0, 0)),
            scene.fog and scene.fog.color in (None, scene.background),
        )
        self.clear_color = (*(color * exposure).tolist(), 0.0) if is_fog else (*color.tolist(), 1.0)
        if settings.debug == "overdraw":
            self.clear_color = 0, 0, 0, 1
        block = np.zeros(1, block_layout("frame.glsl"))
        for name, value in values.items():
            block[name] = value
        self.block, self._made_for = block.view(np.float32), wanted

    def _values_of(self, scene: Scene) -> dict[str, Any]:
        values, sky, is_full = _direct_values(scene), scene.sky, scene.lighting.mode == "full"
        if sky.image or is_full:
            table = _table_of(scene, values)
            if sky.image and scene.background is None and not (scene.fog and scene.fog.color):
                values["fog_color"] = table[TABLE_ROWS // 2 - 1].mean(axis=0)
            table = table * np.float32(sky.intensity if scene.ambient is None else 0)
            if scene.sun and scene.ambient is None and (images_sun := sky.sun):
                table += spread_sun(images_sun)  # the level's own sun casts the one sharp shadow
            if not np.array_equal(table, self.sky_light):
                self.sky_light = table
            if is_full or scene.ambient is None:
                values |= ambient_of(table)
        turn = math.radians(sky.rotation)
        return values | {"sky_turn": (math.cos(turn), math.sin(turn), sky.intensity), "fill": _fill(scene)}


def _table_of(scene: Scene, values: dict[str, Any]) -> Floats:
    sky = scene.sky
    if sky.image:
        return image_table(sky, sky.image.split.rest)
    table = gradient_table(values)
    if sky.zenith and sky.horizon and sky.ground:
        return table
    # The default sky is painted bluer than the light of a real one, which clouds and haze whiten.
    return np.asarray(0.9 * (0.5 * table + 0.5 * (table @ LUMINANCE)[..., None]), np.float32)


def _exposure(scene: Scene, settings: Settings, is_automatic: bool, sun: float) -> float:
    """What light is multiplied by as it is drawn. Under automatic exposure, that only keeps it within a half float."""
    if is_automatic:
        return min(1.0, _BRIGHTEST_SUN / max(sun, 1))
    stops, is_exposed = scene.lighting.effective_exposure, not settings.unlit and settings.debug in (None, *LIGHT_VIEWS)
    return 2.0**stops if is_exposed and stops != "auto" else 1.0


def _fill(scene: Scene) -> tuple[float, ...]:
    """In full light, `ambient` is part of it. The default fill leans to one side, so that shapes stay readable."""
    fill = scene.lighting.fill
    if scene.lighting.mode != "full":
        return (fill or 0.0,) * 3 + (0.0,)
    if scene.ambient is not None:
        return (*(srgb_to_linear(scene.ambient) + (fill or 0.0)), 0.0)
    return (DEFAULT_FILL,) * 3 + (0.6,) if fill is None else (fill,) * 3 + (0.0,)


def _direct_values(scene: Scene) -> dict[str, Any]:
    sun, is_full = scene.effective_sun or Sun(intensity=0), scene.lighting.mode == "full"
    direction = normalized(np.array(sun.direction))
    sun_color = srgb_to_linear(sun.color) * sun.intensity
    zenith, horizon, ground, glow = _sky_colors(scene, float(direction[1]))
    if is_full:
        sun_color *= np.clip(1 + direction[1] / _SUNSET_HEIGHT, 0, 1)
        glow = glow * (not (scene.sky.zenith and scene.sky.horizon and scene.sky.ground))
    values: dict[str, Any] = {
        "sun_direction": direction,
        "sun_color": sun_color,
        "sun_sine": math.sin(math.radians(sun.angle / 2)),
        "is_main_view": 1,
        "sky_zenith": zenith,
        "sky_horizon": horizon,
        "sky_ground": ground,
        "sky_glow": glow * min(sun.intensity, 1),
        "clouds": scene.sky.clouds,
    }

    if scene.ambient is None:
        # Light from a whole blue sky would tint every interior, which walls and clouds keep from happening.
        overhead = (zenith + horizon) / 2
        above = (0.42 * overhead + 0.58 * (overhead @ LUMINANCE)) * 0.8 * scene.sky.intensity
        below = (0.5 * ground + 0.5 * (ground @ LUMINANCE) + _BOUNCE * sun_color) * scene.sky.intensity
        base = (above + below) / 2
        # One side is brighter, so that walls out of the sun can still be told apart.
        side = normalized(direction * (1, 0, 1) + (0.0, 0, 0.2))
        values |= {"ambient_up": (above - below) / 2, "ambient_lean": 0.28 * side[::2]}
    else:
        base = srgb_to_linear(scene.ambient)
        values |= {"ambient_up": 0, "ambient_lean": 0}
        if scene.background is not None:  # with no sky at all, a mirror shows the even light
            even = base * (not is_full)  # in full light the fill brings it
            values |= {"sky_zenith": even, "sky_horizon": even, "sky_ground": even, "sky_glow": 0}
    cloud = 1.2 * base + 0.62 * sun_color * np.interp(direction[1], (-0.12, 0.02), (0, 1))  # dark once the sun has set
    values |= {"ambient_base": base, "cloud_color": cloud / max(cloud.max(), 1)}
    values |= {"legacy_sun_color": (*linear_to_srgb(sun_color), 1), "legacy_ambient": (*(scene.ambient or base), 1)}
    return values | _fog_values(scene, horizon)


def _sky_colors(scene: Scene, height: float) -> list[Floats]:
    if scene.background is not None or scene.sun is None:
        height = _HEIGHTS[-1]
    position = float(np.interp(height, _HEIGHTS, range(len(_HEIGHTS))))
    lower = min(int(position), len(_HEIGHTS) - 2)
    colors = list(_PALETTES[lower] + (position - lower) * (_PALETTES[lower + 1] - _PALETTES[lower]))
    sky = scene.sky
    for index, given in enumerate((sky.zenith, sky.horizon or (scene.fog.color if scene.fog else None), sky.ground)):
        if given is not None:
            colors[index] = srgb_to_linear(given)
    return colors


def _fog_values(scene: Scene, horizon: Floats) -> dict[str, Any]:
    fog = scene.fog
    start, end = (fog.start, max(fog.end, fog.start + 1e-6)) if fog else (1e29, 2e29)
    given = (fog and fog.color) or scene.background
    color = horizon if given is None else srgb_to_linear(given)
    return {
        "fog_color": color,
        "fog_follows_sky": given is None,
        "fog_range": (start, 1 / (end - start)),
        "legacy_fog_color": (*linear_to_srgb(color), 1),
        "legacy_fog": (3 / end if fog else 0, start, end, 1 / (end - start)),
    }
