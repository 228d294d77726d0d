"""Tiled images, maps that are missing, and the attributes that name images."""

import numpy as np
import pytest

from engine import InputError
from engine.core.arrays import srgb_to_linear
from tests.support.gl import assert_color, shoot
from tests.support.levels import BLACK, BLUE, GREEN, RED, UVS, only_material, places, wall
from tests.support.model_files import Gltf

WIDE_WALL = "mtllib wall.mtl\n" + wall("paint").replace(UVS, "vt 1 0\nvt 3 0\nvt 3 2\nvt 1 2\n")


def gltf(folder, material, *images):
    document = Gltf(TEXCOORD_0=[(0, 0), (1, 0), (0, 1)]).with_material(name="paint", **material)
    document.json["images"] = [{"uri": image} for image in images]
    document.json["textures"] = [{"source": number} for number in range(len(images))]
    folder.write("wall.gltf", document.text())
    return only_material(folder.load("wall.gltf"))[0]


@pytest.mark.parametrize(
    ("mark", "names"), [("<UDIM>", ("1002", "1003", "1012")), ("<UVTILE>", ("u2_v1", "u3_v1", "u2_v2"))]
)
def test_each_tile_covers_its_own_square_of_uvs(folder, renderer, mark, names):
    folder.model(f"map_Kd skin.{mark}.png")
    folder.write("wall.obj", WIDE_WALL)
    for name, color, side in zip(names, (RED, GREEN, BLUE), (8, 4, 8), strict=True):
        folder.image(f"skin.{name}.png", np.tile(color, (side, side, 1)))
    level = folder.load()
    renderer.unlit = True
    assert (only_material(level)[1].name, level.warnings) == ("skin", ())
    assert_color(shoot(renderer, level.scene)[16::32, 16::32], [(BLUE, BLACK), (RED, GREEN)])


def test_no_tile_at_all_is_one_warning(folder):
    folder.model("map_Kd skin.<UDIM>.png")
    assert places(folder.load().warnings) == [("wall.mtl", 2)]


def test_a_missing_map_takes_its_factor_with_it(folder):
    material = {
        "emissiveFactor": [1, 1, 1],
        "emissiveTexture": {"index": 0},
        "pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}},
        "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1, "transmissionTexture": {"index": 0}}},
    }
    lost = gltf(folder, material, "map.png")
    assert (lost.emissive, lost.metallic, lost.transmission) == ((0, 0, 0), 0, 0)
    folder.image("map.png")
    whole = gltf(folder, material, "map.png")
    assert (whole.emissive, whole.metallic, whole.transmission) == ((1, 1, 1), 1, 1)


@pytest.mark.parametrize(("exists", "emissive"), [(True, (1, 1, 1)), (False, (0, 0, 0))])
def test_a_map_turns_its_factor_on_only_when_it_is_there(folder, exists, emissive):
    if exists:
        folder.image("glow.png")
    folder.model("map_Ke glow.png")
    assert only_material(folder.load())[0].emissive == emissive
    folder.model()
    folder.table('<material name="paint" emissive_map="glow.png"/>')
    assert only_material(folder.load())[0].emissive == emissive


def test_specular_glossiness_becomes_specular_colour_and_roughness(folder):
    folder.image("both.png", (255, 128, 0, 204))
    values = {"specularFactor": [0.5, 0.5, 0.04], "glossinessFactor": 0.5}
    plain = gltf(folder, {"extensions": {"KHR_materials_pbrSpecularGlossiness": values}})
    assert 0.04 * srgb_to_linear(plain.specular_color) == pytest.approx([0.5, 0.5, 0.04], abs=1e-4)
    assert (plain.roughness, plain.metallic) == (0.5, 0)
    values["specularGlossinessTexture"] = {"index": 0}
    mapped = gltf(folder, {"extensions": {"KHR_materials_pbrSpecularGlossiness": values}}, "both.png")
    assert mapped.roughness * mapped.metallic_roughness_map.image.pixels[0, 0, 0, 1] == 255 - 204 / 2
    assert mapped.specular_color_map.image.path.name == "both.png"


def test_a_sheet_from_xml_and_one_that_is_too_small(folder):
    folder.model()
    folder.image("fire.png", [[RED, GREEN]])
    folder.table('<material name="paint" texture="fire.png" frames="2 1" sheen="0.5"/>')
    material = only_material(folder.load())[0]
    assert [tuple(frame.pixels[0, 0, 0, :3]) for frame in material.flipbook.frames] == [RED, GREEN]
    assert material.sheen == (0.5, 0.5, 0.5)
    folder.table('<material name="paint" texture="fire.png"\nframes="4 2"/>')
    with pytest.raises(InputError, match=r"material\.xml:3.*2x1 cannot be cut into 4 by 2"):
        folder.load()


def test_a_mirror_on_an_obj_with_highlights_mirrors_and_a_matte_one_warns(folder):
    folder.model("Ks 0.1 0.1 0.1\nNs 900\nillum 2")
    folder.table('<material name="paint" reflection="planar"/>')
    material = only_material(folder.load())[0]
    assert (material.sky_reflection, material.specular) == (1, 1)
    folder.model()
    assert "mirrors nothing" in folder.load().warnings[0].message
