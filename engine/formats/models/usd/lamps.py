"""Lights and cameras.

UsdLux gives a light's luminance, where 1 shows as white. Ours is what it sends along its axis, divided by pi.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from pxr import UsdGeom, UsdLux

from engine.core.arrays import LUMINANCE, Floats, normalized
from engine.formats.models.colors import lamp_of
from engine.formats.models.model import Lamp, ModelCamera
from engine.formats.models.usd.shading.networks import Networks
from engine.formats.models.usd.source import Prim, Source

LAMPS = ("SphereLight", "RectLight", "DiskLight", "CylinderLight", "DistantLight")
DOMES = ("DomeLight", "DomeLight_1")
_WHITE_NITS = 1000  # in Omniverse, whose lights are photometric
_BRIGHTEST_RELATIVE = 100  # no dome or sun is meant to be this many times white


class Lights:
    def __init__(self, source: Source) -> None:
        self._source, layer = source, source.stage.GetRootLayer()
        self._is_blenders = layer.documentation.startswith("Blender")
        self.is_photometric = not {"omni_layer", "renderSettings", "cameraSettings"}.isdisjoint(layer.customLayerData)

    def note(self, prim: Prim, kind: str) -> None:
        """To be called for all lights before any is read. A blinding dome shows that the stage is lit in nits."""
        self.is_photometric |= kind in DOMES and self._light(prim).max() > _BRIGHTEST_RELATIVE

    def lamp(self, prim: Prim, kind: str, world: Floats, time: Any = None) -> Lamp:
        """`world` is its transform to metres."""

        def number(name: str, default: float) -> float:
            return abs(self._number(prim, name, default, time))

        light, is_normalized = self._light(prim, time), bool(number("normalize", 0))
        unit = 1 / _WHITE_NITS if self.is_photometric else 1
        if self._is_blenders and not is_normalized:  # before version 4 it wrote a hundredth of the watts
            is_normalized, unit = True, 0.25 if kind == "DistantLight" else 100 / math.pi
        if kind == "DistantLight":
            return self._sun(prim, light * unit, min(number("angle", 0.53), 90), is_normalized=is_normalized)
        x, y, z = np.linalg.norm(world[:3, :3], axis=1).tolist()
        radius, size = number("radius", 0.5), None
        if kind == "SphereLight":
            radius *= (x + y + z) / 3
            area, share = 4 * math.pi * radius**2, 0.25  # a convex body shows a quarter of its surface, on average
        elif kind == "CylinderLight":
            area, share = 2 * math.pi * radius * (y + z) / 2 * number("length", 1) * x, 0.25
            radius = math.sqrt(area / (4 * math.pi))
        else:
            side = math.sqrt(math.pi) * radius  # of the square with a disc's area
            size = (number("width", 1), number("height", 1)) if kind == "RectLight" else (side, side)
            area, share = size[0] * x * size[1] * y, 1
            radius = math.sqrt(area / math.pi)
        scale = unit * share / math.pi * (self._source.metres**2 if is_normalized or not area else area)
        if (outer := number("shaping:cone:angle", 90)) < 90:
            cone = outer * (1 - min(number("shaping:cone:softness", 0), 1)), max(outer, 0.01)
            return replace(lamp_of("spot", light.tolist(), scale, cone), radius=radius)
        if size is None:
            return replace(
                lamp_of("point", light.tolist(), scale),
                radius=0.0 if self._source.get(prim, "treatAsPoint") else radius,
            )
        return (
            replace(lamp_of("area", light.tolist(), scale), size=size)
            if area
            else lamp_of("spot", light.tolist(), scale, (0, 90))
        )

    def _sun(self, prim: Prim, light: Floats, angle: float, *, is_normalized: bool) -> Lamp:
        if self._is_blenders:  # it writes a quarter of the strength, and half the angle
            light, angle = 4 * light, 2 * angle
        # The default of 50,000 is the luminance of the disc. Most programs mean what falls on a surface.
        if not is_normalized and light.max() > _BRIGHTEST_RELATIVE * 100:
            light = light * math.pi * math.sin(math.radians(0.53 / 2)) ** 2
        elif light.max() > _BRIGHTEST_RELATIVE:
            light = light / _WHITE_NITS
        elif self.is_photometric and not self._is_authored(prim, "intensity"):
            light = light * _WHITE_NITS * math.pi * math.sin(math.radians(0.53 / 2)) ** 2
        return replace(lamp_of("sun", light.tolist(), 1 / math.pi), angle=min(angle, 90))

    def sky(self, prim: Prim, world: Floats) -> dict[str, Any]:
        """A dome as the attributes of a level's sky."""
        light = self._light(prim) / (_WHITE_NITS if self.is_photometric else 1)
        file = prim.GetAttribute("inputs:texture:file")
        file = file if self._is_authored(prim, "texture:file", old=False) else prim.GetAttribute("texture:file")
        if not (image := file and Networks(self._source).image(file)):
            return {"image": np.full((4, 8, 3), light, np.float32)}
        # The middle of the image is along +Z, with +Y up. Where Z is up, the dome is stood on its side to match.
        _, y, z = normalized(world[:3, :3])
        middle = z if abs(y[1]) >= abs(z[1]) else -y
        rotation = math.degrees(math.atan2(-middle[2], middle[0]))
        return {"image": image, "rotation": round(rotation, 4) % 360, "intensity": float(light @ LUMINANCE)}

    def _light(self, prim: Prim, time: Any = None) -> Floats:
        """Its linear colour, times its intensity."""
        color = np.resize(self._input(prim, "color", time) or 1.0, 3).astype(float)
        if self._number(prim, "enableColorTemperature", 0, time):
            kelvins = self._number(prim, "colorTemperature", 6500, time), 6500
            color *= np.divide(*(np.array(UsdLux.BlackbodyTemperatureAsRgb(each)) for each in kelvins))
        stops = min(self._number(prim, "exposure", 0, time), 60)
        light: Floats = np.nan_to_num(color).clip(0, 1e9) * max(self._number(prim, "intensity", 1, time), 0) * 2**stops
        return light

    def _is_authored(self, prim: Prim, name: str, *, old: bool = True) -> bool:
        attributes = map(prim.GetAttribute, (f"inputs:{name}", name)[: 1 + old])
        return any(attribute and attribute.HasAuthoredValue() for attribute in attributes)

    def _name(self, prim: Prim, name: str) -> str:
        """Before 2021 the attributes had no prefix."""
        is_old = self._is_authored(prim, name) and not self._is_authored(prim, name, old=False)
        return name if is_old else f"inputs:{name}"

    def _input(self, prim: Prim, name: str, time: Any) -> Any:
        return self._source.get(prim, self._name(prim, name), time=time)

    def _number(self, prim: Prim, name: str, default: float, time: Any) -> float:
        return self._source.number(prim, self._name(prim, name), default, time)


def read_camera(source: Source, prim: Prim, time: Any = None) -> ModelCamera:
    lens = UsdGeom.Camera(prim).GetCamera(source.start if time is None else time)
    height, length = (value if 0 < value < 1e9 else 1 for value in (lens.verticalAperture, lens.focalLength))
    x, y = (source.number(prim, f"{side}ApertureOffset", 0, time) / height for side in ("horizontal", "vertical"))
    if source.get(prim, "projection") == "orthographic":
        return ModelCamera(None, height=height / 10 * source.metres, shift=(x, y))
    fov = min(max(math.degrees(2 * math.atan(height / 2 / length)), 0.1), 170.0)
    # A lens is in tenths of the stage's unit, but many programs write millimetres whatever that is.
    metres = length / 1000 if lens.horizontalAperture > 5 else length / 10 * source.metres
    focus, stop = source.number(prim, "focusDistance", 0, time) * source.metres, source.number(prim, "fStop", 0, time)
    if stop > 0 and focus > 10 * metres:  # Maya writes a focus of 5 cm for a camera that has none
        return ModelCamera(fov, shift=(x, y), focus=focus, aperture=metres / stop)
    return ModelCamera(fov, shift=(x, y))
