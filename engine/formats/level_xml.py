"""Level files: models, where they stand, and the light and air round them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from engine.core.arrays import Vec3
from engine.core.diagnostics import Report, did_you_mean
from engine.formats.text.decoding import parse_numbers, read_text
from engine.formats.text.xml_document import MAX_NUMBER, Element, parse_xml, shortened

VERSION = 2
MAX_INSTANCES = 2_000_000
MAX_AUTO_LOD = 1000  # pixels
MAX_EXPOSURE = 30  # stops, either way

UpAxis = Literal["y", "z"]
Range = tuple[float, float]
Point2 = tuple[float, float]  # x and z
Values = Mapping[str, Any]  # the attributes that were written, under the names that the scene's classes use
T = TypeVar("T")

_PLACEMENT = ("position", "rotation", "scale", "floating")
_CAMERA = ("eye", "target", "fov", "near", "far")
_SCATTER = ("on", "count", "seed", "scale", "yaw", "height", "slope", "materials", "spacing", "offset")


@dataclass(frozen=True)
class FileName:
    name: str
    line: int | None = None


@dataclass(frozen=True)
class Instance:
    position: Vec3 = (0, 0, 0)
    rotation: Vec3 = (0, 0, 0)
    scale: Vec3 = (1, 1, 1)
    floating: bool = False
    line: int | None = None


@dataclass(frozen=True)
class Clearing:
    """The ground within `radius` of a segment, or of the rectangle with these corners."""

    start: Point2
    end: Point2
    radius: float
    is_rectangle: bool


@dataclass(frozen=True)
class Scatter:
    on: str
    count: int
    seed: int = 0
    scale: Range = (1, 1)
    yaw: Range = (0, 360)
    height: Range = (-MAX_NUMBER, MAX_NUMBER)
    slope: Range = (0, 90)
    materials: tuple[str, ...] = ()
    spacing: float = 0
    offset: float = 0
    clearings: tuple[Clearing, ...] = ()
    line: int | None = None


@dataclass(frozen=True, eq=False)
class ModelEntry:
    """`base` is the model's own placement, which its instances and scatter start from."""

    name: str
    file: FileName
    up: UpAxis | None = None
    lods: tuple[FileName, ...] = ()
    radii: FileName | tuple[float, ...] | None = None
    base: Instance = Instance()
    instances: tuple[Instance, ...] = (Instance(),)
    scatters: tuple[Scatter, ...] = ()
    # What to take from the model besides its faces. None leaves it to the level's version.
    lights: bool | None = None
    cameras: bool | None = None
    clip: str | None = None
    line: int | None = None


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
    models = tuple(_model(element, report) for element in root.all("model"))
    _check_scatter(root, models)
    return LevelFile(
        path,
        models,
        _written(
            ambient=root.color("ambient"),
            background=root.color("background"),
            lod_fade=root.number("lod_fade", 0, 1),
            auto_lod=root.number("auto_lod", 0, MAX_AUTO_LOD),
        ),
        version=int(version),
        lighting=_lighting(lighting, report) if lighting else {},
        sky_image=_file(sky, "image") if sky and sky.text("image") else None,
        rules=tuple(_object_rule(element, report) for element in root.all("object")),
        budget=_budget(budget, report) if budget else None,
        sun=_sun(sun, report) if sun else None,
        sky=_sky(sky, report) if sky else None,
        fog=_fog(fog, report) if fog else None,
        lights=tuple(LightEntry(_light(element, report), element.line) for element in root.all("light")),
        camera=_camera(camera, _CAMERA, report) if camera else None,
        viewpoints=_viewpoints(root, report),
        animations=tuple(_file_element(element, report) for element in root.all("animations")),
        navmesh=_file_element(navmesh, report) if navmesh else None,
    )


def _written(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _or(value: T | None, default: T) -> T:
    return default if value is None else value


def _only(root: Element, tag: str) -> Element | None:
    found = list(root.all(tag))
    if len(found) > 1:
        raise found[1].error(f"a level has one <{tag}>, and line {found[0].line} has it already")
    return found[0] if found else None


def _file(element: Element, name: str = "file") -> FileName:
    element.require(name)
    return FileName(element.attributes[name], element.line_of(name))


def _file_element(element: Element, report: Report) -> FileName:
    element.expect(("file",), (), report)
    return _file(element)


def _sun(element: Element, report: Report) -> Values:
    element.expect(("direction", "color", "intensity"), (), report)
    if (direction := element.vec3("direction")) and not any(direction):
        raise element.unfit("direction", "must not be zero; it points towards the sun")
    return _written(direction=direction, color=element.color("color"), intensity=element.number("intensity", 0))


def _sky(element: Element, report: Report) -> Values:
    colors = ("zenith", "horizon", "ground")
    element.expect((*colors, "clouds", "intensity", "image", "rotation"), (), report)
    return _written(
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
    return _written(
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
    fog = _written(start=element.number("start", 0) or 0.0, end=element.number("end", 0), color=element.color("color"))
    if fog["end"] <= fog["start"]:
        raise element.unfit("end", f"must be beyond the start, which is {fog['start']:g}")
    return fog


def _light(element: Element, report: Report) -> Values:
    element.require("position")
    element.expect(("name", "position", "color", "intensity", "range", "direction", "cone", "shadows"), (), report)
    direction, cone = element.vec3("direction"), _range(element, "cone", 0, 180)
    if direction and not any(direction):
        raise element.unfit("direction", "must not be zero; it points where the lamp shines")
    if cone and not cone[1]:
        raise element.unfit("cone", "must end above 0; it is the inner and the outer angle from the axis")
    return _written(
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
    return _written(eye=eye, target=target, fov=element.number("fov", 0.01, 179), near=near, far=far)


def _viewpoints(root: Element, report: Report) -> tuple[ViewpointEntry, ...]:
    found: dict[str, ViewpointEntry] = {}
    for element in root.all("viewpoint"):
        element.require("name")
        if (name := element.attributes["name"]) in found:
            raise element.unfit("name", "is taken by an earlier viewpoint")
        camera = _camera(element, ("name", "caption", *_CAMERA), report)
        found[name] = ViewpointEntry(name, " ".join((element.text("caption") or "").split()), camera)
    return tuple(found.values())


def _model(element: Element, report: Report) -> ModelEntry:
    file = _file(element)
    known = ("name", "file", "up", "radii", "lights", "cameras", "clip", *_PLACEMENT)
    element.expect(known, ("lod", "instance", "scatter"), report)
    base = _instance(element, Instance())
    instances = []
    for child in element.all("instance"):
        child.expect(_PLACEMENT, (), report)
        instances.append(_instance(child, base))
    scatters = tuple(_scatter(child, report) for child in element.all("scatter"))
    axes: tuple[UpAxis, ...] = ("y", "z")
    return ModelEntry(
        element.text("name") or Path(file.name.replace("\\", "/")).stem,
        file,
        element.choice("up", axes),
        tuple(_file_element(child, report) for child in element.all("lod")),
        _radii(element),
        base,
        tuple(instances) if instances or scatters else (base,),
        scatters,
        element.boolean("lights"),
        element.boolean("cameras"),
        element.text("clip") or None,
        element.line,
    )


def _radii(element: Element) -> FileName | tuple[float, ...] | None:
    if not element.text("radii"):
        return None
    radii = parse_numbers(element.attributes["radii"])
    if radii and min(radii) < 0:
        raise element.unfit("radii", "has a negative radius; use 0 for no limit")
    return radii or _file(element, "radii")


def _instance(element: Element, base: Instance) -> Instance:
    rotation: Any = element.numbers("rotation", 3, 1) or base.rotation
    scale: Any = element.numbers("scale", 3, 1, low=-1e9, high=1e9) or base.scale
    if not all(scale):
        raise element.unfit("scale", "must not be zero")
    return Instance(
        element.vec3("position") or base.position,
        rotation if len(rotation) == 3 else (0, rotation[0], 0),
        scale if len(scale) == 3 else scale * 3,
        _or(element.boolean("floating"), base.floating),
        element.line,
    )


def _range(element: Element, name: str, low: float = -MAX_NUMBER, high: float = MAX_NUMBER) -> Range | None:
    """`LOW HIGH`, or one number for both."""
    values = element.numbers(name, 2, 1, low=low, high=high)
    if values and values[0] > values[-1]:
        raise element.unfit(name, "is a range, so the smaller number comes first and a space follows it")
    return (values[0], values[-1]) if values else None


def _scatter(element: Element, report: Report) -> Scatter:
    element.require("on", "count")
    element.expect(_SCATTER, ("clear",), report)
    slope, height = _range(element, "slope", 0, 90), _range(element, "height")
    if height and height[0] == height[1] and not parse_numbers(element.attributes["height"], 2):
        raise element.unfit("height", "must be 2 numbers, the lowest and the highest ground")
    names = (name.strip() for name in (element.text("materials") or "").split(","))
    return Scatter(
        element.attributes["on"],
        element.integer("count", 0, MAX_INSTANCES) or 0,
        **_written(
            seed=element.integer("seed", 0, 2**32 - 1),
            scale=_range(element, "scale", 1e-9, 1e9),
            yaw=_range(element, "yaw"),
            height=height,
            slope=slope and (0 if slope[0] == slope[1] else slope[0], slope[1]),
            spacing=element.number("spacing", 0),
            offset=element.number("offset"),
        ),
        materials=tuple(filter(None, names)),
        clearings=tuple(_clearing(child, report) for child in element.all("clear")),
        line=element.line,
    )


def _clearing(element: Element, report: Report) -> Clearing:
    element.expect(("center", "from", "to", "min", "max", "radius"), (), report)
    for first, last in ("center", "center"), ("from", "to"), ("min", "max"):
        if first in element.attributes:
            is_rectangle = first == "min"
            element.require(first, last, *(() if is_rectangle else ("radius",)))
            # Three numbers are a position copied from elsewhere in the file; its height plays no part.
            start, end = (element.numbers(name, 2, 3) or () for name in (first, last))
            return Clearing((start[0], start[-1]), (end[0], end[-1]), element.number("radius", 0) or 0, is_rectangle)
    raise element.error("<clear> needs center and radius; from, to and radius; or min and max")


def _check_scatter(root: Element, models: tuple[ModelEntry, ...]) -> None:
    placed = {model.name for model in models if model.instances}
    total = 0
    for model, element in zip(models, root.all("model"), strict=True):
        total += len(model.instances) + sum(scatter.count for scatter in model.scatters)
        if total > MAX_INSTANCES:
            raise element.error(f"the level has over {MAX_INSTANCES:,} instances, which is the limit")
        for scatter, child in zip(model.scatters, element.all("scatter"), strict=True):
            if scatter.on in placed:
                continue
            if any(other.name == scatter.on for other in models):
                raise child.unfit("on", "is only scattered itself; name a model that stands in a fixed place")
            known = f"; it has {shortened(', '.join(sorted(placed)))}" if placed else ""
            raise child.unfit("on", f"is not a model of this level{did_you_mean(scatter.on, placed) or known}")
