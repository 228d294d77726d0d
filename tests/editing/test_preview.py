"""What the window shows after an edit is what a load of the saved file gives."""

import dataclasses
import inspect

import pytest

from engine.core.material_schema import ATTRIBUTES
from engine.formats.level.schema import ELEMENTS
from engine.scene.camera import Camera
from engine.scene.environment import Fog, Lighting, PointLight, Sky, Sun
from tests.support.blockouts import box
from tests.support.levels import floor


@pytest.mark.parametrize(
    ("tag", "made"),
    [("sun", Sun), ("sky", Sky), ("fog", Fog), ("lighting", Lighting), ("light", PointLight), ("camera", Camera)],
)
def test_python_has_every_attribute_of_the_schema(tag, made):
    for_changing_a_models_lamp = {"model", "offset", "inherit"}
    assert set(ELEMENTS[tag].by_name) - for_changing_a_models_lamp <= set(inspect.signature(made).parameters)


def test_a_lamp_that_a_rule_puts_out_stays_out_when_it_is_edited(yard, folder):
    folder.level('<model file="post.obj"/><light name="a" position="0 1 0"/><object name="a" visible="false"/>')
    yard.load()
    yard.edits.set(yard.root.first("light"), {"range": 3}, "tuning")
    assert yard.show().lights == []


def test_adding_and_removing_instances_loads_nothing(yard):
    first, loads = yard.root.all("model")[1].first("instance"), yard.loads
    copy = yard.edits.duplicate(first, {"position": (5, 0, 0)})
    yard.edits.remove(first, "removing")
    posts = yard.show().objects[1]
    assert (posts.transforms[:, 3, 0].tolist(), yard.contents.item_at(posts, 0).node, yard.loads) == (
        [5, 2],
        copy,
        loads,
    )


def test_a_floating_instance_stays_on_the_water_and_a_scatter_follows_its_ground(yard, folder):
    folder.write("sea.obj", floor("sea", y=-3, half=50))
    folder.table('<material name="sea" water_surface="true"/>')
    folder.level("""
        <model file="ground.obj"/><model file="sea.obj"/>
        <model file="post.obj" floating="true"/><model file="post.obj"><scatter on="ground" count="1"/></model>""")
    yard.load()
    ground, _, boat, _ = yard.root.all("model")
    yard.edits.place(boat, "moving", position=(20, 9, 0))
    yard.edits.place(ground, "moving", position=(0, 4, 0))
    dragged = yard.level.scene
    assert [group.transforms[0, 3, 1] for group in yard.show().objects[2:]] == [-3, 4]
    assert dragged.objects[2].transforms[0, 3, :3].tolist() == [20, -3, 0]


def test_a_shell_is_a_backdrop_only_while_it_stands_round_the_level(yard, folder):
    folder.write("sky.obj", "usemtl wood\n" + box(*[(-500, 500)] * 3))
    folder.level('<model file="ground.obj"/><model file="post.obj"/><model file="sky.obj"/>')
    yard.load()
    for x, lit in ((1, False), (5000, True)):
        yard.edits.place(yard.root.all("model")[2], "moving", position=(x, 0, 0))
        shown = yard.level.scene
        [[part]] = yard.show().objects[-1].lods
        assert (shown.objects[-1].transforms[0, 3, 0], part.material.lit) == (x, lit)


def two_values(row):
    return {
        "switch": (True, False),
        "choice": row.choices[:1] + row.choices[-1:],
        "color": ((0.2, 0.2, 0.2), (0.9, 0.5, 0.1)),
        "light": ((0.0, 0.0, 0.0), (9.0, 5.0, 1.0)),
        "grid": ((1, 1), (2, 2)),
        "velocity": ((0.0, 0.0), (1.0, 2.0)),
    }.get(row.kind) or (max(row.range[0], 0.0), max(row.range[0], 1.0))


@pytest.mark.parametrize("surface", ["map_Kd paint.png", ""])
@pytest.mark.parametrize("name", [name for name, row in ATTRIBUTES.items() if row.kind != "map"])
def test_a_materials_attribute_is_previewed_as_it_loads(folder, opened, name, surface):
    folder.model(surface)
    if surface:
        folder.image("paint.png")
    folder.table('<material name="paint" roughness="0.2"/>')
    project = opened("wall.obj")
    for value in two_values(ATTRIBUTES[name]) * 2:
        project.change("paint", name, value)
        shown = project.material("paint")
        project.load()
        loaded = project.material("paint")
        for field in dataclasses.fields(loaded):
            if field.name in ATTRIBUTES or field.name == "features":
                assert getattr(shown, field.name) == getattr(loaded, field.name), field.name
        if surface:
            assert (shown.texture.filter, shown.texture.wrap) == (loaded.texture.filter, loaded.texture.wrap)
