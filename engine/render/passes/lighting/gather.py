"""The final gather of a picture that settles: it tells the bake what the view shows, and binds what the rays found."""

import math
from typing import NamedTuple

import moderngl
import numpy as np

from engine.baking.light.gathering.view import ViewPoints
from engine.baking.light.inputs import LAMP_GROUPS
from engine.core.arrays import Floats, normalized
from engine.gpu.owned import release_all
from engine.gpu.program import PASS_UNITS
from engine.gpu.targets import RGBA32F, Size, Target
from engine.render.drawing.effect import Effect
from engine.render.frame import Frame, Pass
from engine.render.materials.flags import Queue
from engine.render.materials.mesh_pass import COLOR
from engine.render.passes.lighting.lamp_shadows import LampShadows
from engine.render.passes.lighting.wide_lamps import widest_lamps
from engine.render.passes.sort import Sort
from engine.render.view import View

POINTS = Effect("light/gather_points.frag")
MOST_TRACED = 4  # area lamps whose shadows it traces
_MOST_POINTS_A_PIXEL = 1.5  # along each side
_POINTS_A_SAMPLE, _FEWEST_POINTS, _MOST_POINTS = 8_000, 100_000, 1_000_000


class _Asked(NamedTuple):
    """The points of the gather that is on its way."""

    positions: Floats  # in render space
    layers: Floats | None = None  # once they are on the GPU


class Gather(Pass[bool]):
    """Its output is whether the frame has gathered light. It is the one step of settling that reads a picture back."""

    name = "gather"

    def set_up(self) -> None:
        self._target = Target(self.device, (3, 3), color=RGBA32F, depth=False)
        self._asked = _Asked(np.zeros(0))
        self._last_key: object = None
        self.traced_lamps: list[int] = []  # of the frame's, in the order of their layers

    def run(self, frame: Frame) -> bool:
        if not frame.render_scene.has_ambient_occlusion:
            return False
        self._target.bind_color(PASS_UNITS["sw_view_light"])
        if frame.is_rehearsal:
            self._draw_points(frame, (3, 3))
        light, result = frame.light, frame.baked and frame.baked.result
        if frame.sample.total == 1 or not (result and light.is_current):
            return False
        pose = frame.time if frame.table.animated else None
        camera = frame.camera.view.tobytes(), frame.steady.projection[:, :2].tobytes(), frame.viewport.size
        self.traced_lamps = _area_lamps(frame)
        lamps, origin = frame.of(LampShadows).lamps.numbers[self.traced_lamps].tolist(), frame.table.instances.origin
        key = camera, origin.tobytes(), frame.render_scene.revision, pose, frame.sample.total, *lamps
        is_resting, self._last_key = key == self._last_key, key
        if not light.gather.is_for(result, key):
            light.gather.drop()
            if frame.on_progress is None and not is_resting:
                return False
            points = self._read_points(frame, lamps)
            light.gather.start(result, key, light.posed_job(pose), points, frame.sample.total, frame.on_progress)
        if (layers := light.gather.take()) is None:
            return False
        if layers is not self._asked.layers:
            layers[0, ..., 3] = -np.einsum("yxk,yxk->yx", layers[0, ..., :3], self._asked.positions)
            self._asked = self._asked._replace(layers=layers)
            self._upload(layers, (0, 0))
        self.submitter.values["has_gather"], self.submitter.values["gather_size"] = 1, layers.shape[2:0:-1]
        return True

    def room_above(self, size: Size) -> tuple[Target, int]:
        """The texture that holds this frame's gathered light, and the row from which this much of it is free."""
        layers = self._asked.layers
        assert layers is not None
        row, (width, height) = len(layers) * layers.shape[1], self._target.size
        if size[0] > width or row + size[1] > height:
            self._upload(layers, size)
        return self._target, row

    def release(self) -> None:
        release_all(self._target)

    def _upload(self, layers: Floats, room: Size) -> None:
        width, height = layers.shape[2], len(layers) * layers.shape[1]
        self._target.release()
        self._target = Target(self.device, (max(width, room[0]), height + room[1] | 1), color=RGBA32F, depth=False)
        assert self._target.color
        self._target.color.write(layers, (0, 0, width, height))
        self._target.bind_color(PASS_UNITS["sw_view_light"])

    def _draw_points(self, frame: Frame, size: tuple[int, int]) -> tuple[View, moderngl.Framebuffer]:
        """The materials' own programs write them, so nothing more has to compile."""
        submitter, projection = self.submitter, frame.camera.projection.copy()
        projection[:, :2] = frame.steady.projection[:, :2]
        view = View(frame.camera.view, projection, frame.camera.eye, size)
        picture, points = frame.viewport.picture("gather", size), frame.viewport.targets.get("points", size, RGBA32F)
        submitter.values["writes_points"] = 1
        submitter.use_target(picture)
        submitter.clear()
        submitter.use_view(view)
        if not frame.is_rehearsal:
            draw_calls = submitter.draw_calls  # they are no part of what a frame costs
            submitter.draw(frame.of(Sort).runs(0, Queue.LIT, Queue.MIRROR), COLOR)
            submitter.draw_calls = draw_calls
        self.effects.draw(POINTS, points, frame.defines[:1], colors=picture.color, depths=picture.depth)
        submitter.values["writes_points"] = 0
        return view, points.framebuffer

    def _read_points(self, frame: Frame, lamps: list[int]) -> ViewPoints:
        width, height = frame.viewport.size
        count = min(max(_POINTS_A_SAMPLE * frame.sample.total, _FEWEST_POINTS), _MOST_POINTS)
        scale = min(math.sqrt(count / (width * height)), _MOST_POINTS_A_PIXEL)
        width, height = math.ceil(width * scale) | 1, math.ceil(height * scale) | 1  # never a power of two
        view, framebuffer = self._draw_points(frame, (width, height))
        stored = np.frombuffer(framebuffer.read(components=4, dtype="f4"), np.float32).reshape(height, width, 4)
        stored = np.where(np.isfinite(stored).all(axis=2, keepdims=True), stored, np.float32(0))  # a hook can give NaN
        depths, projection = stored[..., 3].astype(np.float64), view.projection
        on_screen = np.stack(np.meshgrid(*((2 * np.arange(n) + 1) / n - 1 for n in (width, height))), axis=2)
        w = projection[3, 3] - depths * projection[2, 3]  # as in sw_view_point
        aside = on_screen * w[..., None] + depths[..., None] * projection[2, :2] - projection[3, :2]
        in_view = np.dstack([aside / projection.diagonal()[:2], -depths])
        self._asked = _Asked(positions := (in_view - view.view[3, :3]) @ view.view[:3, :3].T)
        x, z = (part / 1023.5 - 1 for part in np.divmod(stored[..., 0], 2048))
        fold = np.minimum(y := 1 - np.abs(x) - np.abs(z), 0)
        normals = normalized(np.dstack([x + fold * np.sign(x), y, z + fold * np.sign(z)])) * (depths > 0)[..., None]
        is_metal, origin = stored[..., 2] > 1.25, frame.table.instances.origin  # see sw_write_gather_point
        roughness = np.where(stored[..., 2] < 0.4, -1, (2 * (stored[..., 2] - is_metal) - 1).clip(0))
        widths = 2 * w / (projection[1, 1] * height)
        eye, from_probes = view.eye + origin, stored[..., 1]
        return ViewPoints(positions + origin, normals, roughness, is_metal, widths, from_probes, eye, lamps)


def _area_lamps(frame: Frame) -> list[int]:
    """Those that matter most to the view. Rays cannot follow a lamp that plays, or what a vertex shader moves."""
    if frame.render_scene.has_vertex_shaded_casters:
        return []
    lamps = frame.of(LampShadows).lamps
    is_traceable = lamps.shapes[:, 0, :3].any(axis=1) & (lamps.groups < LAMP_GROUPS)
    return sorted(lamp for lamp, _ in widest_lamps(frame, MOST_TRACED) if is_traceable[lamp])
