import numpy as np
import pytest
from PIL import Image
from pyrr import matrix44

from engine import CASTS_SHADOW, LIT, TEXTURED, Animation, Camera, InputError, Material, Mesh, Scene, Sun
from engine.scene.textures.texture import as_texture
from engine.scene.transforms import placements, transform_points

TRIANGLE = Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Material(LIT, texture=np.ones((2, 2))), "needs the TEXTURED feature"),
        (lambda: Material(opacity=2), "opacity must be between 0 and 1"),
        (lambda: Material(color=(1, 1)), "color must be 3 numbers"),
        (lambda: Material(alpha="glass"), "alpha must be one of 'opaque'"),
        (lambda: Material(TEXTURED, texture=np.full((2, 2), 255.0)), "from 0 to 1"),
        (lambda: Mesh([(0, 0, 0)], [(0, 0, 1)]), "names vertex 1, but there are 1"),
        (lambda: Mesh([(0, 0, 0), (0, np.nan, 0)], []), r"positions\[1\] is NaN"),
        (lambda: Mesh([(0, 0, 0)], [], uvs=[(0, 0), (1, 1)]), r"uvs must have shape \(1, 2\)"),
        (lambda: Scene().add([TRIANGLE] * 2, Material()), "need radii="),
        (lambda: Scene().add([TRIANGLE] * 2, Material(), radii=[5]), "need 2 radii, not 1"),
        (lambda: Scene().add([TRIANGLE], Material(), radii=[-5]), "at least 0"),
        (lambda: Scene().add(TRIANGLE, Material(), placements((1, 2, 3))[0].T), "transpose"),
        (lambda: Sun((0, 0, 0)), "must not be zero"),
        (lambda: Camera(fov=180), "fov must be between"),
        (lambda: Camera(eye=(1, 1, 1), target=(1, 1, 1)).view_matrix(), "same point"),
        (lambda: Animation([np.ones((1, 1))], [-1]), "at least 0"),
    ],
)
def test_a_wrong_value_says_what_is_wrong(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_a_colour_may_be_hex_and_bytes_are_pointed_out():
    assert Material(color="#FF3300").color == (1, 0.2, 0)
    with pytest.warns(UserWarning, match="divide it by 255"):
        Material(color=(255, 0, 0))


def test_a_missing_file_is_reported_where_it_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.png: error: no such file"):
        Material(TEXTURED, texture=tmp_path / "gone.png")
    with pytest.raises(InputError, match=r"neither toon\.vs nor toon\.fs"):
        Material(shader=tmp_path / "toon")


def test_transforms_are_a_read_only_copy_in_pyrrs_layout():
    matrix = matrix44.create_from_translation([1.0, 2.0, 3.0])
    scene = Scene()
    group = scene.add(TRIANGLE, Material(), matrix)
    matrix[3, 0] = 9
    assert scene.bounds().tolist() == [[1, 2, 3], [2, 3, 3]]
    with pytest.raises(ValueError, match="read-only"):
        group.transforms[0, 3, 0] = 5


@pytest.mark.parametrize(("turn", "start", "end"), [((90, 0, 0), 1, 2), ((0, 90, 0), 2, 0), ((0, 0, 90), 0, 1)])
def test_rotations_are_counter_clockwise(turn, start, end):
    turned = transform_points(np.eye(3)[[start]], placements((0, 0, 0), turn)[0])
    assert turned[0] == pytest.approx(np.eye(3)[end], abs=1e-6)


def test_a_camera_can_look_straight_down():
    origin, direction = Camera(eye=(0, 5, 0), target=(0, 0, 0), fov=90).ray(0.5, 0, 1)
    assert origin.tolist() == [0, 5, 0]
    assert direction == pytest.approx(np.array([0, -1, -1]) / np.sqrt(2))


def test_attributes_switch_features_and_survive_a_copy():
    material = Material(LIT | TEXTURED, texture=np.ones((1, 1)), lit=False, cast_shadows=True, uniforms={"a": 1})
    twin = material.copy(opacity=0.5)
    twin.uniforms["a"] = 2
    assert twin.features == TEXTURED | CASTS_SHADOW
    assert (twin.texture, twin.opacity, material.opacity, material.uniforms["a"]) == (material.texture, 0.5, 1, 1)


def test_a_texture_is_a_path_an_image_or_an_array(tmp_path):
    texels = np.array([[(1, 2, 3)], [(4, 5, 6)]], np.uint8)
    Image.fromarray(texels).save(tmp_path / "two.png")
    for source in (texels, texels / 255, texels.tolist(), Image.fromarray(texels), str(tmp_path / "two.png")):
        assert as_texture(source).image.pixels.reshape(2, 4).tolist() == [[1, 2, 3, 255], [4, 5, 6, 255]]


@pytest.mark.parametrize(
    ("alpha_at", "mode"),
    [
        (lambda radius: np.ones_like(radius), "opaque"),
        (lambda radius: radius < 20, "mask"),
        (lambda radius: np.clip((12 - radius) / 2.5, 0, 1), "mask"),
        (lambda radius: np.clip((30 - radius) / 15, 0, 1), "blend"),
        (lambda radius: np.full_like(radius, 0.5), "blend"),
    ],
    ids=["solid", "hard leaf", "soft leaf", "smoke", "glass"],
)
def test_the_texture_decides_how_a_material_blends(alpha_at, mode):
    texels = np.ones((64, 64, 4))
    texels[..., 3] = alpha_at(np.hypot(*np.mgrid[-32:32, -32:32]))
    assert Material(TEXTURED, texture=texels).alpha_mode == mode


@pytest.mark.parametrize("count", [3, 256, 1000])
def test_a_meshs_bounds_hold_its_first_and_last_vertices(count):
    positions = np.random.default_rng(0).random((count, 3), np.float32)
    positions[0, 0], positions[-1, 1] = -5, 7
    assert (Mesh(positions, [(0, 1, 2)]).bounds == [positions.min(axis=0), positions.max(axis=0)]).all()
