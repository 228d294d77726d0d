"""Level files: models, where they stand, and the light and air round them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.core.arrays import Vec3
from engine.core.diagnostics import Report
from engine.formats.level_models import (
    FileName,
    ModelEntry,
    file_element,
    file_name,
    number_range,
    read_models,
    written,
)
from engine.formats.level_models import Instance as Instance
from engine.formats.level_models import UpAxis as UpAxis
from engine.formats.text.decoding import parse_numbers, read_text
from engine.formats.text.xml_document import Element, parse_xml

VERSION = 2
MAX_AUTO_LOD = 1000  # pixels
MAX_EXPOSURE = 30  # stops, either way

Values = Mapping[str, Any]  # the attributes that were written, under the names that the scene's classes use


_CAMERA = ("eye", "target", "fov", "near", "far")


@dataclass(frozen=True)
class LightEntry:
    values: Values
    line: int


@dataclass(frozen=True)
class ObjectRule:
    """Settings for the objects that `pattern` matches, and for all below a node or collection that it matches."""

    pattern: str
    visible: bool | None = None
    collide: bool | None = None
    cast_shadows: bool | None = None
    line: int | None = None  # None for a rule from the command line


@dataclass(frozen=True)
class Budget:
    """Limits that `check` holds the level to. None is no limit."""

    line: int
    triangles: float | None = None
    texture_mb: float | None = None
    draw_calls: float | None = None
    variants: float | None = None


@dataclass(frozen=True)
class ViewpointEntry:
    name: str
    caption: str
    camera: Values
    sun: Vec3 | None = None


@dataclass(frozen=True, eq=False)
class LevelFile:
    path: Path
    models: tuple[ModelEntry, ...]
    settings: Values  # ambient, background, lod_fade and auto_lod
    version: int = VERSION
    lighting: Values = field(default_factory=dict)
    sky_image: FileName | None = None
    rules: tuple[ObjectRule, ...] = ()
    budget: Budget | None = None
    sun: Values | None = None
    sky: Values | None = None
    fog: Values | None = None
    lights: tuple[LightEntry, ...] = ()
    camera: Values | None = None
    viewpoints: tuple[ViewpointEntry, ...] = ()
    animations: tuple[FileName, ...] = ()
    navmesh: FileName | None = None


def read_level_file(path: Path, report: Report) -> LevelFile:
    return parse_level_file(read_text(path), path, report)


def parse_level_file(text: str, path: Path, report: Report) -> LevelFile:
    root = parse_xml(text, path, "level")
    if (version := root.number("version", low=1) or 1) > VERSION:
        raise root.error(f"this file has version {version:g} and this program reads {VERSION}; upgrade Shadewright")
    single = ("sun", "sky", "fog", "camera", "navmesh", "lighting", "budget")
    repeated = ("model", "light", "viewpoint", "animations", "object")
    root.expect(("version", "ambient", "background", "lod_fade", "auto_lod"), (*single, *repeated), report)
    sun, sky, fog, camera, navmesh, lighting, budget = (_only(root, tag) for tag in single)
    models = read_models(root, report)
    return LevelFile(
        path,
        models,
        written(
            ambient=root.color("ambient"),
            background=root.color("background"),
            lod_fade=root.number("lod_fade", 0, 1),
            auto_lod=root.number("auto_lod", 0, MAX_AUTO_LOD),
        ),
        version=int(version),
        lighting=_lighting(lighting, report) if lighting else {},
        sky_image=file_name(sky, "image") if sky and sky.text("image") else None,
        rules=tuple(_object_rule(element, report) for element in root.all("object")),
        budget=_budget(budget, report) if budget else None,
        sun=_sun(sun, report) if sun else None,
        sky=_sky(sky, report) if sky else None,
        fog=_fog(fog, report) if fog else None,
        lights=tuple(LightEntry(_light(element, report), element.line) for element in root.all("light")),
        camera=_camera(camera, _CAMERA, report) if camera else None,
        viewpoints=_viewpoints(root, report),
        animations=tuple(file_element(element, report) for element in root.all("animations")),
        navmesh=file_element(navmesh, report) if navmesh else None,
    )


def _only(root: Element, tag: str) -> Element | None:
    found = list(root.all(tag))
    if len(found) > 1:
        raise found[1].error(f"a level has one <{tag}>, and line {found[0].line} has it already")
    return found[0] if found else None


def _sun(element: Element, report: Report) -> Values:
    element.expect(("direction", "color", "intensity"), (), report)
    if (direction := element.vec3("direction")) and not any(direction):
        raise element.unfit("direction", "must not be zero; it points towards the sun")
    return written(direction=direction, color=element.color("color"), intensity=element.number("intensity", 0))


def _sky(element: Element, report: Report) -> Values:
    colors = ("zenith", "horizon", "ground")
    element.expect((*colors, "clouds", "intensity", "image", "rotation"), (), report)
    return written(
        **{name: element.color(name) for name in colors},
        clouds=element.number("clouds", 0, 1),
        intensity=element.number("intensity", 0),
        rotation=element.number("rotation"),
    )


def _lighting(element: Element, report: Report) -> Values:
    element.expect(("mode", "exposure", "fill", "bloom"), (), report)
    text = element.text("exposure")
    is_auto = text is not None and text.lower() == "auto"
    if text is not None and not is_auto and not parse_numbers(text, 1):
        raise element.unfit("exposure", "must be auto, or a number of stops")
    return written(
        mode=element.choice("mode", ("direct", "full")),
        exposure="auto" if is_auto else element.number("exposure", -MAX_EXPOSURE, MAX_EXPOSURE),
        fill=element.number("fill", 0),
        bloom=element.number("bloom", 0),
    )


def _object_rule(element: Element, report: Report) -> ObjectRule:
    switches = ("visible", "collide", "cast_shadows")
    element.require("name")
    element.expect(("name", *switches), (), report)
    visible, collide, cast_shadows = map(element.boolean, switches)
    return ObjectRule(element.attributes["name"], visible, collide, cast_shadows, element.line)


def _budget(element: Element, report: Report) -> Budget:
    limits = ("triangles", "texture_mb", "draw_calls", "variants")
    element.expect(limits, (), report)
    return Budget(element.line, *(element.number(name, 0) if element.text(name) else None for name in limits))


def _fog(element: Element, report: Report) -> Values:
    element.require("end")
    element.expect(("start", "end", "color"), (), report)
    fog = written(start=element.number("start", 0) or 0.0, end=element.number("end", 0), color=element.color("color"))
    if fog["end"] <= fog["start"]:
        raise element.unfit("end", f"must be beyond the start, which is {fog['start']:g}")
    return fog


def _light(element: Element, report: Report) -> Values:
    element.require("position")
    element.expect(("name", "position", "color", "intensity", "range", "direction", "cone", "shadows"), (), report)
    direction, cone = element.vec3("direction"), number_range(element, "cone", 0, 180)
    if direction and not any(direction):
        raise element.unfit("direction", "must not be zero; it points where the lamp shines")
    if cone and not cone[1]:
        raise element.unfit("cone", "must end above 0; it is the inner and the outer angle from the axis")
    return written(
        name=element.text("name"),
        position=element.vec3("position"),
        color=element.color("color"),
        intensity=element.number("intensity", 0),
        range=element.number("range", 0),
        direction=direction,
        cone=cone,
        shadows=element.boolean("shadows"),
    )


def _camera(element: Element, known: tuple[str, ...], report: Report) -> Values:
    element.require("eye", "target")
    element.expect(known, (), report)
    eye, target = element.vec3("eye"), element.vec3("target")
    near, far = element.number("near", 1e-9), element.number("far", 1e-9)
    if eye == target:
        raise element.unfit("target", "is where the eye is; give a point to look at")
    if near and far and far <= near:
        raise element.unfit("far", f"must be beyond near, which is {near:g}")
    return written(eye=eye, target=target, fov=element.number("fov", 0.01, 179), near=near, far=far)


def _viewpoints(root: Element, report: Report) -> tuple[ViewpointEntry, ...]:
    found: dict[str, ViewpointEntry] = {}
    for element in root.all("viewpoint"):
        element.require("name")
        if (name := element.attributes["name"]) in found:
            raise element.unfit("name", "is taken by an earlier viewpoint")
        camera = _camera(element, ("name", "caption", "sun", *_CAMERA), report)
        if (sun := element.vec3("sun")) and not any(sun):
            raise element.unfit("sun", "must not be zero; it points towards the sun")
        found[name] = ViewpointEntry(name, " ".join((element.text("caption") or "").split()), camera, sun)
    return tuple(found.values())
