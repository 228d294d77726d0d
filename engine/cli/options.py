"""The arguments and flags that several commands share, as annotations, and what applies them."""

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_args

import typer

from engine.cli.groups import Group
from engine.core.diagnostics import did_you_mean, printable
from engine.formats.level.schema import MAX_AUTO_LOD, MAX_EXPOSURE, MAX_SHIFT
from engine.formats.limits import MAX_COORDINATE, MAX_IMAGE_SIDE
from engine.formats.text.decoding import parse_number, parse_numbers
from engine.loading.records import LevelOptions, Viewpoint
from engine.render.settings import DebugView
from engine.scene.camera import Camera
from engine.scene.environment import Exposure, Sun
from engine.scene.scene import Scene


class UpChoice(StrEnum):
    y = "y"
    z = "z"


class LightChoice(StrEnum):
    direct = "direct"
    full = "full"


class QualityChoice(StrEnum):
    fast = "fast"
    high = "high"


class TransparencyChoice(StrEnum):
    sorted = "sorted"
    exact = "exact"


DebugChoice = StrEnum("DebugChoice", get_args(DebugView))  # type: ignore[misc]


# Classes of their own, since Typer takes a plain tuple for several words on the command line.
class Size(NamedTuple):
    width: int
    height: int


class Pair(NamedTuple):
    x: float
    y: float


class Triple(NamedTuple):
    x: float
    y: float
    z: float


DEFAULT_SIZE = Size(1280, 720)


def parse_size(text: str, most: int = MAX_IMAGE_SIDE) -> Size:
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*[xX*,\N{MULTIPLICATION SIGN}]\s*([0-9]{1,9})\s*", text)
    if not match or not all(1 <= int(side) <= most for side in match.groups()):
        raise _bad(text, f"a size such as 1280x720, with each side from 1 to {most}")
    return Size(int(match[1]), int(match[2]))


def parse_point(text: str) -> Triple:
    numbers = parse_numbers(text, 3)
    if not numbers or max(map(abs, numbers)) > MAX_COORDINATE:
        raise _bad(text, "three numbers, such as 4,2.5,-10")
    return Triple(*numbers)


def parse_shift(text: str) -> Pair:
    numbers = parse_numbers(text, 2)
    if not numbers or max(map(abs, numbers)) > MAX_SHIFT:
        raise _bad(text, f"two numbers from -{MAX_SHIFT} to {MAX_SHIFT}, such as 0,0.25")
    return Pair(*numbers)


def parse_direction(text: str) -> Triple:
    if not any(direction := parse_point(text)):
        raise _bad(text, "a direction; 0,1,0 is straight up")
    return direction


def parse_color(text: str) -> Triple:
    numbers = parse_numbers(text, 3)
    if not numbers or not all(0 <= number <= 1 for number in numbers):
        raise _bad(text, "three numbers from 0 to 1, such as 0.2,0.4,1")
    return Triple(*numbers)


def parse_exposure(text: str) -> Exposure:
    if text.lower() == "auto":
        return "auto"
    stops = parse_number(text)
    if stops is None or abs(stops) > MAX_EXPOSURE:
        raise _bad(text, f"auto, or a number of stops from -{MAX_EXPOSURE} to {MAX_EXPOSURE}")
    return stops


def number_option(name: str, metavar: str, low: float, high: float, help_text: str) -> Any:
    """Unlike a plain float option, it refuses NaN and takes a decimal comma."""

    def parse(text: str | float) -> float:
        number = parse_number(str(text))
        if number is None or not low <= number <= high:
            raise _bad(str(text), f"a number from {low:g} to {high:g}")
        return number

    return typer.Option(name, metavar=metavar, parser=parse, help=help_text)


def _bad(text: str, wanted: str) -> typer.BadParameter:
    return typer.BadParameter(f"'{printable(text)}' is not {wanted}")


def _path(name: str, metavar: str, help_text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help_text, readable=False)


def _parsed(name: str, metavar: str, parser: Any, help_text: str) -> Any:
    return typer.Option(name, metavar=metavar, parser=parser, help=help_text)


# For every command that takes a level. All default to None, but for the switches.
LevelArgument = Annotated[Path, typer.Argument(metavar="LEVEL", help="A model or a level XML file.", readable=False)]
MaterialsOption = Annotated[Path | None, _path("--materials", "XML", "The material table to use.")]
AnimationsOption = Annotated[Path | None, _path("--animations", "DAT", "Texture animations (.dat or .ini).")]
RadiiOption = Annotated[Path | None, _path("--radii", "DAT", "LOD radii (.dat or .ini).")]
LodOption = Annotated[list[Path] | None, _path("--lod", "MODEL", "A level of detail. Repeat it, second level first.")]
SearchOption = Annotated[list[Path] | None, _path("--search", "DIR", "Another folder with images. Repeatable.")]
UpOption = Annotated[UpChoice | None, typer.Option("--up", case_sensitive=False, help="The model's up axis.")]
LightOption = Annotated[
    LightChoice | None, typer.Option("--light", case_sensitive=False, help="full adds bounce and lamp shadows.")
]
ExposureOption = Annotated[Any, _parsed("--exposure", "auto|STOPS", parse_exposure, "How bright the picture is.")]
SkyOption = Annotated[Path | None, _path("--sky", "IMAGE", "An equirectangular sky: .hdr, .exr or 8-bit.")]
AutoLodOption = Annotated[
    float | None, number_option("--auto-lod", "PIXELS", 0, MAX_AUTO_LOD, "The error of generated LODs; 0 is off.")
]
ClipOption = Annotated[str | None, typer.Option("--clip", metavar="NAME", help="Play this clip alone, or none.")]
LookOption = Annotated[str | None, typer.Option("--look", metavar="NAME", help="A look, a material variant, or none.")]
HideOption = Annotated[
    list[str] | None, typer.Option("--hide", metavar="PATTERN", help="Hide objects, with * and ?. Repeatable.")
]
BlenderOption = Annotated[Path | None, _path("--blender", "PATH", "The Blender that opens .blend files.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on stdout.")]

# For the commands that draw.
SizeOption = Annotated[Size | None, _parsed("--size", "WxH", parse_size, "In pixels. Default: 1280x720.")]
EyeOption = Annotated[Triple | None, _parsed("--eye", "X,Y,Z", parse_point, "Where the camera is.")]
TargetOption = Annotated[Triple | None, _parsed("--target", "X,Y,Z", parse_point, "What the camera looks at.")]
FovOption = Annotated[float | None, number_option("--fov", "DEG", 0.01, 179, "The vertical field of view.")]
OrthoOption = Annotated[float | None, number_option("--ortho", "HEIGHT", 1e-9, 1e12, "An orthographic view this high.")]
ShiftOption = Annotated[Pair | None, _parsed("--shift", "X,Y", parse_shift, "Moves the view, in picture heights.")]
FocusOption = Annotated[
    float | None, number_option("--focus", "DEPTH", 1e-9, 1e12, "What is sharp. Default: the target.")
]
ApertureOption = Annotated[
    float | None, number_option("--aperture", "SIZE", 0, 1e12, "The lens's diameter; 0 is sharp.")
]
SunOption = Annotated[Triple | None, _parsed("--sun", "X,Y,Z", parse_direction, "The direction towards the sun.")]
BackgroundOption = Annotated[Triple | None, _parsed("--background", "R,G,B", parse_color, "Replaces the sky; 0 to 1.")]
ViewpointOption = Annotated[str | None, typer.Option("--viewpoint", metavar="NAME", help="A viewpoint or a camera.")]
UnlitOption = Annotated[bool, typer.Option("--unlit", help="No light, shadow, fog or tone mapping.")]
NavmeshOption = Annotated[Path | None, _path("--navmesh", "OBJ", "A navmesh to draw over the level.")]
QualityOption = Annotated[
    QualityChoice | None, typer.Option("--quality", case_sensitive=False, help="Speed, or the best picture.")
]
TransparencyOption = Annotated[
    TransparencyChoice | None,
    typer.Option("--transparency", case_sensitive=False, help="Default: exact at high quality, else sorted."),
]
DebugOption = Annotated[DebugChoice | None, typer.Option("--debug", case_sensitive=False, help="A debug view.")]


def level_options(
    materials: MaterialsOption = None,
    animations: AnimationsOption = None,
    radii: RadiiOption = None,
    lod: LodOption = None,
    search: SearchOption = None,
    up: UpOption = None,
    light: LightOption = None,
    exposure: ExposureOption = None,
    sky: SkyOption = None,
    auto_lod: AutoLodOption = None,
    clip: ClipOption = None,
    hide: HideOption = None,
    blender: BlenderOption = None,
    look: LookOption = None,
) -> LevelOptions:
    return LevelOptions(
        materials=materials,
        animations=animations,
        radii=radii,
        lod=tuple(lod or ()),
        search=tuple(search or ()),
        up=up.value if up else "y",
        light=light.value if light else None,
        exposure=exposure,
        sky=sky,
        auto_lod=auto_lod,
        clip=clip,
        hide=tuple(hide or ()),
        blender=blender,
        look=look,
    )


def renderer_arguments(
    quality: QualityOption = None,
    transparency: TransparencyOption = None,
    unlit: UnlitOption = False,
    debug: DebugOption = None,
) -> dict[str, Any]:
    """The keywords for `Renderer` and `Renderer.headless`."""
    choices = {"quality": quality, "transparency": transparency, "debug": debug}
    return {name: choice.value if choice else None for name, choice in choices.items()} | {"unlit": unlit}


@dataclass(frozen=True)
class ViewOptions:
    """What the command line says about the camera and the surroundings. None leaves it to the level."""

    eye: EyeOption = None
    target: TargetOption = None
    fov: FovOption = None
    sun: SunOption = None
    background: BackgroundOption = None
    viewpoint: ViewpointOption = None
    ortho: OrthoOption = None
    shift: ShiftOption = None
    focus: FocusOption = None
    aperture: ApertureOption = None

    def __post_init__(self) -> None:
        if self.eye is not None and self.eye == self.target:
            raise typer.BadParameter("--eye and --target are the same point")

    def apply(self, scene: Scene, aspect: float, viewpoints: Sequence[Viewpoint] = ()) -> Camera:
        """Change the scene's surroundings, and give the camera."""
        self.apply_surroundings(scene, viewpoints)
        return self.camera(scene, aspect, viewpoints)

    def apply_surroundings(self, scene: Scene, viewpoints: Sequence[Viewpoint] = ()) -> None:
        if sun := self.sun or next((view.sun for view in viewpoints if view.name == self.viewpoint), None):
            scene.sun = dataclasses.replace(scene.effective_sun or Sun(), direction=sun)
        if self.background is not None:
            scene.background = self.background

    def camera(self, scene: Scene, aspect: float, viewpoints: Sequence[Viewpoint] = ()) -> Camera:
        return self.changed(self.start(scene, aspect, viewpoints))

    def start(self, scene: Scene, aspect: float, viewpoints: Sequence[Viewpoint] = ()) -> Camera:
        """The viewpoint, else the level's camera, else one that frames the level."""
        own = scene.camera
        if (self.eye or self.target) and any(view.model and view.camera is own for view in viewpoints):
            own = None  # a model's camera is only for when none is given: its lens and roll would be a surprise
        if self.eye and self.target:
            own = own or Camera()  # so that no first view is searched for
        return self._viewpoint(viewpoints) or own or scene.framed(aspect, self.fov or 60)

    def changed(self, start: Camera) -> Camera:
        """The camera with the flags on top. A field of view makes an orthographic one a perspective one."""
        names = "eye", "target", "fov", "ortho", "shift", "focus", "aperture"
        given = {name: getattr(self, name) for name in names if getattr(self, name) is not None}
        camera = dataclasses.replace(start, **{"ortho": None if self.fov else start.ortho, **given})
        if camera.eye == camera.target:  # one flag met the level's other point: keep the level's direction
            moved, step = ("target", 1) if self.eye else ("eye", -1)
            points = zip(camera.eye, start.eye, start.target, strict=True)
            setattr(camera, moved, [here + step * (target - eye) for here, eye, target in points])
        return camera

    def _viewpoint(self, viewpoints: Sequence[Viewpoint]) -> Camera | None:
        if self.viewpoint is None:
            return None
        cameras = {viewpoint.name: viewpoint.camera for viewpoint in viewpoints}
        if self.viewpoint not in cameras:
            hint = did_you_mean(self.viewpoint, cameras) or f"; it has {', '.join(cameras) or 'none'}"
            message = f"the level has no viewpoint '{self.viewpoint}'{hint}"
            raise typer.BadParameter(printable(message), param_hint="--viewpoint")
        return cameras[self.viewpoint]


LevelFlags = Annotated[LevelOptions, Group(level_options)]
ViewFlags = Annotated[ViewOptions, Group(ViewOptions)]
RendererFlags = Annotated[dict[str, Any], Group(renderer_arguments)]
