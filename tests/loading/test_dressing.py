import pytest

from engine import InputError
from engine.formats.level.schema import MAX_DECALS
from tests.support.gl import assert_color, shoot
from tests.support.levels import places, wall


@pytest.fixture
def level(folder):
    """Writes a level whose body starts on line 3."""
    folder.write("wall.obj", wall())
    folder.image("images/tag.png", (255, 0, 0))

    def level(body, **options):
        folder.level(f'<model file="wall.obj"/>\n{body}')
        return folder.load("level.xml", **options)

    return level


def test_a_decals_material_is_named_after_its_image_and_takes_its_entry(folder, level, renderer):
    folder.image("bumps.png", (128, 128, 255))
    folder.table('<material name="tag" roughness="0.2" normal_map="bumps.png" lit="false"/>')
    loaded = level('<decal image="tag.png" position="0 0 0" direction="0 0 -1" size="1"/>' * 2)
    first, second = loaded.scene.decals
    assert first.material is second.material is loaded.scene.material("tag")
    assert (first.material.roughness, first.material.normal_map.image.path.name) == (0.2, "bumps.png")
    assert not loaded.warnings and not loaded.leftovers.entries
    assert_color(shoot(renderer, loaded.scene)[32, 32], (255, 0, 0))
    assert renderer.variant(loaded.scene, first.material)


def test_an_entry_alone_serves_and_takes_the_image_with_its_name(folder, level):
    folder.table('<material name="tag" frames="2 2"/>')
    (emitter,) = level('<particles material="tag" preset="smoke" count="7" gravity="2"/>').scene.particles
    assert (emitter.material.frames, emitter.material.texture.image.path.name) == ((2, 2), "tag.png")
    assert (emitter.emission.count, emitter.emission.gravity, emitter.emission.life) == (7, (0, -2, 0), 7)


def test_a_missing_image_or_entry_is_a_warning_at_its_line(level):
    loaded = level('<decal image="gone.png" position="0 0 0"/>\n<particles material="none"/>')
    assert places(loaded.warnings) == [("level.xml", 3), ("level.xml", 4)]


def test_a_broken_hook_is_a_problem_of_the_users_own_material(folder, level, renderer):
    folder.write("shaders/tag.fs", "void surface(inout Surface s) {\n s.color = nothing; }")
    folder.table('<material name="tag"/>')
    scene = level('<decal image="tag.png" position="0 0 0" direction="0 0 -1"/><particles image="tag.png"/>').scene
    problems = renderer.problems(scene)
    assert {(material, error.diagnostics[0].line) for material, error in problems} == {(scene.material("tag"), 2)}
    scene.material("tag").broken = True
    assert shoot(renderer, scene).any()


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        ('<particles\ncount="2000001"/>', 4, "2,?000,?000"),
        ('<particles count="1990000"/>\n<particles preset="rain"/>', 4, "2,010,000 particles, over the limit"),
        ("<particles/>\n" * 1001, 1003, "at most 1,000 emitters"),
        ('<decal image="tag.png" position="0 0 0"/>\n' * (MAX_DECALS + 1), MAX_DECALS + 3, "at most 10,000 decals"),
        ('<decal position="0 0 0"/>', 3, "needs image"),
        ('<decal image="tag.png" position="0 0 0" direction="0 0 0"/>', 3, "must not be zero"),
        ('<particles preset="rian"/>', 3, "rain"),
    ],
    ids=["count", "total", "emitters", "decals", "no image", "direction", "preset"],
)
def test_a_fault_is_an_error_at_its_line(level, body, line, words):
    with pytest.raises(InputError, match=words) as error:
        level(body)
    assert places(error.value.diagnostics) == [("level.xml", line)]
