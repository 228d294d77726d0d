"""Wrong values raise ValueError when they are given, and a misspelt attribute warns."""

import numpy as np
import pytest
from PIL import Image

from engine import Camera, Fog, Lighting, PointLight, Scene, Sky, Sun


def lamp():
    return PointLight((0, 1, 0))


@pytest.mark.parametrize(
    ("make", "name", "value"),
    [
        (Scene, "sun", (1, 2, 1)),
        (Scene, "sky", None),
        (Scene, "fog", 100),
        (Scene, "camera", ((0, 0, 5), (0, 0, 0))),
        (Scene, "lights", [(0, 1, 0)]),
        (Scene, "lights", lamp()),
        (Scene, "lights", None),
        (Scene, "lighting", "full"),
        (Scene, "auto_lod", -1),
        (Scene, "background", "red"),
        (Camera, "eye", ((0, 1), 2, 3)),
        (Camera, "fov", float("nan")),
        (Sun, "direction", None),
        (Fog, "end", "far"),
        (Sky, "image", np.zeros(3)),
        (Sky, "image", np.full((2, 4, 3), np.nan)),
        (Lighting, "mode", "baked"),
        (Lighting, "exposure", "automatic"),
        (lamp, "shadows", "false"),
        (lamp, "cone", (30, 20)),
        (lamp, "cone", 30),
    ],
)
def test_a_wrong_value_raises_and_changes_nothing(make, name, value):
    thing = make()
    before = getattr(thing, name)
    with pytest.raises(ValueError, match=name):
        setattr(thing, name, value)
    assert getattr(thing, name) is before


def test_a_wrong_lamp_that_was_appended_raises_when_the_lamps_are_read():
    scene = Scene()
    scene.lights.append((0, 1, 0))
    with pytest.raises(ValueError, match="PointLight"):
        scene.lights_at(0)


@pytest.mark.parametrize(
    ("make", "slip", "name"),
    [(Scene, "backgroud", "background"), (Camera, "fovy", "fov"), (Sun, "colour", "color"), (lamp, "rang", "range")],
)
def test_a_misspelt_attribute_warns_at_the_callers_line(make, slip, name):
    with pytest.warns(UserWarning, match=f"did you mean '{name}'") as caught:
        setattr(make(), slip, 1)
    assert caught[0].filename == __file__


@pytest.mark.filterwarnings("error")
def test_a_subclass_may_have_attributes_of_its_own():
    class Game(Scene):
        pass

    game = Game()
    game.score = 3
    assert game.score == 3


def test_a_spot_with_half_its_settings_gets_the_rest():
    assert PointLight((0, 0, 0), cone=(5, 9)).at(0).direction == (0, -1, 0)
    assert PointLight((0, 0, 0), direction=(1, 0, 0)).at(0).cone == (0, 45)


def test_a_sky_image_is_linear_whatever_it_came_from(tmp_path):
    Image.new("RGB", (4, 2), (188, 0, 255)).save(path := tmp_path / "sky.png")
    for source in path, Image.new("RGB", (4, 2), (188, 0, 255)), np.tile([0.503, 0, 1], (2, 4, 1)):
        pixels = Sky(image=source).image.pixels
        assert (pixels.shape, pixels[1, 3]) == ((2, 4, 3), pytest.approx([0.503, 0, 1], abs=1e-3))
