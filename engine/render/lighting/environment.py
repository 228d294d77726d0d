"""The scene's sun, sky and fog as the values that the shaders read."""

from typing import Any

import numpy as np

from engine.core.arrays import Floats, linear_to_srgb, normalized, srgb_to_linear
from engine.scene.environment import Sun
from engine.scene.scene import Scene

TIME_WRAP_SECONDS = 3600

# The sky at three heights of the sun (the sine of its elevation): zenith, horizon, ground and the glow round the sun.
_HEIGHTS = (-0.2, 0.06, 0.42)
_PALETTES = srgb_to_linear(
    [
        [(0.05, 0.08, 0.19), (0.14, 0.18, 0.30), (0.10, 0.11, 0.15), (0.00, 0.00, 0.00)],
        [(0.27, 0.38, 0.64), (0.93, 0.69, 0.56), (0.36, 0.32, 0.32), (0.80, 0.50, 0.20)],
        [(0.30, 0.52, 0.86), (0.76, 0.85, 0.93), (0.40, 0.45, 0.52), (0.46, 0.41, 0.30)],
    ]
)
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
_BOUNCE = np.array([0.075, 0.06, 0.035])  # the share of sunlight that the ground sends back up


class Environment:
    """Works the values out again only when the scene's surroundings have changed."""

    def __init__(self) -> None:
        self._made_for: object = None
        self._values: dict[str, Any] = {}

    def values(self, scene: Scene, time: float) -> dict[str, Any]:
        parts = (tuple(vars(part).values()) if part else None for part in (scene.sun, scene.sky, scene.fog))
        if (wanted := (scene.background, scene.ambient, *parts)) != self._made_for:
            self._made_for, self._values = wanted, _values_of(scene)
        return self._values | {"time": time % TIME_WRAP_SECONDS}


def _values_of(scene: Scene) -> dict[str, Any]:
    sun = scene.sun or Sun(intensity=0)
    direction = normalized(np.array(sun.direction))
    sun_color = srgb_to_linear(sun.color) * sun.intensity
    zenith, horizon, ground, glow = _sky_colors(scene, float(direction[1]))
    values: dict[str, Any] = {
        "sun_direction": direction,
        "sun_color": sun_color,
        "sky_zenith": zenith,
        "sky_horizon": horizon,
        "sky_ground": ground,
        "sky_glow": glow * min(sun.intensity, 1),
        "clouds": scene.sky.clouds,
        "exposure": 1.0,
    }

    if scene.ambient is None:
        # Light from a whole blue sky would tint every interior, which walls and clouds keep from happening.
        overhead = (zenith + horizon) / 2
        above = (0.42 * overhead + 0.58 * (overhead @ _LUMINANCE)) * 0.8 * scene.sky.intensity
        below = (0.5 * ground + 0.5 * (ground @ _LUMINANCE) + _BOUNCE * sun_color) * scene.sky.intensity
        base = (above + below) / 2
        # One side is brighter, so that walls out of the sun can still be told apart.
        side = normalized(direction * (1, 0, 1) + (0.0, 0, 0.2))
        values |= {"ambient_up": (above - below) / 2, "ambient_lean": 0.28 * side[::2]}
    else:
        base = srgb_to_linear(scene.ambient)
        values |= {"ambient_up": 0, "ambient_lean": 0}
        if scene.background is not None:  # with no sky at all, a mirror shows the even light
            values |= {"sky_zenith": base, "sky_horizon": base, "sky_ground": base, "sky_glow": 0}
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
