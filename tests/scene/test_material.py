"""Wrong values raise when they are given, and leave the material as it was."""

import math

import numpy as np
import pytest

from engine import Material


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("two_sided", "false"), ("lit", "no"), ("collide", None), ("name", 3), ("features", "LIT")),
        *(("color", 0.5), ("color", None), ("sheen", -1), ("opacity", math.nan), ("reflection", "mirror")),
        *(("texture_velocity", 1), ("frames", (0, 2)), ("frames", (1.5, 2)), ("frames", (99, 99)), ("frames", 4)),
        *(("shader", 3), ("normal_map", 3), ("uniforms", [1]), ("uniforms", {1: 2})),
        *(("uniforms", {"a": value}) for value in (math.nan, (1, math.inf), np.float32("nan"), np.full(2, 1e39))),
    ],
)
def test_a_wrong_value_raises(name, value):
    with pytest.raises(ValueError, match=r"\w"):
        Material(**{name: value})
    material = Material()
    before = getattr(material, name)
    with pytest.raises(ValueError, match=r"\w"):
        setattr(material, name, value)
    assert getattr(material, name) == before


def test_a_uniform_is_checked_when_it_is_assigned():
    material = Material(uniforms={"speed": 1.0})
    with pytest.raises(ValueError, match="'speed' must be finite"):
        material.uniforms["speed"] = math.nan
    assert material.uniforms["speed"] == 1


def test_an_unknown_attribute_warns_at_the_callers_line():
    with pytest.warns(UserWarning, match="'colour'.*did you mean 'color'") as caught:
        Material().colour = (1, 0, 0)
    assert caught[0].filename == __file__
