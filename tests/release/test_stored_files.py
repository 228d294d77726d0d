"""Files of version 1 open whole. Never edit version1/: it stands for users' files. Golden pictures hold its look."""

import json

import pytest

from engine import load_level
from tests.release.released import VERSION_1


def test_the_level_opens_with_every_value():
    scene = load_level(VERSION_1 / "level.xml")
    assert scene.warnings == []
    assert (scene.sun.intensity, scene.sky.clouds, scene.fog.end, scene.camera.fov) == (1.2, 0.3, 60, 50)
    assert [(light.position, light.range) for light in scene.lights] == [((2, 1, 2), 5)]
    posts = [group for group in scene.objects if group.name == "post"]
    assert sum(len(group.transforms) for group in posts) == 8
    assert {group.radii for group in posts} == {(10, 40)}


def test_the_materials_open_with_every_value():
    material = load_level(VERSION_1 / "level.xml").material
    assert (material("checks").filter, material("checks").texture_velocity) == ("nearest", (0.25, 0))
    assert (material("glass").opacity, material("glass").water_surface) == (0.4, True)
    assert (material("sign").animation.delays, material("sign").collide) == ((500, 250), False)
    assert dict(material("stripes").uniforms) == {"count": 4}
    assert material("old").uniforms["tint"] == (1, 0.5, 0.1)


def test_it_passes_a_strict_check(cli):
    assert cli("check", VERSION_1 / "level.xml", "--strict").status == 0
    assert json.loads(cli("info", VERSION_1 / "level.xml", "--json").stdout)["triangles"] == 6 * 2 + 8 * 4


@pytest.mark.parametrize(("source", "binary"), [("animations", "data/animations.dat"), ("radii", "models/post.dat")])
def test_ini_compiles_to_the_same_bytes(cli, tmp_path, source, binary):
    assert cli("inicomp", VERSION_1 / "sources" / f"{source}.ini", "-o", tmp_path / "out.dat").status == 0
    assert (tmp_path / "out.dat").read_bytes() == (VERSION_1 / binary).read_bytes()
