"""The `<model>` elements of a level file: their files, instances and scatters."""

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from engine.core.arrays import Vec3
from engine.core.diagnostics import Report, did_you_mean
from engine.formats.level.rows import FileName, Values
from engine.formats.level.schema import ELEMENTS, MAX_INSTANCES
from engine.formats.text.decoding import parse_numbers
from engine.formats.text.xml_document import MAX_NUMBER, Element, shortened

PLACEMENT = tuple(ELEMENTS["instance"].by_name)

UpAxis = Literal["y", "z"]
Range = tuple[float, float]
Point2 = tuple[float, float]  # x and z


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
    # What to take from the model besides its faces. None is unwritten, which takes it all.
    lights: bool | None = None
    cameras: bool | None = None
    clip: str | None = None  # empty where the model's clips are not even on offer
    line: int | None = None


def read_models(root: Element, report: Report) -> tuple[ModelEntry, ...]:
    models = tuple(read_model(element, report) for element in root.all("model"))
    _check_scatter(root, models)
    return models


def model_name(name: str | None, file: str) -> str:
    """What `<scatter on>` and `<object model>` call a model."""
    return name or PurePosixPath(file.replace("\\", "/")).stem


def read_model(element: Element, report: Report) -> ModelEntry:
    values = ELEMENTS["model"].read(element, report)
    base = _placement(values, Instance(), element.line)
    instances = tuple(read_instance(child, base, report) for child in element.all("instance"))
    scatters = tuple(_scatter(child, report) for child in element.all("scatter"))
    radii = values.get("radii")
    return ModelEntry(
        model_name(values.get("name"), values["file"].name),
        values["file"],
        lods=tuple(ELEMENTS["lod"].read(child, report)["file"] for child in element.all("lod")),
        radii=radii and (parse_numbers(radii) or FileName(radii, element.line_of("radii"))),
        base=base,
        instances=instances if instances or scatters else (base,),
        scatters=scatters,
        line=element.line,
        **{name: values.get(name) for name in ("up", "lights", "cameras", "clip")},
    )


def read_instance(element: Element, base: Instance, report: Report) -> Instance:
    return _placement(ELEMENTS["instance"].read(element, report), base, element.line)


def _placement(values: Values, base: Instance, line: int) -> Instance:
    rotation, scale = values.get("rotation", base.rotation), values.get("scale", base.scale)
    return Instance(
        values.get("position", base.position),
        rotation if len(rotation) == 3 else (0, rotation[0], 0),
        scale if len(scale) == 3 else scale * 3,
        values.get("floating", base.floating),
        line,
    )


def _scatter(element: Element, report: Report) -> Scatter:
    values = ELEMENTS["scatter"].read(element, report)
    if (slope := values.get("slope")) and slope[0] == slope[1]:  # one number is the steepest
        values["slope"] = 0, slope[1]
    values["materials"] = tuple(filter(None, (name.strip() for name in values.get("materials", "").split(","))))
    clearings = tuple(_clearing(child, report) for child in element.all("clear"))
    return Scatter(**values, clearings=clearings, line=element.line)


def _clearing(element: Element, report: Report) -> Clearing:
    values = ELEMENTS["clear"].read(element, report)
    for first, last in ("center", "center"), ("from", "to"), ("min", "max"):
        if first in values:
            is_rectangle = first == "min"
            element.require(last, *(() if is_rectangle else ("radius",)))
            start, end = values[first], values[last]
            return Clearing((start[0], start[-1]), (end[0], end[-1]), values.get("radius", 0), is_rectangle)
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
