import gc
import time
import weakref
from pathlib import Path

import pytest

from engine.core.diagnostics import InputError
from tests.support.levels import GREEN, RED, places, wall

HOOK = '#include "shared.glsl"\nuniform float glow;\nvoid surface(inout Surface s) { s.emissive.r = glow; }\n'
TABLE = '<material name="moss"><uniform name="glow" value="{}"/></material>'


@pytest.fixture
def loader(folder):
    folder.write("wall.mtl", "newmtl a\nmap_Kd moss.png\nmap_d holes.png\nnewmtl torch\n")
    folder.write("wall.obj", "mtllib wall.mtl\n" + wall("a", "bank") + wall("torch", "flame", x=3))
    for name in ("moss", "holes", "hot"):
        folder.image(f"{name}.png", RED)
    folder.write("animations.ini", "[torch]\ns_a=hot\ni_a=10\n")
    folder.write("shaders/moss.fs", HOOK)
    folder.write("shaders/shared.glsl", "")
    folder.table(TABLE.format(1))
    return folder.loader()


def heavy_things(level):
    moss, torch = level.scene.materials
    bank, flame = (group.lods[0][0].mesh for group in level.scene.objects)
    return {
        "bank": bank,
        "flame": flame,
        "image": moss.texture.image,
        "animation": torch.animation,
        "stage": moss.shader.fragment,
    }


@pytest.mark.parametrize(
    ("edit", "renewed"),
    [
        (lambda f: f.table(TABLE.format(0.25)), []),
        (lambda f: f.image("moss.png", GREEN), ["image"]),
        (lambda f: f.image("holes.png", GREEN), ["image"]),
        (lambda f: f.image("hot.png", GREEN), ["animation"]),
        (lambda f: f.write("animations.ini", "[torch]\ns_a=hot\ni_a=200\n"), ["animation"]),
        (lambda f: f.write("shaders/shared.glsl", "// edited"), ["stage"]),
        (lambda f: f.write("wall.mtl", "newmtl a\nKd 1 0 0\nmap_Kd moss.png\nmap_d holes.png\nnewmtl torch\n"), []),
        (
            lambda f: f.write("wall.obj", "mtllib wall.mtl\n" + wall("a", "bank") + wall("torch", "flame", x=30)),
            ["flame"],
        ),
    ],
)
def test_only_what_changed_is_made_again(folder, loader, edit, renewed):
    before = heavy_things(loader.load())
    edit(folder)
    after = heavy_things(loader.load())
    assert [name for name in before if before[name] is not after[name]] == renewed


def test_edits_show_and_a_programs_changes_do_not_linger(folder, loader):
    loader.load().scene.material("moss").opacity = 0.1
    folder.table(TABLE.format(0.25))
    folder.write("wall.mtl", "newmtl a\nKd 0 0 1\nmap_Kd moss.png\nnewmtl torch\n")
    moss = loader.load().scene.material("moss")
    assert (moss.uniforms["glow"], moss.color, moss.opacity) == (0.25, (0, 0, 1), 1)


def test_two_saves_that_leave_the_same_stat_are_told_apart(folder, loader, monkeypatch):
    table, real_stat = folder / "material.xml", Path.stat
    first = table.stat()
    monkeypatch.setattr(Path, "stat", lambda path, **more: first if path == table else real_stat(path, **more))
    monkeypatch.setattr(time, "time_ns", lambda: first.st_mtime_ns + 1)  # a clock too coarse to have ticked
    loader.load()
    folder.table(TABLE.format(2))
    assert loader.load().scene.material("moss").uniforms["glow"] == 2


def test_a_new_file_is_watched_before_it_exists_and_then_wins(folder, loader):
    loader.load()
    read = ("wall.obj", "wall.mtl", "moss.png", "hot.png", "material.xml", "animations.ini", "shaders/shared.glsl")
    wanted = ("shaders/moss.vs", "images/moss.rgb", "data/material.xml", "wall_lod1.obj", "wall.dat", "default.fs")
    assert loader.watched >= {folder / name for name in read + wanted}
    stage = folder.write("shaders/moss.vs", "void vertex(inout Vertex v) { v.uv *= 2.0; }")
    image = folder.image("images/moss.rgb")
    provenance = next(iter(loader.load().provenance.values()))
    assert (provenance.shader[0], provenance.texture) == (stage, image)


def test_warnings_come_again_from_files_that_were_not_read_again(folder):
    folder.model()
    folder.table('<material name="paint" colide="no"/>')
    loader = folder.loader()
    assert places(loader.load().warnings) == places(loader.load().warnings) == [("material.xml", 2)]


def test_a_failed_load_keeps_watching_and_keeps_its_cache(folder, loader):
    before = heavy_things(loader.load())
    folder.write("material.xml", "<matlist")
    with pytest.raises(InputError):
        loader.load()
    assert loader.watched >= {folder / "material.xml", folder / "moss.png"}
    folder.table(TABLE.format(2))
    assert all(before[name] is thing for name, thing in heavy_things(loader.load()).items())


def test_a_level_that_never_loaded_is_watched(folder):
    loader = folder.loader("level.xml")
    for missing in ("level.xml", "late.obj"):
        with pytest.raises(InputError):
            loader.load(tolerant=True)
        assert folder / missing in loader.watched
        folder.level('<model file="late.obj"/>')


def test_what_is_no_longer_used_is_dropped(folder, loader):
    things = [weakref.ref(thing) for thing in heavy_things(loader.load()).values()]
    folder.write("wall.obj", wall(half=5))
    loader.load()
    gc.collect()
    assert [thing() for thing in things] == [None] * 5
    assert folder / "moss.png" not in loader.watched


@pytest.mark.parametrize(
    ("name", "text", "place", "broken"),
    [
        ("shaders/moss.fs", "\nvoid surface(", ("moss.fs", 2), ["moss"]),
        ("moss.png", "not an image", ("wall.mtl", 2), ["moss"]),
        ("hot.png", "not an image", ("animations.ini", 2), ["torch"]),
        ("material.xml", '<matlist><material name="moss" lit="dim"/></matlist>', ("material.xml", 1), ["moss"]),
        ("material.xml", f"<matlist>{TABLE.format('1 2')}</matlist>", ("material.xml", 1), ["moss"]),
        ("material.xml", "<matlist", ("material.xml", 1), []),
        ("animations.ini", "[torch]\nx=1", ("animations.ini", 2), []),
        ("wall.ini", "[bank]\nf_a=1\nf_b=2", ("wall.ini", 1), []),
    ],
)
def test_a_tolerant_load_steps_over_a_fault(folder, loader, name, text, place, broken):
    (folder / name).write_text(text, encoding="utf-8")
    with pytest.raises(InputError):
        loader.load()
    level = loader.load(tolerant=True)
    assert places(level.errors) == [place]
    assert [material.name for material in level.scene.materials if material.broken] == broken
    assert (len(level.scene.objects), folder / name in loader.watched) == (2, True)
