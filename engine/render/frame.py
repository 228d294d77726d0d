"""What the passes of one frame share, and what a pass is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

import moderngl
import numpy as np

from engine.baking.light.live import LiveLight
from engine.baking.light.packing import Baked
from engine.baking.service import OnProgress
from engine.core.arrays import Floats, Ints
from engine.gpu.context import Device
from engine.gpu.owned import Owner, release_all
from engine.gpu.targets import RGBA16F, Size, Target, TargetPool
from engine.render.drawing.effect import Effects
from engine.render.drawing.submit import Submitter
from engine.render.geometry.frustum import plane_weights
from engine.render.geometry.item_table import ItemTable
from engine.render.lighting.environment import Environment
from engine.render.render_scene import RenderScene
from engine.render.sampling import Sample
from engine.render.settings import PictureTile, Settings
from engine.render.view import View
from engine.render.visibility.cull import Frusta, Viewer
from engine.scene.camera import Camera
from engine.scene.scene import Scene

Output = TypeVar("Output")
Kept = TypeVar("Kept", bound=Owner)
Step = TypeVar("Step", bound="Pass[Any]")
_HIGH_QUALITY_SAMPLES = 4
_MOST_DESTINATIONS = 5


class Viewport:
    """The targets and caches of one destination. Views that are drawn in turn each keep their own."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self.size: Size = (0, 0)
        self.samples = 0
        self.targets = TargetPool(device)
        self._kept: dict[type, tuple[object, Any]] = {}

    def fit(self, size: Size, settings: Settings, is_supersampled: bool) -> None:
        """A picture that `is_supersampled` goes without multisampling where that is slow."""
        most = min(self._device.ctx.max_samples, self._device.limits["GL_MAX_DEPTH_TEXTURE_SAMPLES"])
        is_wanted = settings.quality == "high" and (self._device.profile.fast_multisampling or not is_supersampled)
        samples = min(_HIGH_QUALITY_SAMPLES, most) if is_wanted and most > 1 else 0
        if (size, samples) != (self.size, self.samples):
            self.targets.release()
            self.size, self.samples, self.targets = size, samples, TargetPool(self._device)

    def picture(self, name: str = "picture", size: Size | None = None) -> Target:
        """A target that materials are drawn into. shaders/pieces/output.frag says what it holds."""
        return self.targets.get(name, size or self.size, RGBA16F, depth=True, samples=self.samples)

    def kept(self, kind: type[Kept], key: object, make: Callable[[], Kept]) -> Kept:
        """A pass's own cache for this destination, which is made again when its key changes."""
        held = self._kept.get(kind)
        if held is None or held[0] != key:
            release_all(self._kept.pop(kind, (None, None))[1])
            held = self._kept[kind] = key, make()
        return held[1]

    def release(self) -> None:
        release_all(self.targets, *(owner for _, owner in self._kept.values()))


class Viewports:
    """Each destination keeps its own. A new one takes over that of a released one, or else of the oldest."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._held: dict[moderngl.Framebuffer, Viewport] = {}  # the least recently used first

    def of(self, destination: moderngl.Framebuffer) -> Viewport:
        held = self._held
        if destination not in held:
            released = (old for old in held if isinstance(old.mglo, moderngl.InvalidObject))
            spare = next(released, next(iter(held)) if len(held) >= _MOST_DESTINATIONS else None)
            held[destination] = held.pop(spare) if spare else Viewport(self._device)
        viewport = held[destination] = held.pop(destination)
        return viewport

    def release(self) -> None:
        release_all(*self._held.values())


@dataclass
class Frame:
    """Everything in a frame is in render space, which is the world less the table's origin."""

    scene: Scene
    render_scene: RenderScene
    table: ItemTable
    settings: Settings
    time: float
    environment: Environment
    baked: Baked | None  # the bounce, in full light
    viewport: Viewport
    destination: moderngl.Framebuffer | None  # with None, the finished picture stays in the viewport
    camera: View
    lens: Camera  # that the view was made from
    tile: PictureTile
    fits_near: bool
    culls_occluded: bool
    passes: Mapping[type, "Pass[Any]"]
    light: LiveLight
    on_progress: OnProgress | None  # None where the frame must wait for no bake
    sample: Sample
    rehearsed: Ints | None = None  # in the warm-up: the batches that every view draws, whatever it sees
    frusta: list[Frusta] = field(default_factory=list)
    view_count: int = 0
    solid_depths: Target | None = None  # once a pass has asked for them
    outputs: dict[type, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.picture = self.viewport.picture()
        self.is_rehearsal = self.rehearsed is not None
        # For the effects that read the picture.
        self.defines = f"SAMPLES {self.viewport.samples or 1}", *["AUTO_EXPOSURE"] * self.render_scene.auto_exposure
        self.steady = self.camera  # without the sample's shift
        if self.sample.number:
            self.jitter = 2 * np.divide(self.sample.jitter(bool(self.viewport.samples)), self.viewport.size)
            self.camera = self.steady.shifted(self.jitter)
        view, (x, y, z) = self.camera, self.camera.eye.tolist()
        self.add_view(view.planes, Viewer(x, y, z, view.lod_scale, sorts=True, lod_distance=view.lod_distance))

    def add_view(self, planes: Floats, viewer: Viewer, among: Ints | None = None) -> int:
        """Asks the cull for one more draw list, and returns its number. The camera's is 0."""
        return self.add_views(Frusta(plane_weights(planes[None]), np.array([viewer], np.float32), among))

    def add_views(self, frusta: Frusta) -> int:
        """Returns the number of the first."""
        self.frusta.append(frusta)
        self.view_count += len(frusta.viewers)
        return self.view_count - len(frusta.viewers)

    def of(self, earlier: "type[Pass[Output]]") -> Output:
        """The output of a pass that has run."""
        return self.outputs[earlier]  # type: ignore[no-any-return]

    def step(self, kind: "type[Step]") -> "Step":
        """Another pass, to draw a further view with."""
        return self.passes[kind]  # type: ignore[return-value]


class Pass(ABC, Generic[Output]):
    """One step of a frame. Its inputs are the frame and `frame.of` earlier passes, and it returns its output."""

    name: ClassVar[str]

    def __init__(self, device: Device, submitter: Submitter, effects: Effects) -> None:
        self.device, self.submitter, self.effects = device, submitter, effects
        self.set_up()

    def set_up(self) -> None:
        """Makes what the pass keeps from frame to frame."""

    @abstractmethod
    def run(self, frame: Frame) -> Output: ...

    def release(self) -> None:
        """Frees the GL objects that `set_up` and `run` made."""
