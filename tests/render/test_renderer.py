import gc
import subprocess
import sys
from dataclasses import replace

import moderngl
import numpy as np
import pytest

import engine
from engine import LIT, SHADOWED, TEXTURED, Camera, Feature, InputError, Material, Renderer, Scene
from engine.scene.transforms import placements
from tests.support.gl import FRONT, assert_color, headless, live_gl_objects, quad, scene_of, shader_files, shoot

TINT = """uniform vec3 tint = vec3(0, 0, 1);
uniform float gains[2];
out vec4 color;
void main() { color = vec4(tint + gains[1], 1); }"""


def test_importing_the_package_starts_no_gl_and_every_public_name_loads():
    script = "import sys, engine; engine.Scene, engine.Material; print({'moderngl', 'glfw'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
    assert all(getattr(engine, name) is not None for name in engine.__all__)


def test_the_picture_comes_top_row_first():
    with headless(6, 4) as renderer:
        renderer.render(scene_of((quad(x=(-2, 2), y=(0, 1)), Material(Feature(0))), background=(1, 0, 0)), FRONT)
        pixels = renderer.read()
    assert (pixels.shape, pixels.dtype) == ((4, 6, 4), np.uint8)
    assert pixels[:, 0].tolist() == [[255] * 4] * 2 + [[255, 0, 0, 255]] * 2


def test_an_empty_scene_draws_its_background(renderer):
    assert renderer.render(Scene(background=(0, 1, 0))).draw_calls == 0
    assert_color(renderer.read()[..., :3], (0, 255, 0))


def test_uniforms_change_without_a_compile_and_never_leak_between_materials(renderer, tmp_path):
    shader = shader_files(tmp_path, fs=TINT)
    own, unset = Material(shader=shader, uniforms={"tint": (1, 0, 0)}), Material(shader=shader)
    scene = scene_of((quad(x=(-1, 0)), own), (quad(x=(0, 1)), unset))
    assert shoot(renderer, scene)[32, [8, 56]].tolist() == [[255, 0, 0], [0, 0, 255]]
    built = renderer.shaders.misses
    own.uniforms.update(tint=np.array([0, 1, 0]), gains=[9, 0.2])
    assert shoot(renderer, scene)[32, [8, 56]].tolist() == [[51, 255, 51], [0, 0, 255]]
    own.uniforms.clear()
    assert_color(shoot(renderer, scene), (0, 0, 255))
    assert (renderer.shaders.misses, renderer.render(scene).late_compiles) == (built, 0)


def test_a_value_that_does_not_fit_names_its_declaration_and_can_be_mended(renderer, tmp_path):
    material = Material(shader=shader_files(tmp_path, fs=TINT), uniforms={"tint": (1, 0)}, name="paint")
    scene = scene_of((quad(), material))
    with pytest.raises(InputError, match=r"own\.fs:1: error: .*'tint' of material 'paint'.* vec3.* 2 numbers"):
        renderer.render(scene)
    assert [failed for failed, _ in renderer.problems(scene)] == [material]
    material.uniforms["tint"] = (1, 0, 1)
    assert_color(shoot(renderer, scene), (255, 0, 255))


@pytest.mark.parametrize("quality", ["fast", "high"])
def test_nothing_compiles_when_unseen_materials_come_into_view(renderer, quality):
    renderer.quality, leaf = quality, np.array([[(9, 200, 9, 255), (0, 0, 0, 0)]], np.uint8)
    scene, steps = Scene(), []
    materials = [
        Material(),
        Material(opacity=0.7, roughness=0.2),
        Material(alpha="add"),
        Material(TEXTURED, texture=leaf),
    ]
    for index, material in enumerate(materials):
        scene.add([quad(), quad()], [material, material.copy(lit=False)], placements((0, 0, 50 + index)), radii=[20, 0])
    renderer.prepare(scene, progress=lambda done, total: steps.append(done / total))
    assert steps == sorted(steps)
    assert steps[-1] == 1
    built = renderer.shaders.misses
    for z in (1, 60, 100):
        stats = renderer.render(scene, Camera(eye=(0, 0, z), target=(0, 0, 0)))
        assert (stats.objects_drawn, stats.variants_compiled, stats.late_compiles) == (4 * (z > 1), built, 0)


@pytest.mark.parametrize("quality", ["fast", "high"])
@pytest.mark.parametrize("mode", ["direct", "full"])
def test_the_frame_after_an_error_at_any_step_of_the_warm_up_is_right(quality, mode):
    scene = scene_of((quad((-1, 0)), Material(LIT | SHADOWED)), (quad((0, 1)), Material(LIT, opacity=0.5)))
    scene.lighting.mode, steps = mode, []
    with headless(quality=quality) as renderer:
        renderer.prepare(scene, progress=lambda done, _: steps.append(done))
        expected = shoot(renderer, scene)
    for step in steps:

        def fail(done, _, step=step):
            if done == step:
                raise MemoryError

        with headless(quality=quality) as renderer:
            with pytest.raises(MemoryError):
                renderer.prepare(scene, progress=fail)
            assert (shoot(renderer, scene) == expected).all()


def test_a_material_that_was_not_prepared_counts_as_a_late_compile(renderer):
    scene = scene_of((quad(), Material(LIT)))
    assert renderer.render(scene, FRONT).late_compiles == 0
    scene.add(quad(z=0.1), Material(Feature(0)))
    assert renderer.render(scene, FRONT).late_compiles == 1
    scene.add(quad(z=0.2), Material(SHADOWED))
    renderer.prepare(scene)
    assert renderer.render(scene, FRONT).late_compiles == 1


@pytest.mark.parametrize("quality", ["fast", "high"])
def test_it_draws_colour_and_depth_into_a_users_framebuffer_and_restores_their_state(renderer, quality):
    ctx = renderer.ctx
    depth = ctx.depth_texture((40, 32))
    target = ctx.framebuffer([ctx.texture((40, 32), 4)], depth)
    target.clear(0, 0, 1, 1)
    target.viewport = (8, 0, 32, 32)
    ctx.enable_only(moderngl.BLEND | moderngl.CULL_FACE)
    ctx.front_face = "cw"
    camera = Camera(eye=(0, 0, 1), target=(0, 0, 0), fov=90, near=0.5, far=2)
    with Renderer(ctx, quality=quality) as guest:
        guest.render(scene_of((quad(y=(0, 1)), Material(Feature(0), color=(1, 0, 0)))), camera, target=target)
        assert guest.read()[[0, -1], 0, :3].tolist() == [[255, 0, 0], [0, 0, 0]]
    assert ctx.fbo is target
    colors = np.frombuffer(target.read(), np.uint8).reshape(32, 40, 3)
    assert colors[-1, [7, 8]].tolist() == [[0, 0, 255], [255, 0, 0]]
    depths = np.frombuffer(depth.read(), np.float32).reshape(32, 40)
    assert depths[[-1, 0], 20] == pytest.approx([2 / 3, 1])
    gl = renderer._device.gl
    assert [gl.IsEnabled(switch) for switch in (0x0BE2, 0x0B44, 0x0B71)] == [True, True, False]
    assert gl.integer(0x0B46) == 0x0900


def test_a_users_framebuffer_of_the_same_format_gets_colour_and_depth_too(renderer):
    depth = renderer.ctx.depth_texture((8, 8))
    target = renderer.ctx.framebuffer([renderer.ctx.renderbuffer((8, 8))], depth)
    scene = scene_of(
        (quad(y=(0, 1)), Material(Feature(0), color=(1, 0, 0), opacity=0.5)), (quad(y=(-1, 0)), Material())
    )
    renderer.render(scene, Camera(eye=(0, 0, 1), target=(0, 0, 0), fov=90, near=0.5, far=2), target=target)
    assert_color(renderer.read()[:4, :, :3], (128, 0, 0))
    assert np.frombuffer(depth.read(), np.float32)[[0, -1]] == pytest.approx([2 / 3, 1])


def test_a_released_renderer_leaves_no_gl_object_even_after_a_failed_compile(renderer, tmp_path):
    target = renderer.ctx.simple_framebuffer((16, 16))
    before = live_gl_objects(renderer)
    with Renderer(renderer.ctx, quality="high") as guest:
        scene = Scene()
        scene.add(quad(), Material(LIT | TEXTURED | SHADOWED, texture=np.ones((4, 4)), opacity=0.8))
        guest.render(scene, target=target)
        scene.add(quad(), Material(shader=shader_files(tmp_path, fs="void main() { missing(); }")))
        assert guest.problems(scene)
        with pytest.raises(RuntimeError, match="nothing"):
            renderer.read()
    assert live_gl_objects(renderer) == before
    with pytest.raises(RuntimeError, match="released"):
        guest.render(scene)


def test_what_no_living_scene_uses_is_freed_and_the_rest_is_reused(renderer):
    mesh, material = quad(), Material(TEXTURED, texture=np.ones((4, 4)))
    renderer.render(scene_of((mesh, material)))
    before, built = live_gl_objects(renderer), renderer.shaders.misses
    other = scene_of((quad(), Material(LIT | TEXTURED, texture=np.zeros((4, 4)))), (mesh, material))
    renderer.render(other)
    assert live_gl_objects(renderer) != before
    del other
    gc.collect()
    uploads = renderer._resources.textures.uploads
    renderer.render(scene_of((mesh, material.copy())))
    assert live_gl_objects(renderer) == before
    assert (renderer.shaders.misses, renderer._resources.textures.uploads) == (built + 1, uploads)


def test_two_headless_renderers_work_side_by_side(renderer):
    red, green = (scene_of((quad(), Material(Feature(0), color=color))) for color in np.eye(3)[:2])
    with headless() as second:
        renderer.render(red, FRONT)
        second.render(green, FRONT)
        assert_color(renderer.read()[..., :3], (255, 0, 0))
        assert_color(second.read()[..., :3], (0, 255, 0))
    assert_color(shoot(renderer, green), (0, 255, 0))


def test_an_impossible_size_or_option_is_refused():
    with pytest.raises(InputError, match="cannot draw 100000x10 pixels"):
        Renderer.headless(100_000, 10)
    with pytest.raises(ValueError, match="quality must be one of 'fast', 'high'"):
        Renderer.headless(8, 8, quality="best")


@pytest.mark.skipif(not sys.platform.startswith("linux"), reason="EGL is used on Linux")
def test_missing_egl_says_what_to_install(tmp_path, monkeypatch):
    (tmp_path / "one.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    monkeypatch.setenv("GLCONTEXT_LINUX_LIBEGL", "libAbsent.so")
    command = [sys.executable, "-m", "engine", "render", tmp_path / "one.obj", "-o", tmp_path / "one.png"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "apt install libegl1" in done.stderr


def test_the_last_frames_target_may_be_released(renderer):
    scene = scene_of((quad(), Material()))
    for target in [renderer.ctx.simple_framebuffer((64, 64)) for _ in range(2)]:
        renderer.render(scene, FRONT, target=target)
        assert renderer.ctx.error == "GL_NO_ERROR"
        target.release()


@pytest.mark.parametrize("quality", ["fast", "high"])
@pytest.mark.parametrize("is_users_target", [False, True])
def test_a_picture_is_read_top_row_first_with_or_without_mesas_help(renderer, quality, is_users_target):
    renderer.quality, device = quality, renderer._device
    target = renderer.ctx.simple_framebuffer((64, 64)) if is_users_target else None
    renderer.render(scene_of((quad(y=(0, 1)), Material(Feature(0), color=(1, 0, 0)))), FRONT, target=target)
    for pack_invert in (device.profile.pack_invert, False):
        device.profile = replace(device.profile, pack_invert=pack_invert)
        picture = renderer.read()
        assert picture.flags.c_contiguous
        assert (picture[:32, :, 0] == 255).all() and not picture[32:, :, 0].any()
    if target:  # the program's own reads are left as they were
        assert target.read()[:3] == bytes(3)


def test_an_early_picture_is_the_real_one_and_leaves_the_rest_to_be_warmed(renderer):
    scene = scene_of((quad(), Material(color=(1, 0.5, 0))), (quad(z=9), Material(opacity=0.5, two_sided=True)))
    renderer.draw_early(scene, FRONT, renderer.ctx.simple_framebuffer((64, 64)))
    early = renderer.read()[..., :3]
    assert (shoot(renderer, scene) == early).all() and early.any()
    stats = renderer.render(scene, Camera(eye=(0, 0, 12), target=(0, 0, 0)))
    assert (stats.objects_drawn, stats.late_compiles) == (2, 0)


def test_a_draft_is_unlit_and_leaves_nothing_behind(renderer):
    scene, target = scene_of((quad(), Material(color=(1, 0.5, 0)))), renderer.ctx.simple_framebuffer((8, 8))
    scene.sun, scene.ambient = None, (0, 0, 0)
    before = live_gl_objects(renderer)
    renderer.draw_draft(scene, FRONT, target)
    assert_color(np.frombuffer(target.read(), np.uint8).reshape(-1, 3), (255, 128, 0))
    assert live_gl_objects(renderer) == before
    assert_color(shoot(renderer, scene)[32, 32], 0)
