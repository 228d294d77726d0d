"""From files in a folder to pixels, with values worked out by hand."""

import struct

import numpy as np
import pytest

from engine.formats.images.reader import read_image
from engine.loading.assets.search import BUNDLED_FALLBACK_IMAGE
from engine.scene.camera import Camera
from tests.support.levels import BLACK, BLUE, GREEN, RED, WHITE, centre, wall

YELLOW, CYAN = (255, 255, 0), (0, 255, 255)
SIX = (RED, GREEN, BLUE, YELLOW, CYAN, WHITE)
AXES = ("1, 0, 0", "-1, 0, 0", "0, 1, 0", "0, -1, 0", "0, 0, 1", "0, 0, -1")


@pytest.fixture
def draw(renderer):
    """A level's unlit picture on black. From a distance of 1, a wall fills it."""

    def draw(level, distance=1.0, time=0.0):
        renderer.unlit, level.scene.background = True, (0, 0, 0)
        renderer.prepare(level.scene)
        renderer.render(level.scene, Camera((0, 0, distance), (0, 0, 0), fov=90), time)
        return renderer.read()[..., :3].astype(int)

    return draw


def stage(declaration, expression):
    head = f"#version 330 core\n{declaration}\nin vec2 v_uv;\nout vec4 pixel;\n"
    return head + f"void main() {{ pixel = vec4(vec3({expression}), 1.0); }}\n"


def shown(folder, glsl_type, attributes, expression):
    """A wall whose colour is `expression` of the uniform `u`."""
    folder.model()
    folder.write("paint.fs", stage(f"uniform {glsl_type} u;", expression))
    folder.table(f'<material name="paint"><uniform name="u" {attributes}/></material>')
    level = folder.load()
    assert level.warnings == ()
    return level


def stripes(pixels, count):
    """The colours in the middle of `count` upright stripes."""
    height, width, _ = pixels.shape
    return [tuple(pixels[height // 2, int((index + 0.5) * width / count)].tolist()) for index in range(count)]


def by_stripe(expressions):
    return "".join(f"v_uv.x < {(n + 1) / len(expressions)} ? {e} : " for n, e in enumerate(expressions)) + "vec3(0)"


@pytest.mark.parametrize(
    ("names", "value", "expression", "expected"),
    [
        ("float FLOAT", "0.2f", "u", (51, 51, 51)),
        ("vec2 float2", "0.2, 0.4", "u, 0", (51, 102, 0)),
        ("vec3 Float3", "0.2 0.4 0.6", "u", (51, 102, 153)),
        ("vec4 float4", "0.2,0.4,0.6,0.8", "u.xyz * u.w", (41, 82, 122)),
        ("int", "-7", "float(-u) / 255.0", (7, 7, 7)),
        ("ivec2 int2", "10 20", "vec3(u, 0) / 255.0", (10, 20, 0)),
        ("ivec3 int3", "10, 20, 30", "vec3(u) / 255.0", (10, 20, 30)),
        ("ivec4 int4", "10 20 30 5", "vec3(u.xyz + u.w) / 255.0", (15, 25, 35)),
        ("bool", "TRUE", "u", WHITE),
        ("bvec2", "false, true", "u, false", GREEN),
        ("bvec3", "1 1 0", "u", YELLOW),
        ("bvec4", "true false true true", "u.yzw", CYAN),
        ("uint", "9", "float(u) / 255.0", (9, 9, 9)),
        ("mat2", "0.2 0.4 0.6 0.8", "u[0], u[1].x", (51, 102, 153)),
    ],
)
def test_each_type_under_each_of_its_names_and_none(folder, draw, names, value, expression, expected):
    for written in [*(f'type="{name}"' for name in names.split()), ""]:
        assert centre(draw(shown(folder, names.split()[0], f'value="{value}" {written}', expression))) == expected


def test_an_array_takes_all_of_its_numbers(folder, draw):
    folder.model()
    folder.write("paint.fs", stage("uniform vec2 u[2];", "u[0].y, u[1]"))
    folder.table('<material name="paint"><uniform name="u" value="0 0.2 0.4 0.6"/></material>')
    assert centre(draw(folder.load())) == (51, 102, 153)


def test_materials_on_one_shader_keep_their_own_values(folder, draw):
    folder.write("wall.obj", wall("left", x=-1) + wall("right", x=1))
    folder.write("shared.fs", stage("uniform vec3 u = vec3(0, 0, 1);", "u"))
    folder.table("""
        <material name="left" shader="shared"><uniform name="u" value="1 0 0"/></material>
        <material name="right" shader="shared"/>
    """)
    assert stripes(draw(folder.load()), 2) == [RED, BLUE]


@pytest.mark.parametrize("prefix", ["sampler", "texture"])
class TestSamplers:
    def test_1d_is_the_first_row_and_clamps(self, folder, draw, prefix):
        folder.image("ramp.png", [[RED, GREEN], [BLUE, BLUE]])
        reads = by_stripe([f"texture(u, {x}).rgb" for x in (0.25, 0.75, 1.25)])
        level = shown(folder, "sampler1D", f'value="ramp" type="{prefix}1D"', reads)
        assert stripes(draw(level), 3) == [RED, GREEN, GREEN]

    def test_2d_has_its_origin_at_the_bottom_left_and_raw_values(self, folder, draw, prefix):
        folder.image("images/tile.rgb", [[RED, GREEN], [(10, 128, 200), BLUE]])
        reads = by_stripe([f"textureLod(u, vec2({uv}), 0.0).rgb" for uv in ("0.25, 0.25", "0.25, 0.75", "1.25, 0.75")])
        level = shown(folder, "sampler2D", f'value="tile" type="{prefix}2D"', reads)
        assert stripes(draw(level), 3) == [(10, 128, 200), RED, RED]

    def test_3d_has_slice_0_on_top(self, folder, draw, prefix):
        folder.image("block.png", [[RED], [GREEN], [BLUE], [WHITE]])
        reads = by_stripe([f"texture(u, vec3(0.5, 0.5, {z})).rgb" for z in (0.125, 0.375, 0.875)])
        level = shown(folder, "sampler3D", f'value="block" type="{prefix}3D"', reads)
        assert stripes(draw(level), 3) == [RED, GREEN, WHITE]

    @pytest.mark.parametrize("layout", ["files", "cross", "dds"])
    def test_cube_faces_point_their_own_way(self, folder, draw, prefix, layout):
        if layout == "files":
            for face, colour in zip(("px", "nx", "py", "ny", "pz", "nz"), SIX, strict=True):
                folder.image(f"images/room_{face}.png", colour)
        elif layout == "cross":
            folder.image(
                "room.png", [[BLACK, BLUE, BLACK, BLACK], [GREEN, CYAN, RED, WHITE], [BLACK, YELLOW, BLACK, BLACK]]
            )
        else:
            pixel_format = struct.pack("<8I", 32, 0x41, 0, 32, 0xFF, 0xFF00, 0xFF0000, 0xFF000000)
            header = (
                struct.pack("<7I44x", 124, 0x100F, 1, 1, 4, 0, 0) + pixel_format + struct.pack("<2I12x", 0x1008, 0xFE00)
            )
            folder.write("room.dds", "").write_bytes(b"DDS " + header + b"".join(bytes((*c, 255)) for c in SIX))
        reads = by_stripe([f"textureLod(u, vec3({axis}), 0.0).rgb" for axis in AXES])
        level = shown(folder, "samplerCube", f'value="room" type="{prefix}Cube"', reads)
        assert stripes(draw(level), 6) == list(SIX)

    @pytest.mark.parametrize("dimensions", ["1D", "2D"])
    def test_shadow_passes_what_is_no_deeper(self, folder, draw, prefix, dimensions):
        folder.image("depth.png", [[102, 102], [102, 102]])
        reads = by_stripe([f"vec3(texture(u, vec3(0.5, 0.5, {depth})))" for depth in (0.39, 0.41)])
        level = shown(folder, f"sampler{dimensions}Shadow", f'value="depth" type="{prefix}{dimensions}shadow"', reads)
        assert stripes(draw(level), 2) == [WHITE, BLACK]


def test_a_samplers_own_filter_and_wrap(folder, draw):
    folder.image("ramp.png", [[RED, GREEN]])
    reads = by_stripe([f"textureLod(u, vec2({x}, 0.5), 0.0).rgb" for x in (0.45, 1.25)])
    level = shown(folder, "sampler2D", 'value="ramp" filter="nearest" wrap="mirror"', reads)
    assert stripes(draw(level), 2) == [RED, GREEN]


def test_the_main_sampler_may_be_of_another_kind(folder, draw):
    folder.model()
    folder.image("paint.png", [[RED], [GREEN]])
    folder.write("paint.fs", stage("uniform sampler3D texture;", "texture(texture, vec3(0.5, 0.5, 0.75)).rgb"))
    folder.table('<material name="paint"/>')
    assert centre(draw(folder.load())) == GREEN


def test_each_texture_fallback(folder, draw):
    folder.model("map_Kd art/moss.png")
    folder.table('<material name="moss" filter="nearest"><uniform name="texture" value="lichen"/></material>')
    colours = {"images/lichen.png": RED, "images/moss.rgb": GREEN, "art/moss.png": BLUE, "images/default.rgb": YELLOW}
    for path, colour in [(folder.image(name, colour), colour) for name, colour in colours.items()]:
        assert centre(draw(folder.load())) == colour
        path.unlink()
    bundled = read_image(BUNDLED_FALLBACK_IMAGE).pixels[0, ..., :3]
    assert np.allclose(draw(folder.load()).mean(axis=(0, 1)), bundled.mean(axis=(0, 1)), atol=8)


def test_each_shader_fallback(folder, draw):
    folder.model("Kd 1 1 0")
    hook = "void surface(inout Surface s) {{ s.color = vec3({}); }}"
    folder.table('<material name="paint" shader="named"/>')
    files = {"shaders/named.fs": "1, 0, 0", "named.fs": "0, 1, 0", "shaders/default.fs": "0, 0, 1"}
    paths = [folder.write(name, hook.format(colour)) for name, colour in files.items()]
    for path, colour in zip(paths, (RED, GREEN, BLUE), strict=True):
        assert centre(draw(folder.load())) == colour
        path.unlink()
    assert centre(draw(folder.load())) == YELLOW

    folder.table('<material name="paint"/>')
    folder.write("shaders/paint.fs", hook.format("0, 1, 1"))
    folder.write("shaders/default.vs", "void vertex(inout Vertex v) { v.position.x += 1.0; }")
    assert stripes(draw(folder.load()), 2) == [BLACK, CYAN]


def coloured_levels(folder, names):
    folder.write(
        "colours.mtl", "".join(f"newmtl c{n}\nKd {r / 255} {g / 255} {b / 255}\n" for n, (r, g, b) in enumerate(SIX))
    )
    return [
        folder.write(name, "mtllib colours.mtl\n" + wall(f"c{n}", "mill07", half=9)) for n, name in enumerate(names)
    ]


@pytest.mark.parametrize("way", ["siblings", "flags", "level file", "inline"])
def test_lod_switches_at_each_radius(folder, draw, cli, way):
    source = folder.write("distances.txt", "[mill??]\nf_a=12\nf_b=5 // out of order\nf_c=30\n")
    if way == "siblings":
        coloured_levels(folder, ("mill.obj", "mill_lod1.obj", "mill_lod2.obj"))
        cli("inicomp", source, "-o", folder / "mill.dat")
        level = folder.load("mill.obj")
    else:
        _, *lods = coloured_levels(folder, ("high.obj", "mid.obj", "low.obj"))
        cli("inicomp", source)
        radii = "5 12 30" if way == "inline" else "distances.dat"
        folder.level(f'<model file="high.obj" radii="{radii}"><lod file="mid.obj"/><lod file="low.obj"/></model>')
        level = folder.load("high.obj", lod=lods, radii=folder / radii) if way == "flags" else folder.load("level.xml")
    seen = [centre(draw(level, distance)) for distance in (4.99, 5, 11.99, 12, 29.99, 30)]
    assert seen == [RED, GREEN, GREEN, BLUE, BLUE, BLACK]


def test_equal_radii_skip_a_level_and_zero_never_vanishes(folder, draw):
    coloured_levels(folder, ("mill.obj", "mill_lod1.obj", "mill_lod2.obj"))
    folder.write("mill.ini", "[mill07]\nf_a=0\nf_b=6\nf_c=6\n")
    level = folder.load("mill.obj")
    assert [centre(draw(level, distance)) for distance in (5.99, 6, 200)] == [RED, BLUE, BLUE]


@pytest.mark.parametrize(
    ("mode", "boundaries"),
    [
        ("loop", [(0.3, RED, GREEN), (1.0, GREEN, BLUE), (1.15, BLUE, RED), (1.15 * 2_253_914, BLUE, RED)]),
        ("once", [(0.3, RED, GREEN), (1.0, GREEN, BLUE), (1.15, BLUE, BLUE)]),
        ("pingpong", [(1.0, GREEN, BLUE), (1.15, BLUE, GREEN), (1.85, GREEN, RED)]),
    ],
)
def test_frames_change_at_each_boundary(folder, draw, cli, mode, boundaries):
    folder.model()
    for name, texels in (("one", RED), ("two", [[GREEN] * 5] * 3), ("three", BLUE)):
        folder.image(f"images/{name}.png", texels)
    source = folder.write("blink.txt", "[blink]\ns_a=one\ni_a=300\ns_b=two\ns_b=700\ns_c=three\ns_c=150\n")
    cli("inicomp", source, "-o", folder.write("data/animations.dat", ""))
    folder.table(f'<material name="paint" animation="blink" animation_mode="{mode}"/>', "data/material.xml")
    level = folder.load()
    for time, before, after in boundaries:
        assert [centre(draw(level, time=time + step)) for step in (-0.0005, 0.0005)] == [before, after]


def test_an_opacity_map_cuts_out(folder, draw):
    folder.model("map_Kd red.png\nmap_d -clamp on holes.png")
    folder.image("red.png", RED)
    folder.image("holes.png", [[0, 0, 255, 255]])
    assert stripes(draw(folder.load()), 2) == [BLACK, RED]
