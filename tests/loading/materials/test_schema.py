"""Each row of the schema reaches material.xml, Python and the shader."""

import numpy as np
import pytest

from engine import InputError, Material
from engine.core.material_schema import ATTRIBUTES, MAPS
from tests.support.gl import assert_color, encoded, shoot
from tests.support.levels import only_material

NUMBERS = [name for name, row in ATTRIBUTES.items() if row.kind == "number"]


@pytest.mark.parametrize("name", NUMBERS)
def test_a_number_has_one_range_in_xml_and_in_python(folder, name):
    folder.model()
    low, high = ATTRIBUTES[name].range
    for value in (-2, 0.25, 1.5, 7):
        folder.table(f'<material name="paint" {name}="{value}"/>')
        if low <= value <= high:
            assert getattr(only_material(folder.load())[0], name) == getattr(Material(**{name: value}), name) == value
            continue
        with pytest.raises(InputError, match=name):
            folder.load()
        with pytest.raises(ValueError, match=name):
            Material(**{name: value})


@pytest.mark.parametrize("name", MAPS)
def test_xml_names_an_image_for_each_map(folder, name):
    folder.model()
    folder.image("detail.png", (1, 2, 3))
    folder.table(f'<material name="paint" {name}="detail.png"/>')
    material, provenance = only_material(folder.load())
    assert (getattr(material, name).image.pixels[0, 0, 0].tolist(), provenance.sources[name]) == (
        [1, 2, 3, 255],
        "entry",
    )


@pytest.mark.parametrize("specular", [1, 0.25, 0])
def test_specular_from_xml_scales_what_black_paint_reflects(folder, renderer, specular):
    folder.model("Kd 0 0 0")
    folder.table(f'<material name="paint" color="0 0 0" roughness="0.5" specular="{specular}" sky_reflection="0"/>')
    folder.level('<model file="wall.obj"/><sun direction="0 0 1" color="1 1 1"/>')
    highlight = 0.04 * specular * (1 - 0.5**4) / (4 * 0.5**4)  # head-on reflectance times the peak of the GGX lobe
    assert_color(shoot(renderer, folder.load("level.xml").scene)[32, 32], encoded(np.full(3, highlight)), 2)
