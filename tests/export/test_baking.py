"""Hooks, decals and light, drawn into images."""

import signal
import subprocess
import sys

import numpy as np
import pytest

from engine import Camera, InputError, Mesh, PointLight, Sun, export_level, load_level
from engine.bench.nature import rock
from engine.export.baking import charts
from engine.export.baking.overlap import cross2, overlapping
from tests.support.gl import FRONT, assert_color, cube, headless, shoot
from tests.support.levels import GREEN, RED, floor, wall
from tests.support.rigs import moved
from tests.support.rooms import dark_scene, matte, room

WAVES = "void surface(inout Surface s) { s.color = 0.5 + 0.45 * sin(s.position * 3.0); %s }"


def write_hooked(folder, hook, model=None, more="", attributes=""):
    folder.write("paint.fs", hook)
    folder.table(f'<material name="paint" {attributes}/>')
    folder.write("wall.obj", model or wall("paint"))
    return load_level(folder.level(f'<model file="wall.obj">{more}</model><sun direction="1 1 1"/>'))


def test_a_hook_keeps_uvs_that_do_not_overlap(folder, export, difference):
    source = write_hooked(folder, WAVES % "")
    copy = export("level.xml").load()
    assert difference(source, copy, FRONT, unlit=True) < 1
    assert sorted(copy.objects[0].lods[0][0].mesh.uvs.tolist()) == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert copy.materials[0].shader.fragment is None


def test_overlapping_uvs_and_copies_get_texels_of_their_own(folder, export, difference):
    places = '<instance position="0 1 0"/><instance position="0 -1 0" scale="-1 1 1"/>'
    source = write_hooked(folder, WAVES % "", wall("paint", x=-1) + wall("paint", x=1), places)
    assert difference(source, export("level.xml").load(), Camera((0, 0, 2), (0, 0, 0), fov=90), unlit=True) < 1


@pytest.mark.parametrize(
    "line",
    [
        "s.normal = normalize(s.normal + 0.6 * vec3(sin(s.position.xy * 5.0), 0.0));",
        "s.metallic = step(0.0, s.position.x); s.roughness = 0.6 + 0.3 * s.position.y;",
        "s.emissive = vec3(2.0, 0.3, 0.0) * max(s.position.y, 0.0);",
        "if (length(s.position.xy) < 0.5) discard;",
    ],
    ids=["normal", "finish", "emission", "holes"],
)
def test_each_layer_is_lit_as_the_hook_was(folder, export, difference, line):
    plain, source = write_hooked(folder, WAVES % ""), write_hooked(folder, WAVES % line)
    assert difference(source, export("level.xml").load(), FRONT) < min(1.5, difference(source, plain, FRONT) / 4)


def test_a_decal_is_painted_in(folder, export, renderer):
    folder.image("sign.png", RED)
    folder.model("Kd 0 1 0")
    folder.level('<model file="wall.obj"/><decal image="sign.png" position="0.5 0.5 0" direction="0 0 -1" size="0.5"/>')
    renderer.unlit, copy = True, export("level.xml").load()
    seen = shoot(renderer, copy)
    assert not copy.decals
    assert_color([seen[16, 48], seen[16, 16], seen[48, 48]], [RED, GREEN, GREEN])


def test_no_seam_shows_in_any_mipmap(folder, export):
    hook = "void surface(inout Surface s) { s.color = vec3(1.0, 0.5 + 0.5 * sin(s.position.x), 1.0); }"
    write_hooked(folder, hook, "".join(floor("paint", x=3 * n, half=0.2 + n / 9) for n in range(7)))
    pixels = export("level.xml", texture_size=128).load().materials[0].texture.image.pixels
    assert (pixels[..., [0, 2, 3]].min(), np.ptp(pixels[..., 1]) > 100) == (255, True)


@pytest.mark.parametrize("with_xatlas", [True, False])
def test_charts_do_not_overlap_and_keep_their_area(monkeypatch, with_xatlas):
    if not with_xatlas:
        monkeypatch.setattr(charts, "_XATLAS_TRIANGLES", range(0))
    turns = np.linspace(0, 15, 61)  # a spiral ramp, which lies over itself from above
    ramp = [(radius * np.cos(turn), turn / 9, radius * np.sin(turn)) for turn in turns for radius in (1, 2)]
    steps = 2 * np.arange(60)[:, None, None] + [(0, 2, 1), (1, 2, 3)]
    for mesh in (rock(300), Mesh(ramp, steps.reshape(-1, 3))):
        corners, chart_of, sizes = charts.unwrap(mesh.positions, mesh.triangles, np.inf)
        area = np.linalg.norm(charts.faces_of(mesh.positions[mesh.triangles]), axis=1).sum()
        assert np.abs(cross2(*np.diff(corners, axis=1).swapaxes(0, 1))).sum() / 2 == pytest.approx(area, 1e-3)
        assert not overlapping(corners / sizes.clip(1e-9)[chart_of, None], chart_of, np.full(len(sizes), 64)).any()


def lit_and_baked(export, scene, size=256):
    copy = export(scene, bake_light=True, texture_size=size).load()
    assert not any(material.lit for material in copy.materials)
    with headless(96, 96, quality="high") as renderer:
        renderer.render(scene, samples=8)
        lit, renderer.unlit = renderer.read()[..., :3].astype(int), True
        return lit, shoot(renderer, copy, scene.camera)


def test_a_baked_room_looks_as_it_was_lit(export):
    scene = dark_scene()
    scene.add(room(), matte((0.7, 0.6, 0.4), specular=0))
    scene.add(cube(), matte((0.2, 0.3, 0.8), specular=0), np.array([moved(-0.9, -1, -1), moved(0.9, -1, -0.6)]))
    scene.lights.append(PointLight((1.4, 0.8, 0.6), intensity=2, range=12, shadows=True))
    scene.camera = Camera((0, 0.6, 1.9), (0, -0.8, -1), fov=70)
    lit, baked = lit_and_baked(export, scene)
    assert (lit.std() > 25, np.abs(lit - baked).mean() < 3) == (True, True)


def test_a_wide_sun_is_not_baked_into_a_sealed_room(export):
    scene = dark_scene()
    scene.add(room(), matte(0.8))
    scene.sun, scene.camera = Sun((1, 1, -0.02), intensity=4, angle=11), Camera((0, 0, 0), (2, -1.5, 2), fov=70)
    assert (lit_and_baked(export, scene)[1].max(axis=2) > 20).mean() < 0.002


def test_each_side_of_a_sheet_has_its_own_light(export, renderer):
    scene = dark_scene()
    scene.lighting.mode, scene.sun = "direct", Sun((0, 0, 1), (1, 1, 1), 1)
    scene.add(Mesh([(-1, -1, 0), (1, -1, 0), (0, 1, 0)], [(0, 1, 2)]), matte(0.5, two_sided=True))
    cameras = [Camera((0, 0, z), (0, 0, 0)) for z in (2, -2)]
    front, back = (shoot(renderer, scene, camera)[32, 32] for camera in cameras)
    renderer.unlit, copy = True, export(scene, bake_light=True, texture_size=64).load()
    assert_color([shoot(renderer, copy, camera)[32, 32] for camera in cameras], [front, back], 2)
    assert front[0] > back[0] + 100


def test_too_many_texels_are_refused_with_the_size_that_fits(folder, tmp_path):
    write_hooked(folder, WAVES % "", wall("paint", half=50))
    with pytest.raises(InputError, match="over the limit of 200 million; --texture-size 8192 would fit"):
        export_level(folder / "level.xml", tmp_path / "a.glb", texture_size=16384)


def test_a_broken_shader_leaves_the_old_file(folder, cli):
    write_hooked(folder, "void surface(inout Surface s) {\n  s.color = oops;\n}")
    old = folder.write("out.glb", "old")
    done = cli("export", folder / "level.xml", "-o", old)
    assert (done.status, "paint.fs:2: error" in done.stderr, old.read_text()) == (1, True, "old")


@pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals")
@pytest.mark.parametrize(("output", "step"), [("out.glb", "Baking materials"), ("out", "Checking the copy")])
def test_ctrl_c_leaves_nothing(folder, output, step):
    write_hooked(folder, WAVES % "")
    before = set(folder.path.iterdir())
    press = f"lambda label, _: label == {step!r} and signal.raise_signal(signal.SIGINT)"
    code = "import engine, signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    code += f"engine.export_level({str(folder / 'level.xml')!r}, {str(folder / output)!r}, progress={press})"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=False)
    assert (done.returncode, set(folder.path.iterdir())) == (-signal.SIGINT, before)
