"""The OpenGL calls that moderngl lacks, or makes only through state that belongs to the user's own objects."""

import contextlib
import ctypes
from collections.abc import Callable, Iterator
from ctypes import c_float, c_int, c_uint, c_void_p
from enum import IntEnum
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

_ANY_LENGTH = ctypes.c_char * (2**31 - 1)  # ctypes would keep a type for every length

Call = tuple[Callable[..., Any], tuple[Any, ...]]  # to be made later: a function and its arguments


class GL(IntEnum):
    ZERO = 0
    ONE = 1
    MAP_WRITE_BIT = 0x0002
    TRIANGLES = 0x0004
    MAP_INVALIDATE_BUFFER_BIT = 0x0008
    DEPTH_BUFFER_BIT = 0x0100
    LESS = 0x0201
    LEQUAL = 0x0203
    ALWAYS = 0x0207
    ONE_MINUS_SRC_COLOR = 0x0301
    SRC_ALPHA = 0x0302
    ONE_MINUS_SRC_ALPHA = 0x0303
    BACK = 0x0405
    FRONT_AND_BACK = 0x0408
    CW = 0x0900
    CCW = 0x0901
    CULL_FACE = 0x0B44
    CULL_FACE_MODE = 0x0B45
    FRONT_FACE = 0x0B46
    DEPTH_TEST = 0x0B71
    DEPTH_FUNC = 0x0B74
    STENCIL_TEST = 0x0B90
    BLEND = 0x0BE2
    UNPACK_ALIGNMENT = 0x0CF5
    TEXTURE_1D = 0x0DE0
    TEXTURE_2D = 0x0DE1
    UNSIGNED_BYTE = 0x1401
    INT = 0x1404
    UNSIGNED_INT = 0x1405
    FLOAT = 0x1406
    DEPTH_COMPONENT = 0x1902
    RGBA = 0x1908
    LINE = 0x1B01
    FILL = 0x1B02
    NEAREST = 0x2600
    LINEAR = 0x2601
    NEAREST_MIPMAP_NEAREST = 0x2700
    LINEAR_MIPMAP_NEAREST = 0x2701
    NEAREST_MIPMAP_LINEAR = 0x2702
    LINEAR_MIPMAP_LINEAR = 0x2703
    TEXTURE_MAG_FILTER = 0x2800
    TEXTURE_MIN_FILTER = 0x2801
    TEXTURE_WRAP_S = 0x2802
    TEXTURE_WRAP_T = 0x2803
    REPEAT = 0x2901
    COLOR_BUFFER_BIT = 0x4000
    FUNC_ADD = 0x8006
    MIN = 0x8007
    BLEND_EQUATION_RGB = 0x8009
    POLYGON_OFFSET_FILL = 0x8037
    RGBA8 = 0x8058
    TEXTURE_3D = 0x806F
    TEXTURE_WRAP_R = 0x8072
    MULTISAMPLE = 0x809D
    SAMPLE_ALPHA_TO_COVERAGE = 0x809E
    BLEND_DST_RGB = 0x80C8
    BLEND_SRC_RGB = 0x80C9
    BLEND_DST_ALPHA = 0x80CA
    BLEND_SRC_ALPHA = 0x80CB
    CLAMP_TO_EDGE = 0x812F
    TEXTURE_MAX_LEVEL = 0x813D
    RG_INTEGER = 0x8228
    RG32I = 0x823B
    MIRRORED_REPEAT = 0x8370
    TEXTURE0 = 0x84C0
    TEXTURE_RECTANGLE = 0x84F5
    TEXTURE_MAX_ANISOTROPY = 0x84FE
    TEXTURE_CUBE_MAP = 0x8513
    TEXTURE_CUBE_MAP_POSITIVE_X = 0x8515
    PROGRAM_POINT_SIZE = 0x8642
    DEPTH_CLAMP = 0x864F
    PACK_INVERT_MESA = 0x8758
    RGBA32F = 0x8814
    BLEND_EQUATION_ALPHA = 0x883D
    TEXTURE_COMPARE_MODE = 0x884C
    TEXTURE_COMPARE_FUNC = 0x884D
    COMPARE_REF_TO_TEXTURE = 0x884E
    TEXTURE_CUBE_MAP_SEAMLESS = 0x884F
    QUERY_RESULT = 0x8866
    ARRAY_BUFFER = 0x8892
    SRC1_COLOR = 0x88F9
    SAMPLES_PASSED = 0x8914
    UNIFORM_BUFFER = 0x8A11
    TEXTURE_2D_ARRAY = 0x8C1A
    SRGB8_ALPHA8 = 0x8C43
    READ_FRAMEBUFFER = 0x8CA8
    DEPTH_COMPONENT32F = 0x8CAC
    FRAMEBUFFER_SRGB = 0x8DB9
    DRAW_INDIRECT_BUFFER = 0x8F3F


class RawGL:
    """Functions of one context, named as in C without the `gl`. A pointer is an address, as `address` gives it."""

    def __init__(self, ctx: moderngl.Context) -> None:
        # Private to moderngl, which is why its version is bounded.
        self._load = ctx.mglo._context.load_opengl_function
        self._integers = (c_int * 4)()
        u, i, f, p = c_uint, c_int, c_float, c_void_p
        self.Enable = self.function("Enable", u)
        self.Disable = self.function("Disable", u)
        self.IsEnabled = self.function("IsEnabled", u, result=ctypes.c_bool)
        self.Flush = self.function("Flush")
        self.GetIntegerv = self.function("GetIntegerv", u, p)
        self.ColorMask = self.function("ColorMask", *[ctypes.c_bool] * 4)
        self.DepthMask = self.function("DepthMask", ctypes.c_bool)
        self.DepthFunc = self.function("DepthFunc", u)
        self.CullFace = self.function("CullFace", u)
        self.FrontFace = self.function("FrontFace", u)
        self.PolygonMode = self.function("PolygonMode", u, u)
        self.PolygonOffset = self.function("PolygonOffset", f, f)
        self.BlendFuncSeparate = self.function("BlendFuncSeparate", u, u, u, u)
        self.BlendEquationSeparate = self.function("BlendEquationSeparate", u, u)
        self.ActiveTexture = self.function("ActiveTexture", u)
        self.BindTexture = self.function("BindTexture", u, u)
        self.BindSampler = self.function("BindSampler", u, u)
        self.GenTextures = self.function("GenTextures", i, p)
        self.DeleteTextures = self.function("DeleteTextures", i, p)
        self.PixelStorei = self.function("PixelStorei", u, i)
        self.TexParameteri = self.function("TexParameteri", u, u, i)
        self.TexImage1D = self.function("TexImage1D", u, i, i, i, i, u, u, p)
        self.TexImage2D = self.function("TexImage2D", u, i, i, i, i, i, u, u, p)
        self.TexImage3D = self.function("TexImage3D", u, i, i, i, i, i, i, u, u, p)
        self.CompressedTexImage2D = self.function("CompressedTexImage2D", u, i, u, i, i, i, i, p)
        self.TexSubImage2D = self.function("TexSubImage2D", u, i, i, i, i, i, u, u, p)
        self.GenerateMipmap = self.function("GenerateMipmap", u)
        self.BindFramebuffer = self.function("BindFramebuffer", u, u)
        self.BlitFramebuffer = self.function("BlitFramebuffer", *[i] * 8, u, u)
        self.UseProgram = self.function("UseProgram", u)
        self.Uniform1iv = self.function("Uniform1iv", i, i, p)
        self.CreateProgram = self.function("CreateProgram", result=u)
        self.DeleteProgram = self.function("DeleteProgram", u)
        self.DeleteShader = self.function("DeleteShader", u)
        self.IsProgram = self.function("IsProgram", u, result=ctypes.c_bool)
        self.GetAttachedShaders = self.function("GetAttachedShaders", u, i, p, p)
        self.GenQueries = self.function("GenQueries", i, p)  # moderngl cannot free a query
        self.DeleteQueries = self.function("DeleteQueries", i, p)
        self.BeginQuery = self.function("BeginQuery", u, u)
        self.EndQuery = self.function("EndQuery", u)
        self.GetQueryObjectuiv = self.function("GetQueryObjectuiv", u, u, p)
        self.BindVertexArray = self.function("BindVertexArray", u)
        self.MultiDrawElements = self.function("MultiDrawElements", u, p, u, p, i)
        self.DrawElementsInstanced = self.function("DrawElementsInstanced", u, i, u, p, i)
        self.MapBufferRange = self.function("MapBufferRange", u, ctypes.c_ssize_t, ctypes.c_ssize_t, u, result=p)
        self.UnmapBuffer = self.function("UnmapBuffer", u)
        self.BindBuffer = self.function("BindBuffer", u, u)
        self.BindBufferBase = self.function("BindBufferBase", u, u, u)
        # The loader gives an address for any name at all. The driver profile says which of these may be called.
        self.MultiDrawElementsIndirect = self.function("MultiDrawElementsIndirect", u, u, p, i, i)

    def function(self, name: str, *arguments: Any, result: Any = None) -> Callable[..., Any]:
        prototype = getattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE)(result, *arguments)
        bound: Callable[..., Any] = prototype(self._load(f"gl{name}"))
        return bound

    @contextlib.contextmanager
    def replacing_buffer(self, name: int, size: int) -> Iterator[NDArray[np.uint8]]:
        """The first `size` bytes of a buffer. Its old content is given up, so that no earlier draw is waited for."""
        self.BindBuffer(GL.ARRAY_BUFFER, name)
        start = self.MapBufferRange(GL.ARRAY_BUFFER, 0, size, GL.MAP_WRITE_BIT | GL.MAP_INVALIDATE_BUFFER_BIT)
        if not start:
            raise MemoryError(f"the graphics driver has no room for {size:,} bytes")
        try:
            yield np.frombuffer(memoryview(_ANY_LENGTH.from_address(start)), np.uint8, size)
        finally:
            self.UnmapBuffer(GL.ARRAY_BUFFER)

    def integer(self, name: int) -> int:
        self.GetIntegerv(name, self._integers)
        return int(self._integers[0])

    def switch(self, capability: int, on: bool) -> None:
        (self.Enable if on else self.Disable)(capability)


def address(array: NDArray[Any]) -> int:
    """The caller keeps the array alive until the call has returned."""
    assert array.flags.c_contiguous
    return int(array.__array_interface__["data"][0])
