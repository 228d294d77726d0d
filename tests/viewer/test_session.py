"""What the window does between its frames, on a real context but with no window."""

import gc
import sys

import numpy as np
import pytest
from lxml import etree

from engine.scene.camera import Camera
from engine.viewer.controls import Motion
from engine.viewer.options import ViewerOptions
from engine.viewer.session import Session
from tests.support.gl import FRONT, assert_color, live_gl_objects, shoot
from tests.support.levels import BLUE, GREEN, RED, floor, wall
from tests.support.navmeshes import plan

HOOK = "void surface(inout Surface s) {{ s.color *= {}; }}"


@pytest.fixture
def opened(folder, renderer):
    def open_session(name="wall.obj", **options):
        renderer.unlit = True
        session = Session(folder / name, ViewerOptions(**options), renderer)
        session.reload()
        return session

    return open_session


def centre(session):
    return shoot(session.renderer, session.live.scene, FRONT)[32, 32]


def test_a_reload_keeps_the_camera_selection_sun_and_edits(opened, folder):
    folder.model()
    session = opened()
    session.click(0.5, 0.5)
    session.live.edit(session.selection.material, "color", (0.0, 1.0, 0.0))
    session.live.scene.sun.direction = (1, 1, 0)
    camera = session.controls.camera
    folder.write("wall.obj", wall("other", x=9) + wall("paint", half=3))
    session.reload()
    assert session.controls.camera is camera
    assert session.selection.material is session.live.scene.material("paint")
    assert session.live.scene.sun.direction == (1, 1, 0)
    assert_color(centre(session), GREEN)

    folder.table('<material name="paint" color="0 0 1"/>')
    session.reload()
    assert_color(centre(session), BLUE)
    assert "color of paint" in session.messages.notice


def test_only_what_changed_is_rebuilt(opened, folder):
    folder.model("map_Kd paint.png")
    folder.image("paint.png", RED)
    session = opened()
    centre(session)
    compiled, image = session.renderer.shaders.misses, session.live.scene.material("paint").texture.image
    folder.table('<material name="paint" color="0.5 1 1"/>')
    session.reload()
    assert_color(centre(session), (128, 0, 0))
    assert session.renderer.shaders.misses == compiled
    assert session.live.scene.material("paint").texture.image is image


def test_mending_the_table_can_uncover_a_broken_shader(opened, folder, capsys):
    folder.model()
    folder.write("paint.fs", HOOK.format("oops"))
    folder.write("material.xml", "<matlist>")
    session = opened()
    folder.table('<material name="paint"/>')
    session.reload()
    session.reload()
    assert session.live.scene.material("paint").broken
    assert [error.path.name for error in session.live.errors] == ["paint.fs"]
    assert capsys.readouterr().err.count("paint.fs:1: error") == 1


def test_a_failed_save_keeps_the_edits_and_says_why(opened, folder):
    folder.model()
    session = opened()
    session.live.edit(session.live.scene.material("paint"), "color", (1.0, 0.0, 0.0))
    folder.write("material.xml", "<matlist>")
    assert not session.save()
    assert "malformed" in session.messages.failures[0].message
    folder.table("")
    assert session.save()
    assert_color(centre(session), RED)
    assert not session.live.edits.pending


def test_a_glow_lights_the_room_before_it_is_saved_as_after(opened, folder):
    folder.write("wall.obj", wall("paint") + wall("lamp", z=0.5, half=0.1))
    session = opened()
    session.live.edit(session.live.scene.material("lamp"), "emissive", (3.0, 2.0, 1.0))
    lights = session.live.scene.lights
    assert session.save()
    assert len(lights) == 1
    assert session.live.scene.lights == lights


def test_a_broken_navmesh_keeps_its_overlay_and_a_mended_one_its_route(opened, folder):
    folder.write("ground.obj", floor(half=9))
    session = opened("ground.obj", navmesh=plan(["ggg"]).save(folder.path))
    navmesh = session.live.navmesh
    for x in (0.5, 2.5):
        navmesh.add_end(np.array([x, 0, 0.5]))
    folder.write("Infantry.obj", "f 1 2 3\n")
    session.reload()
    assert session.live.errors[0].path.name == "Infantry.obj"
    assert "navmesh route" in [group.name for group in session.live.scene.objects]
    plan(["g.g"]).save(folder.path)
    session.reload()
    assert navmesh.route_report.startswith("No route: ")
    assert not session.live.errors


def test_a_walker_who_leaves_the_world_is_put_back(opened, folder):
    folder.write("ground.obj", floor(half=6))
    session = opened("ground.obj")
    controls = session.controls
    controls.camera = Camera((0, 3, 0), (0, 3, -1))
    session.set_mode("walk")
    heights = []
    for step in range(90):
        controls.advance(Motion(move=(0, 0, step < 40)), 0.05, session.live.scene)
        heights.append(controls.walker.position[1])
    assert min(heights) < -3
    assert (controls.mode, heights[-1]) == ("walk", pytest.approx(0, abs=1e-6))
    assert not controls.advance(Motion(), 0.05, session.live.scene)  # so the window can rest


def test_500_reloads_leak_no_gl_object_and_no_memory(opened, folder, monkeypatch):
    folder.model("map_Kd paint.png")
    folder.table('<material name="paint"/>')
    folder.image("paint.png")
    session = opened(navmesh=plan(["gg"]).save(folder.path))
    edits = (
        lambda n: folder.image("paint.png", np.full((64, 64, 3), n % 256)),
        lambda n: folder.write("wall.obj", "mtllib wall.mtl\n" + wall("paint", half=1 + n)),
        lambda n: folder.write("material.xml", f"<matlist n{n}"),
        lambda n: folder.table(f'<material name="paint" roughness="{n / 1000}"/>'),
        lambda n: plan(["g" * (n % 3 + 1)]).save(folder.path),
    ) * 4 + (
        lambda n: folder.write("paint.fs", HOOK.format(f"oops{n}")),
        lambda n: folder.write("paint.fs", HOOK.format(f"{n}.0")),
    )

    def reload(first, count):
        for number in range(first, first + count):
            edits[number % len(edits)](number)
            session.reload()
            centre(session)
        gc.collect()
        centre(session)
        # Python keeps the names that C code looked up lately, in a cache that takes thousands of reloads to fill.
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
        etree.clear_error_log()  # lxml keeps its last hundred errors
        gc.collect()
        return live_gl_objects(session.renderer, 20_000), sys.getallocatedblocks()

    with (folder / "messages.txt").open("w") as messages:
        monkeypatch.setattr(sys, "stderr", messages)
        objects_before, blocks_before = reload(0, 2 * len(edits))
        objects_after, blocks_after = reload(2 * len(edits), 23 * len(edits))
    assert objects_after == objects_before
    assert blocks_after - blocks_before < 250  # every array has a block, and there were 506 reloads
