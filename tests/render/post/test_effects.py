"""Users' full-screen effects, and the bundled ones."""

import numpy as np
import pytest

from engine import LIT, Camera, Feature, InputError, Lighting, Material, PostEffect, Sun
from engine.core.diagnostics import Report
from engine.formats.level.reader import parse_level_file
from engine.loading.records import LevelOptions
from tests.support.gl import FRONT, assert_color, encoded, headless, live_gl_objects, quad, scene_of, shoot
from tests.support.levels import picture, places, wall

GREY = Material(Feature(0), color=(0.4, 0.4, 0.4))
TINT = "uniform vec3 tint = vec3(1.0);\nvec3 effect(vec2 uv) {\n    return scene_color(uv) * tint;\n}\n"


@pytest.fixture
def effect(folder):
    def make(body, head="", **options):
        name = f"own{len(list(folder.path.glob('*.fs')))}.fs"
        return PostEffect(folder.write(name, f"{head}\nvec3 effect(vec2 uv) {{ return {body}; }}\n"), **options)

    return make


def with_effects(scene, *effects):
    scene.effects = list(effects)
    return scene


def test_effects_run_in_order_in_linear_colour_on_the_finished_picture(renderer, effect):
    veil = Material(Feature(0), alpha="blend", opacity=0.5)
    scene = scene_of((quad((-1, 0)), veil), (quad((0, 1), (0, 1)), GREY))
    plain = shoot(renderer, scene)
    assert (shoot(renderer, with_effects(scene, effect("scene_color(uv)"))) == plain).all()
    flip, dim, lift = effect("scene_color(1.0 - uv)"), effect("scene_color(uv) * 0.5"), effect("scene_color(uv) + 0.25")
    seen = shoot(renderer, with_effects(scene, flip, dim, lift))
    assert_color(seen[10, 50], encoded(0.2159 / 2 + 0.25))  # the veil's 128
    assert_color(seen[50, 10], encoded(0.1329 / 2 + 0.25))  # the grey's 102
    assert_color(seen[10, 10], encoded(0.25))
    renderer.unlit = True
    assert (shoot(renderer, scene) == plain).all()


def test_an_effect_knows_its_place_the_size_and_the_time(renderer, effect):
    scene = with_effects(scene_of(), effect("vec3(uv.y, u_resolution.x / 256.0, u_time)", "uniform vec2 u_resolution;"))
    assert_color(shoot(renderer, scene, time=0.5)[15, 3], encoded([48.5 / 64, 0.25, 0.5]))


def test_the_linear_stage_sees_exposed_light_and_leaves_the_rest_as_it_was(renderer, effect):
    veil = quad((-1, -0.5), z=0.01), Material(Feature(0), alpha="blend", opacity=0.5)
    scene = scene_of(
        (quad(y=(0, 1)), Material(LIT, roughness=1)), (quad((0, 1), (-1, 0)), GREY), veil, ambient=(0, 0, 0)
    )
    scene.sun, scene.lighting = Sun((0, 0, 1), (1, 1, 1), 2), Lighting(exposure=1)
    plain = shoot(renderer, scene)
    assert_color(shoot(renderer, with_effects(scene, effect("scene_color(uv)", stage="linear"))), plain)
    dim = effect("scene_color(uv) / 16.0", stage="linear")
    assert_color(shoot(renderer, with_effects(scene, dim))[10, 40], encoded(0.25))


@pytest.mark.parametrize("quality", ["fast", "high"])
def test_depth_is_along_the_view_axis_and_normals_are_the_worlds(effect, quality):
    bumps = Material(LIT, normal_map=np.full((2, 2, 3), (204, 128, 230), np.uint8))  # (0.6, 0, 0.8)
    scene = scene_of((quad((-3, 0), (0, 3), -2), GREY), (quad((0, 1), (0, 1)), bumps))
    with headless(quality=quality) as renderer:
        for camera in FRONT, Camera((0, 0, 1), (0, 0, 0), ortho=2):
            depths = shoot(renderer, with_effects(scene, effect("vec3(scene_depth(uv) / 10.0)")), camera)
            assert_color(depths[[2, 30, 2, 60], [2, 30, 60, 2], 0], encoded([0.3, 0.3, 0.1, 1]))
        tilted = Camera((0.2, 0, 1), (0, 0, 0), fov=90)
        normals = shoot(renderer, with_effects(scene, effect("scene_normal(uv) * 0.5 + 0.5")), tilted)
        assert_color(normals[[20, 20, 60], [20, 44, 2]], encoded([(0.5, 0.5, 1), (0.8, 0.5, 0.9), (0.5, 0.5, 0.5)]))


def test_uniforms_and_images_change_without_a_compile_or_a_leak(renderer, effect):
    head = "uniform float gain = 0.5;\nuniform sampler2D paper;\n#pragma srgb paper"
    own = effect("gain * texture(paper, uv).rgb", head, uniforms={"paper": np.full((2, 2, 3), 188, np.uint8)})
    scene = with_effects(scene_of(), own)
    assert_color(shoot(renderer, scene), encoded(0.25))
    held = live_gl_objects(renderer, 200)
    own.uniforms["gain"], own.uniforms["paper"] = 0.1, np.ones((2, 2, 3))
    assert_color(shoot(renderer, scene), encoded(0.1))
    del own
    assert_color(shoot(renderer, with_effects(scene, effect("vec3(texture(paper, uv))", head))), 255)
    assert live_gl_objects(renderer, 200) == held
    scene.effects[0].uniforms["gain"] = 1, 2
    scene.effects[0].shader = effect("vec3(gain)", head).shader
    with pytest.warns(UserWarning, match=r"\.fs:1: error: cannot set uniform 'gain'"):
        assert_color(shoot(renderer, scene), 0)


def test_the_bundled_effects(renderer):
    scene = scene_of((quad((-0.5, 0.5), (-0.5, 0.5)), GREY), background=(1, 1, 1))
    inked = shoot(renderer, with_effects(scene, PostEffect("outline", {"width": 2, "color": (1, 0, 0)})))
    assert inked[32, 14:20, 1].tolist() == [255, 255, 0, 0, 102, 102]
    assert (inked[..., 1] == 0).sum() == 32**2 - 28**2
    darkened = shoot(renderer, with_effects(scene, PostEffect("vignette")))
    assert_color(darkened[[32, 0], [32, 0], 0], [102, 188])
    blocks = shoot(renderer, with_effects(scene, PostEffect("pixelate", {"size": 32})))
    assert_color(blocks, encoded(0.75 + 0.1329 / 4))
    with_effects(scene, PostEffect("grain"))
    first, again, later = (shoot(renderer, scene, time=time)[16:48, 16:48] for time in (1, 1, 2))
    assert (first == again).all() and (first != later).mean() > 0.8
    assert abs(first.mean() - 102) < 1 and 4 < first.std() < 8
    with pytest.raises(InputError, match="did you mean 'outline'"):
        PostEffect("outlines")


def test_an_outline_follows_a_crease_and_not_a_slope(renderer):
    scene = scene_of((quad((-9, 0), (-9, 9), (-9, 0)), GREY), (quad((0, 9), (-9, 9), (0, -9)), GREY))
    inked = shoot(renderer, with_effects(scene, PostEffect("outline")), Camera((0, 0, 2), (0, 0, 0), fov=50))
    assert set((inked[..., 0] == 0).nonzero()[1]) == {31}


@pytest.fixture
def level(folder):
    folder.write("shaders/tint.fs", '#include "more.glsl"\n' + TINT)
    folder.write("shaders/more.glsl", "// nothing yet\n")
    body = '<effect shader="tint">\n<uniform name="tint" value="1 0.5 0"/>\n</effect>'
    folder.write("wall.obj", wall(x=50))
    camera = '<model file="wall.obj"/><camera eye="0 0 1" target="0 0 0"/>'
    return folder.level(f"{body}\n{camera}", 'version="1" background="1 1 1"')


def test_a_level_reloads_an_effect_and_its_includes(renderer, folder, level):
    loader = folder.loader("level.xml")
    assert_color(shoot(renderer, loader.load().scene), (255, 188, 0))
    assert folder / "shaders/more.glsl" in loader.watched
    folder.write("shaders/more.glsl", "#define scene_color(uv) vec3(0.5)\n")
    assert_color(shoot(renderer, loader.load().scene), encoded([0.5, 0.25, 0]))


@pytest.mark.parametrize(
    ("file", "old", "new", "place"),
    [
        ("shaders/tint.fs", "* tint", "* tnit", "tint.fs:4: error: "),
        ("shaders/tint.fs", "(uv) *", "(uv *", "tint.fs:4: error: this '(' is never closed"),
        ("shaders/tint.fs", "vec3 effect", "vec4 effect", "tint.fs:3: error: the effect must be declared as"),
        ("shaders/tint.fs", "return", "discard; return", "tint.fs:4: error: an effect cannot discard"),
        ("shaders/tint.fs", "uniform", "out vec4 pixel; uniform", "tint.fs:2: error: an effect has no 'out'"),
        ("shaders/more.glsl", "// nothing yet", "//\nfloat bad = vec2(0.5);", "more.glsl:2: error: "),
        ("level.xml", 'shader="tint"', 'shader="tnit"', "level.xml:2: error: there is no tnit.fs"),
        ("level.xml", "1 0.5 0", "1 0.5", "level.xml:3: error: value=\"1 0.5\" does not fit 'tint'"),
    ],
)
def test_a_broken_effect_is_left_out_and_told_at_the_users_line(cli, folder, level, file, old, new, place):
    folder.write(file, (folder / file).read_text().replace(old, new))
    drawn = cli("render", level, "-o", folder / "out.png", "--size", "8x8", "--quality", "fast")
    assert drawn.status == 0 and drawn.stderr.count(place) == 1
    assert_color(picture(folder / "out.png"), 255)
    if "tnit" in new:
        checked = cli("check", level)
        assert checked.status == 1 and place in checked.stderr


def test_a_uniform_that_the_effect_lacks_is_a_warning(folder, level):
    folder.write("level.xml", level.read_text().replace('name="tint"', 'name="tints"'))
    [warning] = folder.load("level.xml").warnings
    assert places([warning]) == [("level.xml", 3)] and "did you mean 'tint'" in warning.message


def test_an_edit_of_numbers_or_order_needs_no_load(renderer, folder, level):
    loaded, text = folder.load("level.xml"), level.read_text()

    def edited(old, new):
        return loaded.apply(parse_level_file(text.replace(old, new), level, Report()), LevelOptions()).is_exact

    assert edited("1 0.5 0", "0 0.25 1")
    assert_color(shoot(renderer, loaded.scene), encoded([0, 0.25, 1]))
    assert not edited("1 0.5 0", "red") and not edited("<model", '<effect shader="grain"/><model')
