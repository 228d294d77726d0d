"""The renderer inside a program that has its own window, moderngl context and drawing.

python own_window.py LEVEL [FRAMES]
"""

import itertools
import math
import sys

import glfw
import moderngl
import numpy as np

from engine import Camera, Renderer, load_level

scene = load_level(sys.argv[1])
frames = range(int(sys.argv[2])) if len(sys.argv) > 2 else itertools.count()
low, high = scene.bounds()
centre, reach = (low + high) / 2, float(np.linalg.norm(high - low))

if not glfw.init():
    sys.exit("no display")
glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 3)
glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 3)
glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
window = glfw.create_window(800, 450, "My game", None, None)
glfw.make_context_current(window)
ctx = moderngl.create_context()

crosshair = ctx.vertex_array(
    ctx.program(
        """#version 330 core
        const vec2 ends[4] = vec2[4](vec2(-1, 0), vec2(1, 0), vec2(0, -1.8), vec2(0, 1.8));
        void main() { gl_Position = vec4(0.03 * ends[gl_VertexID], -1, 1); }""",
        """#version 330 core
        out vec4 color;
        void main() { color = vec4(1); }""",
    ),
    [],
)

with Renderer(ctx) as renderer:
    for _ in frames:
        if glfw.window_should_close(window):
            break
        time = glfw.get_time()
        ctx.screen.viewport = (0, 0, *glfw.get_framebuffer_size(window))  # moderngl does not follow a resize
        eye = centre + reach * np.array([math.sin(time / 5), 0.5, math.cos(time / 5)])
        stats = renderer.render(scene, Camera(eye=eye, target=centre), time)
        crosshair.render(moderngl.LINES, vertices=4)
        glfw.swap_buffers(window)
        glfw.poll_events()
    print(f"{stats.triangles} triangles in the last frame, {ctx.error}")
glfw.terminate()
