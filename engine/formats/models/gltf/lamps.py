"""glTF lights and cameras."""

import math
import re

from engine.core.diagnostics import Report
from engine.formats.models.colors import srgb_of, unit
from engine.formats.models.gltf.document import Entry
from engine.formats.models.model import Lamp, ModelCamera

LIGHTS_EXTENSION = "KHR_lights_punctual"
_LUMENS_PER_WATT = 683
_BLENDER = re.compile(r"Blender I/O(?: v(\d{1,4})\.(\d{1,4}))?")
_FIRST_PHOTOMETRIC_BLENDER = (3, 4)
# No sun in Blender is set this high, and with the 683 in it none would be this low. The same for a lamp.
_BRIGHTEST_UNITLESS = {"directional": 30.0, "point": 200.0, "spot": 200.0}


class Lamps:
    """The file's lights, in our units."""

    def __init__(self, document: Entry, report: Report) -> None:
        holder = document.extension(LIGHTS_EXTENSION)
        self._entries, self._report = holder.children("lights") if holder else [], report
        self._sun_unit, self._lamp_unit = _units(document.child("asset"), self._entries)

    def of(self, node: Entry) -> Lamp | None:
        if not (use := node.extension(LIGHTS_EXTENSION)):
            return None
        entry = self._entries[use.index("light", self._entries)]
        color = srgb_of([unit(value) for value in entry.numbers("color", (1, 1, 1))])
        kind, value = entry.text("type"), max(entry.number("intensity", 1), 0.0)
        if kind == "directional":
            return Lamp("sun", color, value / self._sun_unit)
        if kind == "point":
            return Lamp("point", color, value / self._lamp_unit, entry.positive("range"))
        if kind == "spot":
            outer = min(max(math.degrees(entry.child("spot").number("outerConeAngle", math.pi / 4)), 0.01), 90.0)
            inner = min(max(math.degrees(entry.child("spot").number("innerConeAngle", 0)), 0.0), outer)
            return Lamp("spot", color, value / self._lamp_unit, entry.positive("range"), (inner, outer))
        self._report.warn(entry.path, None, f"{entry.place} has the unknown type '{kind[:20]}'; it is left out")
        return None


def _units(asset: Entry, lights: list[Entry]) -> tuple[float, float]:
    """What the file writes for a sun, and for a lamp, of intensity 1."""
    if not (blender := _BLENDER.search(asset.text("generator"))):
        return math.pi, math.pi
    if blender[1] and (int(blender[1]), int(blender[2])) < _FIRST_PHOTOMETRIC_BLENDER:  # these write a lamp's watts
        return math.pi, 4 * math.pi * math.pi
    scale = _LUMENS_PER_WATT * math.pi if _is_photometric(lights) else math.pi
    return scale, scale


def _is_photometric(lights: list[Entry]) -> bool:
    """Whether Blender exported in its default mode, and not Unitless. The file does not say, so the values must.

    People type round numbers of watts, so the right reading gives those back. Failing that, their size decides.
    """
    votes, sizes = 0, []
    for light in lights:
        kind, value = light.text("type"), light.number("intensity", 1)
        watts = value if kind == "directional" else value * 4 * math.pi
        votes += _is_round(watts / _LUMENS_PER_WATT) - _is_round(watts)
        sizes.append((kind == "directional" and value > 0, value / _BRIGHTEST_UNITLESS.get(kind, math.inf)))
    return votes > 0 if votes else max(sizes, default=(False, 0))[1] > 1


def _is_round(value: float) -> bool:
    return value > 0 and math.isclose(value, float(f"{value:.2g}"), rel_tol=1e-6)


def read_camera(entry: Entry) -> ModelCamera:
    if entry.text("type") == "orthographic":
        lens = entry.child("orthographic")
        return ModelCamera(None, lens.positive("znear"), lens.positive("zfar"), 2 * abs(lens.number("ymag", 1)))
    lens = entry.child("perspective")
    fov = min(max(math.degrees(lens.positive("yfov") or 1.0), 0.1), 170.0)
    return ModelCamera(fov, lens.positive("znear"), lens.positive("zfar"))
