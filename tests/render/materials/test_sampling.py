"""UV sets, colour spaces, filters, sprite sheets and what anti-aliasing does to varyings."""

import dataclasses
import re

import numpy as np
import pytest

from engine import LIT, TEXTURED, Camera, Feature, Material, Mesh, Sun
from engine.core.material_schema import MAPS
from engine.render.materials.sampler_budget import fragment_samplers, sampler_warnings, within_sampler_limit
from engine.scene.textures.texture import as_texture
from engine.shading.assemble import assemble
from engine.shading.features import Option
from engine.shading.variant import Variant
from tests.support.gl import assert_color, headless, quad, scene_of, shader_files, shoot

FLAT = Feature(0)
RED_BLUE = np.array([[(255, 0, 0), (0, 0, 255)]], np.uint8)
SLANTED = Camera(eye=(0, -1.2, 0.6), target=(0, 0, 0), fov=70)
MIRRORED = [(1, 0), (0, 0), (0, 1), (1, 1)]


@pytest.fixture(scope="module")
def smooth():
    with headless(quality="high") as renderer:
        yield renderer


def texture(source, **settings):
    return dataclasses.replace(as_texture(source), **settings)


def hook(folder, body, head="", vs=None):
    stages = {"fs": f"{head}\nvoid surface(inout Surface s) {{ {body} }}"} | ({"vs": vs} if vs else {})
    return shader_files(folder, **stages)


@pytest.mark.parametrize(("main_set", "map_set"), [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_the_texture_and_a_map_each_take_their_own_uv_set(renderer, main_set, map_set):
    main = texture(np.array([[(255, 0, 0), (0, 0, 0)]], np.uint8), uv_set=main_set)
    glow = texture(np.array([[(0, 255, 0), (0, 0, 0)]], np.uint8), uv_set=map_set)
    material = Material(TEXTURED, texture=main, emissive=(1, 1, 1), emissive_map=glow, filter="nearest")
    left = shoot(renderer, scene_of((quad(uvs2=MIRRORED), material)))[32, 16]
    assert_color(left, (255 * (1 - main_set), 255 * (1 - map_set), 0))


def test_a_hook_sees_the_second_uvs_and_the_linear_vertex_colour(renderer, tmp_path):
    material = Material(FLAT, shader=hook(tmp_path, "s.color = vec3(step(0.5, s.uv2.x), s.vertex_color.ga);"))
    picture = shoot(renderer, scene_of((quad(uvs2=MIRRORED, colors=[(0, 0.5, 0, 0.5)] * 4), material)))
    assert_color(picture[32, [16, 48]], [(255, 128, 188), (0, 128, 188)])


@pytest.mark.parametrize(("is_linear", "middle"), [(False, 127.5), (True, 188)])
def test_the_middle_of_a_ramp_of_vertex_colours(renderer, is_linear, middle):
    ramp = quad(colors=[(0, 0, 0), (1, 1, 1), (1, 1, 1), (0, 0, 0)])
    picture = shoot(renderer, scene_of((ramp, Material(FLAT, linear_vertex_colors=is_linear))))
    assert_color(picture[32, 31:33].mean(axis=0), middle)


def test_an_emissive_map_filters_in_linear_light(renderer):
    material = Material(FLAT, color=(0, 0, 0), emissive=(1, 1, 1), emissive_map=np.array([[0, 255]], np.uint8))
    assert_color(shoot(renderer, scene_of((quad(), material)))[32, 31:33].mean(axis=0), 188, 2)


@pytest.mark.parametrize(
    ("srgb", "pragma", "seen"), [(False, "", 188), (True, "", 128), (False, "#pragma srgb own", 128)]
)
def test_an_srgb_sampler_returns_linear_colour(renderer, tmp_path, srgb, pragma, seen):
    shader = hook(tmp_path, "s.color = texture(own, s.uv).rgb;", f"{pragma}\nuniform sampler2D own;")
    material = Material(FLAT, shader=shader, uniforms={"own": texture(np.full((2, 2), 128, np.uint8), srgb=srgb)})
    assert_color(shoot(renderer, scene_of((quad(), material)))[32, 32], seen)


@pytest.mark.parametrize(
    ("min_filter", "mip_filter", "values"),
    [("nearest", "none", {0, 255}), ("nearest", "nearest", {188}), (None, None, {188})],
)
def test_a_minifying_filter_holds(renderer, min_filter, mip_filter, values):
    stripes = np.tile(np.array([0, 255], np.uint8), (256, 128))
    picture = texture(stripes, filter="linear", min_filter=min_filter, mip_filter=mip_filter)
    seen = shoot(renderer, scene_of((quad((-1.1, 1.2)), Material(TEXTURED, texture=picture))))
    assert set(np.unique(seen).tolist()) == values


def test_a_cutoff_over_one_drops_everything(renderer, smooth):
    ramp = np.array([[(255, 0), (255, 255)]], np.uint8)
    scene = scene_of((quad(), Material(TEXTURED, texture=ramp, alpha="mask", alpha_cutoff=1.001)))
    assert not shoot(renderer, scene).any()
    assert not shoot(smooth, scene).any()


@pytest.mark.parametrize("texel", [(204, 128, 230, 255), (204, 128, 0, 255), (255, 128, 0, 204), (128, 128, 128, 204)])
def test_normal_maps_as_engines_pack_them(renderer, texel):
    material = Material(LIT, color=(0.8, 0.8, 0.8), normal_map=np.tile(np.array(texel, np.uint8), (4, 4, 1)))
    scene = scene_of((quad(), material))
    scene.sun, scene.ambient = Sun((0.6, 0, 0.8), (1, 1, 1)), (0, 0, 0)  # the map's normal points at it
    assert_color(shoot(renderer, scene)[32, 32], 204)


def small_tiles():
    """Tilted triangles a few pixels wide, whose UVs stay inside the middle of three texels."""
    corners = np.random.default_rng(3).uniform(-0.9, 0.9, (60, 1, 3)) * (1, 1, 0) + [
        (0, 0, 0),
        (0.1, 0.03, 0),
        (0, 0.1, 0),
    ]
    return Mesh(corners.reshape(-1, 3), np.arange(180).reshape(-1, 3), uvs=[(0.336, 0), (0.664, 0), (0.336, 1)] * 60)


def test_anti_aliasing_reads_no_neighbouring_tile(smooth):
    atlas = texture(np.array([[(255, 0, 0), (0, 255, 0), (255, 0, 0)]], np.uint8), filter="nearest", mip_filter="none")
    picture = shoot(smooth, scene_of((small_tiles(), Material(TEXTURED, texture=atlas))), SLANTED)
    assert (picture[..., 0].max(), picture[..., 1].max()) == (0, 255)


def test_anti_aliasing_keeps_a_hooks_varying_in_range(smooth, tmp_path):
    vertex = "out float part;\nvoid vertex(inout Vertex v) { part = 1.0 + 0.2 * v.uv.y; }"
    shader = hook(tmp_path, "s.color = vec3(part < 0.999 || part > 1.201, 1, 0);", "in float part;", vertex)
    picture = shoot(smooth, scene_of((small_tiles(), Material(FLAT, shader=shader))), SLANTED)
    assert (picture[..., 0].max(), picture[..., 1].max()) == (0, 255)


def test_each_frame_of_a_sheet_shows_alone(renderer, smooth):
    colors = np.array([(32 * n, 255 - 32 * n, 255 * (n % 2)) for n in range(8)], np.uint8)
    sheet = colors.reshape(2, 4, 3).repeat(16, axis=0).repeat(16, axis=1)
    scene = scene_of((quad(), Material(TEXTURED, texture=sheet, frames=(4, 2), frame_rate=24)))
    far = Camera(eye=(0, 0, 16), target=(0, 0, 0), fov=90)
    for each in (renderer, smooth):
        for frame in (*range(9), 24 * 86_400 + 3):
            assert_color(shoot(each, scene, time=(frame + 0.5) / 24), colors[frame % 8])
        assert_color(shoot(each, scene, far, 5.5 / 24)[31:33, 31:33], colors[5])


@pytest.mark.parametrize(("mode", "frames"), [("once", [0, 1, 2, 2, 2]), ("pingpong", [0, 1, 2, 1, 0])])
def test_a_sheet_follows_the_animation_mode(renderer, mode, frames):
    material = Material(TEXTURED, texture=np.array([[0, 1, 2]], np.uint8) * 100, frames=(3, 1), animation_mode=mode)
    scene = scene_of((quad(), material))
    assert [shoot(renderer, scene, time=step / 10)[32, 32, 0] for step in range(5)] == [100 * n for n in frames]


def test_the_maps_of_a_sheet_play_with_it_but_a_light_map_does_not(renderer):
    material = Material(TEXTURED, texture=np.full((1, 2, 3), (0, 255, 0), np.uint8), frames=(2, 1), filter="nearest")
    material.emissive, material.emissive_map, material.light_map = (1, 1, 1), RED_BLUE, np.array([[0, 255]], np.uint8)
    scene = scene_of((quad(), material))
    assert_color(shoot(renderer, scene)[32, [16, 48]], [(255, 0, 0), (255, 255, 0)])
    assert_color(shoot(renderer, scene, time=0.1)[32, [16, 48]], [(0, 0, 255), (0, 255, 255)])


def test_a_discard_waits_for_the_lookups_after_it(renderer, tmp_path):
    shader = hook(tmp_path, "if (s.uv.x < 0.5) discard; s.color = texture(texture, s.uv).bgr;")
    material = Material(TEXTURED, texture=RED_BLUE, filter="nearest", shader=shader)
    scene = scene_of((quad(), material), background=(0, 1, 0))
    assert_color(shoot(renderer, scene)[32, [16, 48]], [(0, 255, 0), (255, 0, 0)])
    code = re.sub("//.*", "", assemble(renderer.variant(scene, material)).fragment)
    assert re.findall(r".*\bdiscard\b.*", code) == ["    if (dropped) discard;"]


def test_a_loop_that_only_a_discard_ends_still_ends(renderer, tmp_path):
    body = "float x = s.uv.x; while (x < 0.5) { if (x < 0.5) discard; } s.color = vec3(1.0 + 0.0 * fwidth(x));"
    assert_color(
        shoot(renderer, scene_of((quad(), Material(FLAT, shader=hook(tmp_path, body)))))[32, [16, 48], 0], (0, 255)
    )


def test_a_variant_declares_only_the_maps_that_it_has():
    assert fragment_samplers(Variant(TEXTURED)) == 1
    assert fragment_samplers(Variant(TEXTURED, Option.EMISSIVE_MAP)) == 2


def test_the_least_important_maps_go_when_samplers_run_out(renderer, tmp_path):
    material = Material(LIT | TEXTURED, texture=RED_BLUE, transmission=0.5, clearcoat=1, sheen=1, roughness=0.5)
    for name in MAPS:
        setattr(material, name, RED_BLUE)
    scene = scene_of((quad(), material))
    assert shoot(renderer, scene).any()
    variant = renderer.variant(scene, material)
    trimmed = within_sampler_limit(variant, 16)
    assert fragment_samplers(trimmed) == 16 < fragment_samplers(variant)
    assert Option.NORMAL_MAP in trimmed.options
    assert Option.SHEEN_ROUGHNESS_MAP not in trimmed.options
    assert "macOS has 16" in str(*sampler_warnings(material, variant, tmp_path, 1))


def test_a_sampler_that_is_read_but_never_set_is_reported(tmp_path):
    head = "uniform sampler2D given, idle, optional;\nuniform sampler2D forgotten;\nuniform bool optional_is_set;"
    body = "s.color = (texture(given, s.uv) + texture(optional, s.uv) + texture(forgotten, s.uv)).rgb;"
    material = Material(shader=hook(tmp_path, body, head), uniforms={"given": RED_BLUE})
    [warning] = sampler_warnings(material, Variant(fragment=material.shader.fragment), tmp_path, 1)
    assert (warning.line, "'forgotten'" in warning.message) == (2, True)
