"""Draws Dear ImGui's output with moderngl."""

from types import SimpleNamespace
from typing import Any

import moderngl
import numpy as np
from slimgui import imgui

from engine.core.arrays import Pixels
from engine.scene.textures.texture import Image
from engine.viewer.live.balls import shrunk

_THUMBNAIL_SIDE, _MOST_THUMBNAILS = 96, 32
_VERTEX = """#version 330 core
uniform vec2 u_size;
in vec2 in_position;
in vec2 in_uv;
in vec4 in_color;
out vec2 v_uv;
out vec4 v_color;
void main() {
    v_uv = in_uv;
    v_color = in_color;
    gl_Position = vec4((in_position / u_size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
"""
_FRAGMENT = """#version 330 core
uniform sampler2D u_atlas;
in vec2 v_uv;
in vec4 v_color;
out vec4 out_color;
void main() {
    out_color = v_color * texture(u_atlas, v_uv);
}
"""


class UiBackend:
    """Owns an ImGui context and the GL objects that draw it."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._imgui = imgui.create_context()
        imgui.set_current_context(self._imgui)
        self.io: Any = imgui.get_io()
        self.io.ini_filename = None  # it would land in the user's folder
        self.io.backend_flags |= imgui.BackendFlags.RENDERER_HAS_TEXTURES
        self.io.config_input_text_cursor_blink = False  # a still window draws no frames
        self.io.config_input_trickle_event_queue = False  # the window paces them
        self.io.config_drag_click_to_input_text = True
        self._program = ctx.program(vertex_shader=_VERTEX, fragment_shader=_FRAGMENT)
        self._vertices, self._indices = (ctx.buffer(reserve=1024, dynamic=True) for _ in range(2))
        layout = [(self._vertices, "2f 2f 4f1", "in_position", "in_uv", "in_color")]
        self._array = ctx.vertex_array(self._program, layout, self._indices, imgui.INDEX_SIZE)
        self._sampler = ctx.sampler(repeat_x=False, repeat_y=False, compare_func="")
        self._textures: dict[int, moderngl.Texture] = {}
        self._borrowed: dict[int, moderngl.Texture] = {}
        self._thumbnails: dict[Image, int] = {}

    def thumbnail(self, image: Image) -> int:
        """A small copy of an image, as a texture for `imgui.image`. The least recently used ones are freed."""
        if (name := self._thumbnails.pop(image, None)) is None:
            texture = self._ctx.texture((_THUMBNAIL_SIDE,) * 2, 4, shrunk(image, _THUMBNAIL_SIDE).tobytes())
            self._textures[name := texture.glo] = texture
        self._thumbnails[image] = name
        if len(self._thumbnails) > _MOST_THUMBNAILS:
            self._textures.pop(self._thumbnails.pop(next(iter(self._thumbnails)))).release()
        return name

    def borrow(self, texture: moderngl.Texture) -> int:
        """Another's texture for `imgui.image`. It must live as long as this does."""
        self._borrowed[texture.glo] = texture
        return texture.glo

    def begin(self, size: tuple[int, int], pixel_size: tuple[int, int], seconds: float) -> None:
        self.io.display_size = size
        self.io.display_framebuffer_scale = (pixel_size[0] / max(size[0], 1), pixel_size[1] / max(size[1], 1))
        self.io.delta_time = max(seconds, 1e-4)
        imgui.new_frame()  # type: ignore[no-untyped-call]

    def end(self) -> None:
        imgui.render()

    def draw(self, target: moderngl.Framebuffer) -> None:
        """Draw the frame that ended last over the target's viewport. It can be drawn again until the next begins."""
        data = imgui.get_draw_data()
        for texture in data.textures or ():
            self._update(texture)
        target.use()
        self._ctx.enable_only(moderngl.BLEND)
        self._ctx.blend_equation = moderngl.FUNC_ADD, moderngl.FUNC_ADD
        self._ctx.blend_func = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA
        self._program["u_size"] = tuple(self.io.display_size)
        self._sampler.use(0)
        (across, down), height = data.framebuffer_scale, target.viewport[3]
        for part in data.commands_lists:
            _fill(self._vertices, _memory(part.vtx_buffer_data, part.vtx_buffer_size * imgui.VERTEX_SIZE))
            _fill(self._indices, _memory(part.idx_buffer_data, part.idx_buffer_size * imgui.INDEX_SIZE))
            for command in part.commands:
                left, top, right, bottom = command.clip_rect
                left, top, right, bottom = int(left * across), int(top * down), int(right * across), int(bottom * down)
                if command.elem_count and right > left and bottom > top:
                    target.scissor = (left, height - bottom, right - left, bottom - top)
                    name = command.tex_ref.get_tex_id()
                    (self._textures.get(name) or self._borrowed[name]).use(0)
                    self._array.render(moderngl.TRIANGLES, command.elem_count, first=command.idx_offset)
        target.scissor = target.viewport
        self._sampler.clear(0)

    def _update(self, wanted: Any) -> None:
        status = imgui.TextureStatus
        if wanted.status == status.WANT_CREATE:
            texture = self._ctx.texture((wanted.width, wanted.height), 4)
            self._textures[texture.glo] = texture
            wanted.set_tex_id(texture.glo)
        if wanted.status in (status.WANT_CREATE, status.WANT_UPDATES):
            self._textures[wanted.get_tex_id()].write(wanted.get_pixels())
            wanted.set_status(status.OK)
        elif wanted.status == status.WANT_DESTROY and wanted.unused_frames:
            self._textures.pop(wanted.get_tex_id()).release()
            wanted.set_tex_id(0)
            wanted.set_status(status.DESTROYED)

    def release(self) -> None:
        for resource in (self._array, self._vertices, self._indices, self._program, self._sampler):
            resource.release()
        for texture in self._textures.values():
            texture.release()
        imgui.destroy_context(self._imgui)


def _memory(address: int, size: int) -> Pixels:
    """A view of one of ImGui's buffers, which slimgui gives only as an address. It holds until the next frame."""
    if not size:
        return np.zeros(0, np.uint8)
    interface = {"version": 3, "data": (address, True), "shape": (size,), "typestr": "|u1"}
    return np.asarray(SimpleNamespace(__array_interface__=interface))


def _fill(buffer: moderngl.Buffer, data: Pixels) -> None:
    buffer.orphan(max(buffer.size, len(data)))
    buffer.write(data)
