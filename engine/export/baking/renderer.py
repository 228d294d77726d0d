"""A renderer that draws pages of texels in place of pictures."""

import contextlib
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from engine.baking.light.gathering.paths import Paths
from engine.core.arrays import Floats
from engine.export.baking.bounce import Bounce
from engine.export.baking.layout import Page, Piece
from engine.export.baking.painter import Painter, PieceStroke
from engine.gpu.context import Device
from engine.gpu.owned import release_all
from engine.gpu.program import PASS_UNITS
from engine.gpu.raw import GL, address
from engine.gpu.targets import RGBA8, Rect, Target
from engine.render.drawing.effect import Effects
from engine.render.frame import Frame, Pass
from engine.render.geometry.scene_layout import MaterialUse
from engine.render.materials.variants import VariantContext
from engine.render.pass_list import PASSES
from engine.render.passes.exposure import Exposure
from engine.render.passes.lighting.lamp_tiles import LampTiles
from engine.render.passes.output import TONE_MAP
from engine.render.passes.post.grading import Grading
from engine.render.renderer import Renderer
from engine.render.sampling import Sample
from engine.render.settings import PictureTile
from engine.render.view import View
from engine.scene.camera import Camera
from engine.scene.origin import render_origin
from engine.scene.scene import Scene
from engine.scene.transforms import look_at, transform_bounds
from engine.shading.features import Option

Layers = dict[str, NDArray[Any]]  # each is (height, width, 4), with the bottom row first
# The targets of shaders/pieces/texels/view.frag.
_MATERIAL_LAYERS = {"color": "srgb", "normal": "f1", "finish": "f1", "emission": "f2", "layers": "f1"}
_LIGHT_LAYERS = {"light": "f2", "normal": "f1"}
_TILE = 1024  # Ctrl+C is heard between tiles
_METERED_SIZE, _ZONE_SIZE = (160, 90), (64, 64)
_LIGHT_PASSES: tuple[type[Pass[Any]], ...] = (*PASSES[: PASSES.index(LampTiles) + 1], Exposure, Grading)


class PageRenderer(Renderer):
    """With `light`, a page's `color` is lit, exposed and graded as the level's first view is."""

    def __init__(self, scene: Scene, light: bool, on_progress: Callable[[str, float], None]) -> None:
        super().__init__(Device.headless(), quality="high", occlusion_culling=False)
        self.on_progress, self._scene, self._is_lit = on_progress, scene, light
        self._owned: list[Any] = []
        self._painter: Painter | None = None
        self._bounce: Bounce | None = None
        self._gathered: moderngl.Texture | None = None  # the bounce of the page that is being drawn

    def start(self, pages: Sequence[Page], advance: Callable[[float], None]) -> None:
        """Call it once, with all the pages that will be drawn."""
        self._activate()
        self._painter = self._set_up()
        if not self._is_lit:
            return
        with self._drawing(self._zone_target.framebuffer):
            baked = self._frame_for(self._first_view).baked
        if baked and baked.result:
            self._bounce = Bounce(Paths(self._bakes.light.posed_job(0.0), baked.result), pages, advance)

    def draw(self, page: Page, wanted: Sequence[str], advance: Callable[[float], None]) -> Layers:
        """Returns `color`, `normal`, whose alpha marks what was drawn, and those of the others that are `wanted`."""
        self._activate()
        assert self._painter
        if self._bounce:
            release_all(self._gathered)
            light = self._bounce.layers(page)
            self._gathered = self.ctx.texture(light.shape[1::-1], 4, light, dtype="f4")
        strokes, (width, height) = self._painter.strokes(page.pieces), page.size
        zones = [
            [each for each in strokes if each.piece.zone == zone] for zone in sorted({p.zone for p in page.pieces})
        ]
        cameras = [_camera_over([each.piece for each in zone]) for zone in zones]
        kinds = {name: _MATERIAL_LAYERS[name] for name in ("color", "normal", *wanted)}
        layers = {
            name: np.empty((height, width, 4), np.float16 if kind == "f2" else np.uint8) for name, kind in kinds.items()
        }
        tiles = [
            (x, y, min(_TILE, width - x), min(_TILE, height - y))
            for y in range(0, height, _TILE)
            for x in range(0, width, _TILE)
        ]
        for done, (x, y, w, h) in enumerate(tiles):
            advance(done / len(tiles))
            with self._drawing(self._zone_target.framebuffer):
                self._draw_tile(zones, cameras, (x, y, w, h), wanted)
                for name, pixels in layers.items():
                    pixels[y : y + h, x : x + w] = self._read(name, w, h, pixels.dtype)
        return layers

    def release(self) -> None:
        if not self._released:
            self._activate()
            release_all(self._painter, self._gathered, *self._owned)
        super().release()

    def _set_up(self) -> Painter:
        scene, ctx, settings = self._scene, self.ctx, self._settings()
        self._zone_target, self._shown = (
            Target(self._device, size, color=RGBA8, depth=False) for size in (_ZONE_SIZE, (_TILE, _TILE))
        )
        self._targets = {
            name: ctx.texture(
                (_TILE, _TILE),
                4,
                dtype=kind.replace("srgb", "f1"),
                internal_format=GL.SRGB8_ALPHA8 if kind == "srgb" else None,
            )
            for name, kind in (_LIGHT_LAYERS if self._is_lit else _MATERIAL_LAYERS).items()
        }
        depth = ctx.depth_renderbuffer((_TILE, _TILE))
        self._framebuffer: moderngl.Framebuffer = ctx.framebuffer(list(self._targets.values()), depth)
        self._effects = Effects(self._device, self._submitter)
        self._owned += self._zone_target, self._shown, self._framebuffer, depth, self._effects, *self._targets.values()
        options = Option.NO_POINT_LIGHTS
        if self._is_lit:
            options = self._meter() | Option.BAKES_LIGHT
        else:
            self._environment.follow(scene, settings, False)
        return Painter(self._resources, self._submitter, VariantContext(settings, options, True, MaterialUse()))

    def _meter(self) -> Option:
        """Leaves the first view's exposure for the tiles. Returns the scene's shader options."""
        scene, (width, height) = self._scene, _METERED_SIZE
        render_scene = self._scenes.of(scene)
        render_scene.prepared = self._submitter.recorder.is_warming = True  # only what is drawn has to compile
        self._first_view = (scene.camera or scene.framed(width / height)).at(0.0)
        with self._drawing(self._zone_target.framebuffer):
            self._sync(scene)
        if render_scene.auto_exposure:
            self._owned.append(picture := Target(self._device, _METERED_SIZE, color=RGBA8, depth=False))
            self.render(scene, self._first_view, target=picture.framebuffer)
        self.tile = PictureTile(0, 0, _TILE, _TILE)  # part of a larger picture, which keeps the last exposure
        return render_scene.options

    def _draw_tile(
        self, zones: list[list[PieceStroke]], cameras: list[Camera], tile: Rect, written: Collection[str]
    ) -> None:
        assert self._painter
        buffers = np.array(
            [(GL.COLOR_ATTACHMENT0 + n) * (n < 2 or name in written) for n, name in enumerate(self._targets)], np.uint32
        )
        gl, frame = self._device.gl, None
        for number, (strokes, camera) in enumerate(zip(zones, cameras, strict=True)):
            self._submitter.start_frame()
            frame = self._light_for(camera) if self._is_lit else None
            origin = frame.table.instances.origin if frame else self._plain_view(camera)
            gl.BindFramebuffer(GL.FRAMEBUFFER, self._framebuffer.glo)
            gl.DrawBuffers(len(buffers), address(buffers))
            gl.Viewport(0, 0, *tile[2:])
            gl.Scissor(0, 0, *tile[2:])
            if not number:
                self._submitter.clear()
            with _encoding(self._device):
                self._painter.paint_tile(strokes, tile, origin)
        if frame:
            grade = frame.of(Grading)
            defines = "SAMPLES 1", *frame.defines[1:], *grade.defines
            self._effects.draw(TONE_MAP, self._shown, defines, colors=self._targets["light"], **grade.inputs)

    def _frame_for(self, camera: Camera) -> Frame:
        """Bakes the probes, if that has not been done."""
        return self._frame(self._scene, camera, 0.0, self._zone_target.framebuffer, self._first_view.eye, Sample())

    def _light_for(self, camera: Camera) -> Frame:
        """Runs a frame as far as its shadows and its lists of lamps."""
        frame = self._frame_for(camera)
        frame.camera.lod_distance = 1e-6  # so that the finest level casts every shadow
        for kind in _LIGHT_PASSES:
            frame.outputs[kind] = frame.step(kind).run(frame)
        if self._gathered:
            self._gathered.use(PASS_UNITS["sw_view_light"])
            self._submitter.values["has_gather"] = 1
        self._submitter.use_view(frame.camera)
        return frame

    def _plain_view(self, camera: Camera) -> Floats:
        """Fills the frame block with what a hook may read. Returns the origin."""
        origin, submitter = render_origin(camera.eye, camera.target), self._submitter
        eye, target = np.array([camera.eye, camera.target]) - origin
        submitter.set_values(self._environment.block)
        submitter.values["origin"] = origin
        projection = camera.projection(1, 0, 2 * camera.focus_depth)
        submitter.use_view(View(look_at(eye, target, camera.up), projection, eye, _ZONE_SIZE))
        return origin

    def _read(self, name: str, width: int, height: int, kind: np.dtype[Any]) -> NDArray[Any]:
        is_shown = self._is_lit and name == "color"
        source, attachment = (
            (self._shown.framebuffer, 0) if is_shown else (self._framebuffer, list(self._targets).index(name))
        )
        data = source.read((0, 0, width, height), 4, attachment, dtype=f"f{kind.itemsize}")
        return np.frombuffer(data, kind).reshape(height, width, 4)


@contextlib.contextmanager
def _encoding(device: Device) -> Iterator[None]:
    """Colours are stored as sRGB, and decals blend with them in linear light."""
    device.gl.Enable(GL.FRAMEBUFFER_SRGB)
    try:
        yield
    finally:
        device.gl.Disable(GL.FRAMEBUFFER_SRGB)


def _camera_over(pieces: Sequence[Piece]) -> Camera:
    """It looks straight down on them, and has them all in view."""
    corners: list[Floats] = []
    for piece in pieces:
        points = piece.patch.posed.positions[piece.vertices]
        (centre,), (half,) = transform_bounds(
            np.array([points.min(axis=0), points.max(axis=0)], float), piece.patch.item.matrix[None]
        )
        corners += centre - half, centre + half
    low, high = np.min(corners, axis=0), np.max(corners, axis=0)
    centre, reach = (low + high) / 2, max(float((high - low).max()), 1e-6 * float(np.abs(high).max()), 1e-6)
    return Camera(np.add(centre, (0, reach, 0)).tolist(), centre.tolist(), up=(0, 0, -1), ortho=1.05 * reach)
