"""Small pictures of materials on a ball, for the list. They are drawn one a frame, and only for the rows in view."""

import contextlib
import dataclasses
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from weakref import WeakKeyDictionary

import moderngl
import numpy as np
import PIL.Image

from engine.core.diagnostics import InputError
from engine.core.material_schema import MAPS
from engine.render.renderer import Renderer
from engine.scene.camera import Camera
from engine.scene.environment import Sun
from engine.scene.geometry.ball import ball_mesh
from engine.scene.instances import InstanceGroup
from engine.scene.material import Material
from engine.scene.scene import Scene
from engine.scene.textures.texture import Image
from engine.viewer import theme
from engine.viewer.live.worker import Task, Worker

_SIDE, _TEXTURE_SIDE, _MOST_BALLS = 64, 128, 64
_CAMERA = Camera((0, 1, 4), (0, 0, 0), fov=30)


@dataclass
class _Ball:
    target: moderngl.Framebuffer
    shown: tuple[Material, int] | None = None  # and its count of changes
    group: InstanceGroup | None = None  # which keeps its shader compiled


class Balls:
    """It has its own renderer and small copies of the images, so the level's light and caches stay as they are."""

    def __init__(self, ctx: moderngl.Context, wake: Callable[[], None]) -> None:
        self._ctx, self._worker = ctx, Worker(wake)
        self._renderer: Renderer | None = None
        self._scene, self._mesh = Scene(theme.PANEL[:3]), ball_mesh(24, 12)
        self._scene.sun, self._scene.expects_lights = Sun(direction=(-0.6, 0.8, 0.7)), False
        self._scene.ambient = (0.45, 0.47, 0.5)
        self._balls: dict[Hashable, _Ball] = {}  # the least recently asked for first
        self._wanted: list[tuple[_Ball, Material]] = []
        self._small: WeakKeyDictionary[Image, Image] = WeakKeyDictionary()

    def picture(self, key: Hashable, material: Material) -> moderngl.Texture:
        """`key` outlasts a reload, so that the old ball shows until the new one is drawn."""
        if (ball := self._balls.pop(key, None)) is None:
            is_full = len(self._balls) >= _MOST_BALLS
            ball = self._balls.pop(next(iter(self._balls))) if is_full else _Ball(self._new_target())
            ball.target.clear(*theme.PANEL[:3], 1)
        self._balls[key] = ball
        if ball.shown != (material, material.changes.value):
            self._wanted.append((ball, material))
        return ball.target.color_attachments[0]  # type: ignore[return-value]

    def update(self) -> bool:
        """Call it after the panels. Returns whether there is more to draw."""
        wanted, self._wanted = self._wanted, []
        if wanted and not self._worker.is_busy:
            self._worker.start(self._drawing(*wanted[0]))
        self._worker.advance(0.002)
        return bool(wanted) or self._worker.is_busy

    def release(self) -> None:
        self._worker.close()
        if self._renderer:
            self._renderer.release()
        for ball in self._balls.values():
            for resource in (ball.target, *ball.target.color_attachments):
                resource.release()

    def _new_target(self) -> moderngl.Framebuffer:
        return self._ctx.framebuffer(self._ctx.texture((_SIDE, _SIDE), 3))

    def _drawing(self, ball: _Ball, material: Material) -> Task:
        ball.shown, copy = (material, material.changes.value), material.copy(reflection="sky", depth_offset=0)
        with contextlib.suppress(InputError):  # the level reports it
            yield partial(self._shrink, copy)
            if ball.group:
                self._scene.remove(ball.group)
            ball.group = None
            self._renderer = self._renderer or Renderer(self._ctx, quality="fast", occlusion_culling=False)
            group = self._scene.add(self._mesh, copy)
            try:
                self._renderer.draw_early(self._scene, _CAMERA, ball.target)
            except InputError:
                self._scene.remove(group)
                raise
            ball.group, group.visible = group, False

    def _shrink(self, material: Material) -> None:
        """In the background, since it decodes the images."""
        for name in () if material.flipbook else ("texture", *MAPS):
            texture = getattr(material, name)
            if texture and texture.kind == "sampler2D" and max(texture.image.size) > 2 * _TEXTURE_SIDE:
                if (image := texture.image) not in self._small:
                    self._small[image] = Image(shrunk(image, _TEXTURE_SIDE), uv_area=image.uv_area)
                setattr(material, name, dataclasses.replace(texture, image=self._small[image]))


def shrunk(image: Image, side: int) -> np.ndarray:
    """The image's first layer as a square."""
    pixels = image.pixels[0]
    stride = max(max(pixels.shape[:2]) // (4 * side), 1)
    channels = PIL.Image.fromarray(pixels[::stride, ::stride]).split()  # apart, since alpha may be no opacity
    return np.dstack([np.asarray(channel.resize((side, side), PIL.Image.Resampling.BOX)) for channel in channels])
