"""Users' shaders through the real renderer, against values worked out by hand."""

import numpy as np
import pytest

from engine import CASTS_SHADOW, LIT, SHADOWED, TEXTURED, Camera, Feature, Material, Mesh, Scene, Sun
from engine.core.diagnostics import InputError
from engine.scene.animation.flipbook import Animation
from engine.scene.environment import Fog
from tests.support.gl import quad, shoot
from tests.support.glsl import OLD_SHADERS, SQUARE_ON, at, write

FLAT = Feature(0)
PLACE = "gl_Position = u_projection * u_view * model_matrix() * vec4(in_position, 1.0);"


def square(size=1.0, z=0.0, **attributes):
    return quad((-size, size), (-size, size), z, **attributes)


def image(*colors):
    """One row of texels."""
    return np.array([colors], np.uint8)


def near(*expected):
    return pytest.approx(expected, abs=1.01)


@pytest.fixture
def shader(tmp_path):
    def files(vertex=None, fragment=None):
        for name, text in (("a.vs", vertex), ("a.fs", fragment)):
            if text:
                write(tmp_path / name, text)
        return tmp_path / "a"

    return files


@pytest.fixture
def draw(renderer):
    def pixels(shader, features=FLAT, *, time=0.0, mesh=None, transform=None, world=None, **attributes):
        scene = Scene(background=(0, 0, 0))
        scene.sun, scene.ambient = Sun(direction=(0, 0, 1), color=(1, 1, 1)), (0, 0, 0)
        for name, value in (world or {}).items():
            setattr(scene, name, value)
        transforms = [np.eye(4) if transform is None else transform]
        scene.add(mesh or square(), Material(features, shader=shader, **attributes), transforms=transforms)
        return shoot(renderer, scene, SQUARE_ON, time=time)

    return pixels


def test_a_surface_hook_is_lit_and_encoded(draw, shader):
    hook = shader(fragment="void surface(inout Surface s) { s.color = vec3(0.5, 0.0, 0.0); s.normal = vec3(4, 0, 3); }")
    assert at(draw(hook, LIT)) == near(149, 0, 0)  # 0.5 x 3/5 is 0.3, which is 149 in sRGB


def test_hooks_share_a_varying_and_an_include(draw, shader, tmp_path):
    write(tmp_path / "half.glsl", "float halved(float x) { return x / 2.0; }")
    hooks = shader(
        '#include "half.glsl"\nout float k; void vertex(inout Vertex v) { k = halved(1.0); v.position *= k; }',
        '#include "half.glsl"\nin float k; void surface(inout Surface s) { s.color = vec3(halved(k), 0, 1); }',
    )
    pixels = draw(hooks)
    assert (at(pixels, 0.4), at(pixels, 0.6)) == (near(137, 0, 255), (0, 0, 0))


@pytest.mark.parametrize(("features", "expected"), [(FLAT, 0), (LIT, 51), (TEXTURED, 102), (LIT | SHADOWED, 255)])
def test_feature_defines_reach_a_whole_stage(draw, shader, features, expected):
    text = "".join(
        f"#ifdef {name}\nc.r += {value};\n#endif\n"
        for name, value in (("LIT", 0.2), ("TEXTURED", 0.4), ("SHADOWED", 0.8))
    )
    whole = shader(fragment=f"out vec3 c; void main() {{ c = vec3(0);\n{text} }}")
    assert at(draw(whole, features)) == (expected, 0, 0)


@pytest.mark.parametrize(
    ("vertex", "fragment", "expected"),
    [
        # 128 is 0.216 in linear light.
        (None, "void surface(inout Surface s) { s.color = vec3(texture(texture, s.uv).r < 0.25); }", 255),
        (None, "void surface(inout Surface s) { s.color = vec3(texture(other, s.uv).r); }", 188),
        (None, "out vec4 c; void main() { c = texture(texture, v_uv); }", 128),
        ("void vertex(inout Vertex v) { v.position *= float(texture(texture, v.uv).r < 0.25); }", None, 128),
        (
            f"uniform sampler2D other; void main() {{ {PLACE} gl_Position.z *= texture(other, in_uv).a; }}",
            "void surface(inout Surface s) { s.color = texture(texture, s.uv).rgb; }",
            128,
        ),
    ],
)
def test_texture_is_linear_in_a_hook_and_every_other_sampler_is_raw(draw, shader, vertex, fragment, expected):
    grey = image((128, 128, 128))
    files = shader(vertex, fragment and "uniform sampler2D other;\n" + fragment)
    assert at(draw(files, TEXTURED, texture=grey, uniforms={"other": grey})) == near(*[expected] * 3)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("vec3(u_time / 10.0)", (51, 51, 51)),
        ("u_camera_position / 10.0", (0, 0, 51)),
        ("u_sun_direction * u_sun_color", (0, 0, 255)),
        ("-u_view[3].xyz / u_projection[1][1] / 5.0", (0, 0, 51)),  # 2 away, and the projection doubles
    ],
)
def test_engine_uniforms_need_no_declaration(draw, shader, value, expected):
    assert at(draw(shader(fragment=f"out vec3 c; void main() {{ c = {value}; }}"), time=3602)) == near(*expected)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("v_position + 0.5", (255 * (0.5 + 1 / 64), 255 * (0.5 - 1 / 64), 127.5)),  # the centre of pixel (32, 32)
        ("v_normal", (0, 0, 255)),
        ("vec3(v_uv, 0)", (255 * (0.5 - 1 / 128), 255 * (0.5 - 1 / 128), 0)),  # turned a quarter
        ("v_color.rgb", (51, 102, 153)),
    ],
)
def test_missing_outputs_are_supplied(draw, shader, value, expected):
    files = shader(f"void main() {{ {PLACE} }}", f"out vec3 c; void main() {{ c = {value}; }}")
    turned = np.array([(0, 1, 0, 0), (-1, 0, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)], float)
    assert at(draw(files, mesh=square(colors=[(0.2, 0.4, 0.6, 1)] * 4), transform=turned)) == near(*expected)


def test_declarations_of_other_widths(draw, shader):
    vertex = """
        layout(location = 3) in vec4 in_position;
        out vec3 v_color;
        void main() { v_color = vec3(0.2, 0.4, in_position.w); gl_Position = u_projection * u_view * in_position; }
    """
    assert at(draw(shader(vertex))) == near(51, 102, 255)


def test_a_flat_input_is_not_interpolated(draw, shader):
    pixels = draw(shader(fragment="flat in vec2 v_uv; out vec2 c; void main() { c = v_uv; }"))
    assert {tuple(pixel) for pixel in pixels[..., :3].reshape(-1, 3).tolist()} == {(255, 255, 0), (0, 255, 0)}


@pytest.mark.parametrize(("alpha", "expected"), [("opaque", 255), ("blend", 102), ("mask", 0)])
@pytest.mark.parametrize("output", ["pixel", "gl_FragColor", "gl_FragData[0]"])
def test_a_whole_stage_blends_as_the_material_says(draw, shader, alpha, expected, output):
    declaration = "out vec4 pixel;" if output == "pixel" else ""
    whole = shader(fragment=f"{declaration} void main() {{ {output} = vec4(1, 1, 1, 0.4); return; }}")
    assert at(draw(whole, alpha=alpha)) == near(expected, expected, expected)


@pytest.fixture
def shadow_of(renderer):
    """Which of x = -0.25, 0.25 and 0.75 is dark under a square of side 1 that hangs behind the camera."""

    def dark(shader, time=0.0):
        scene = Scene(background=(0, 0, 0))
        scene.sun = Sun(direction=(0, 0, 1))
        scene.add(square(), Material(SHADOWED))
        scene.add(square(0.5, z=3), Material(CASTS_SHADOW, shader=shader, bounds_padding=1))
        pixels = shoot(renderer, scene, SQUARE_ON, time=time)
        return [at(pixels, x)[0] < 200 for x in (-0.25, 0.25, 0.75)]

    return dark


@pytest.mark.parametrize(
    "vertex",
    [
        "void vertex(inout Vertex v) { v.position.x += u_time; }",
        "void main() { " + PLACE.replace("in_position", "in_position + vec3(u_time, 0, 0)") + " }",
        "void main() { gl_Position = gl_ModelViewProjectionMatrix * (gl_Vertex + vec4(u_time, 0.0, 0.0, 0.0)); }",
    ],
    ids=["hook", "whole", "legacy"],
)
def test_shadows_sway_with_their_casters(shadow_of, shader, vertex):
    assert shadow_of(shader(vertex)) == [True, True, False]
    assert shadow_of(shader(vertex), time=0.5) == [False, True, True]


@pytest.mark.parametrize(
    "fragment",
    [
        "void surface(inout Surface s) { if (s.uv.x < 0.5) discard; }",
        "out vec4 c; void main() { if (v_uv.x < 0.5) discard; c = vec4(1); }",
        "void main() { if (gl_TexCoord[0].s < 0.5) discard; gl_FragColor = gl_Color; }",
    ],
    ids=["hook", "whole", "legacy"],
)
def test_discard_holds_in_shadows(shadow_of, shader, fragment):
    assert shadow_of(shader(fragment=fragment)) == [False, True, False]


@pytest.mark.parametrize(
    ("vertex", "fragment"),
    [
        (None, "void surface(inout Surface s) { s.color = texture(texture, s.uv).rgb; }"),
        (None, "out vec4 c; void main() { c = texelFetch(texture, textureSize(texture, 0) - 1, 0); }"),
        (
            None,
            "#define T texture\nvec4 f(sampler2D s) { return texture2DProj(s, vec3(1)); }"
            "void main() { gl_FragColor = f(T); }",
        ),
        (
            "void vertex(inout Vertex v) { v.color = textureLod(texture, v.uv, 0.0); }",
            "void main() { gl_FragColor = v_color; }",
        ),
        (f"void main() {{ {PLACE} }}", None),
        (
            "void main() { gl_FrontColor = texture2DLod(texture, vec2(0.5), 0.0); gl_Position = ftransform(); }",
            "void main() { gl_FragColor = gl_Color; }",
        ),
    ],
    ids=["surface hook", "whole fragment", "legacy fragment", "vertex hook", "whole vertex", "legacy vertex"],
)
def test_texture_reads_the_current_frame(draw, shader, vertex, fragment):
    colors = [(255, 0, 0), (0, 255, 0), (0, 0, 255)]
    animation = Animation([image(color, color) for color in colors], 100)
    files = shader(vertex, fragment)
    assert [at(draw(files, TEXTURED, animation=animation, time=time)) for time in (0.099, 0.1, 0.25)] == colors


def test_old_phong(draw):
    world = {"sun": Sun(direction=(4, 0, 3), color=(1, 1, 0.5)), "ambient": (0.2, 0.2, 0.2)}
    pixels = draw(OLD_SHADERS / "phong", color=(1, 0.5, 1), world=world)
    assert at(pixels) == at(pixels, 0.9, 0.9) == near(255 * 0.8, 255 * 0.4, 255 * 0.5)  # colour x (0.2 + 0.6 x sun)


def test_old_phong_has_a_highlight_on_a_smooth_material(draw):
    pixels = draw(OLD_SHADERS / "phong", color=(0, 0, 0), roughness=0.2)
    assert (at(pixels), at(pixels, 0.9)) == (near(202, 202, 202), (0, 0, 0))  # 0.8, a 64th off the centre


def test_old_gouraud_counts_the_ambient_light_once_and_the_other_lights_not_at_all(draw):
    world = {"sun": Sun(direction=(0, 4, 3), color=(1, 1, 1)), "ambient": (0.2, 0.2, 0.2)}
    assert at(draw(OLD_SHADERS / "gouraud", color=(1, 0.5, 0), emissive=(0, 0, 0.4), world=world)) == near(
        204, 102, 102
    )


def test_old_toon_under_uneven_scale(draw):
    # A normal of (1, 0, 1), stretched 3 times in x, points to (1, 0, 3): 0.32 towards this sun, which rounds to 1/4.
    tilted = Mesh([(-1, -1, 0), (1, -1, 0), (0, 1, 0)], [(0, 1, 2)], normals=[(0.7071, 0, 0.7071)] * 3)
    world = {"sun": Sun(direction=(1, 0, 0))}
    pixels = draw(OLD_SHADERS / "toon", mesh=tilted, transform=np.diag([3.0, 1, 1, 1]), color=(0.8, 0, 0), world=world)
    assert at(pixels) == near(51, 0, 0)


@pytest.mark.parametrize("stages", [("vs", "fs"), ("fs",)], ids=["pair", "alone"])
def test_old_fog(draw, shader, stages):
    texts = [(OLD_SHADERS / f"fog.{s}").read_text(encoding="utf-8") if s in stages else None for s in ("vs", "fs")]
    world = {"fog": Fog(start=1, end=5, color=(0, 0, 0.8))}
    pixels = draw(shader(*texts), TEXTURED, texture=image((200, 200, 0)), color=(1, 0.5, 1), world=world)
    assert at(pixels) == near(150, 75, 51)  # 2 away is a quarter of the way in


def test_old_fog_shader_is_clear_in_a_scene_with_no_fog(draw):
    for exponential in (False, True):
        pixels = draw(
            OLD_SHADERS / "fog", TEXTURED, texture=image((200, 100, 0)), uniforms={"exponential": exponential}
        )
        assert at(pixels) == near(200, 100, 0)


def test_old_multitexture(draw):
    detail = np.repeat(image((255, 255, 255), (51, 51, 51)), 16, axis=1)
    pixels = draw(OLD_SHADERS / "multitexture", TEXTURED, texture=image((200, 100, 0)), uniforms={"detail": detail})
    assert [at(pixels, x) for x in (-0.75, -0.25, 0.25, 0.75)] == [near(200, 100, 0), near(40, 20, 0)] * 2


def test_an_old_vertex_stage_alone_steers_the_built_in_fragment_stage(draw, shader):
    vertex = """
        void main() {
            gl_TexCoord[0] = vec4(0.75);
            gl_FrontColor = gl_Color * vec4(1.0, 0.5, 1.0, 1.0);
            gl_Position = ftransform();
        }
    """
    texture = image((0, 0, 0), (255, 255, 0))
    assert at(draw(shader(vertex), TEXTURED, texture=texture, color=(0.4, 0.8, 1)), -0.5) == near(102, 102, 0)


def test_old_matrices_in_a_fragment_stage_are_each_objects_own(renderer, shader):
    vertex = "void main() { gl_Position = ftransform(); }"
    fragment = "void main() { gl_FragColor = vec4(abs(gl_ModelViewMatrix[3].xyz) * 0.4, 1.0); }"
    scene = Scene(background=(0, 0, 0))
    placed = np.array([np.eye(4)] * 2)
    placed[:, 3, 0] = -0.5, 0.25
    scene.add(square(0.2), Material(FLAT, shader=shader(vertex, fragment)), transforms=placed)
    pixels = shoot(renderer, scene, SQUARE_ON)
    assert (at(pixels, -0.5), at(pixels, 0.25)) == (near(51, 0, 204), near(25.5, 0, 204))


def test_old_colours_are_clamped_and_two_sided(renderer, shader):
    files = shader(
        "void main() { gl_FrontColor = vec4(4, 0, 0, 1); gl_BackColor = vec4(0, 1, 0, 1);gl_Position = ftransform(); }",
        "void main() { gl_FragColor = gl_Color * 0.2; }",
    )
    scene = Scene(background=(0, 0, 0))
    scene.add(square(), Material(FLAT, shader=files, two_sided=True))
    sides = [at(shoot(renderer, scene, Camera(eye=(0, 0, z), target=(0, 0, 0)))) for z in (2, -2)]
    assert sides == [(51, 0, 0), (0, 51, 0)]


def test_an_old_shadow_lookup_gives_a_grey(draw, shader):
    fragment = "uniform sampler2DShadow map; void main() { gl_FragColor = shadow2D(map, vec3(0.5, 0.5, v_uv.x)); }"
    pixels = draw(shader(fragment=fragment), uniforms={"map": image((128, 128, 128))})
    assert (at(pixels, -0.2), at(pixels, 0.2)) == ((255, 255, 255), (0, 0, 0))


def test_renamed_uniforms_are_set_by_their_own_names(draw, shader):
    fragment = "uniform float smooth, step, inverse; void main() { gl_FragColor.rgb = vec3(smooth, step, inverse); }"
    assert at(draw(shader(fragment=fragment), uniforms={"smooth": 0.2, "step": 0.4, "inverse": 1})) == (
        51,
        102,
        255,
    )


def test_rendering_reports_the_line_inside_an_include(draw, shader, tmp_path):
    included = write(tmp_path / "b.glsl", "// b\nfloat b() {\n    return gone;\n}")
    with pytest.raises(InputError) as raised:
        draw(shader(fragment='#include "b.glsl"\nvoid surface(inout Surface s) { s.color.r = b(); }'))
    assert [(found.path, found.line) for found in raised.value.diagnostics] == [(included, 3)]
