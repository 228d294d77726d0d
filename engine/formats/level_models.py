"""The `<model>` elements of a level file: their files, instances and scatters."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from engine.core.arrays import Vec3
from engine.core.diagnostics import Report, did_you_mean
from engine.formats.text.decoding import parse_numbers
from engine.formats.text.xml_document import MAX_NUMBER, Element, shortened

MAX_INSTANCES = 2_000_000

UpAxis = Literal["y", "z"]
Range = tuple[float, float]
Point2 = tuple[float, float]  # x and z

_PLACEMENT = ("position", "rotation", "scale", "floating")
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


def read_models(root: Element, report: Report) -> tuple[ModelEntry, ...]:
    models = tuple(_model(element, report) for element in root.all("model"))
    _check_scatter(root, models)
    return models


def written(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def file_name(element: Element, name: str = "file") -> FileName:
    element.require(name)
    return FileName(element.attributes[name], element.line_of(name))


def file_element(element: Element, report: Report) -> FileName:
    element.expect(("file",), (), report)
    return file_name(element)


def _model(element: Element, report: Report) -> ModelEntry:
    file = file_name(element)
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
        tuple(file_element(child, report) for child in element.all("lod")),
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
    return radii or file_name(element, "radii")


def _instance(element: Element, base: Instance) -> Instance:
    rotation: Any = element.numbers("rotation", 3, 1) or base.rotation
    scale: Any = element.numbers("scale", 3, 1, low=-1e9, high=1e9) or base.scale
    if not all(scale):
        raise element.unfit("scale", "must not be zero")
    floating = element.boolean("floating")
    return Instance(
        element.vec3("position") or base.position,
        rotation if len(rotation) == 3 else (0, rotation[0], 0),
        scale if len(scale) == 3 else scale * 3,
        base.floating if floating is None else floating,
        element.line,
    )


def number_range(element: Element, name: str, low: float = -MAX_NUMBER, high: float = MAX_NUMBER) -> Range | None:
    """`LOW HIGH`, or one number for both."""
    values = element.numbers(name, 2, 1, low=low, high=high)
    if values and values[0] > values[-1]:
        raise element.unfit(name, "is a range, so the smaller number comes first and a space follows it")
    return (values[0], values[-1]) if values else None


def _scatter(element: Element, report: Report) -> Scatter:
    element.require("on", "count")
    element.expect(_SCATTER, ("clear",), report)
    slope, height = number_range(element, "slope", 0, 90), number_range(element, "height")
    if height and height[0] == height[1] and not parse_numbers(element.attributes["height"], 2):
        raise element.unfit("height", "must be 2 numbers, the lowest and the highest ground")
    names = (name.strip() for name in (element.text("materials") or "").split(","))
    return Scatter(
        element.attributes["on"],
        element.integer("count", 0, MAX_INSTANCES) or 0,
        **written(
            seed=element.integer("seed", 0, 2**32 - 1),
            scale=number_range(element, "scale", 1e-9, 1e9),
            yaw=number_range(element, "yaw"),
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
