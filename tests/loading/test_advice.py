"""Slips that would otherwise pass in silence, and messages that must say what to do."""

import pytest

from engine.core.diagnostics import InputError
from engine.formats.settings.ini import compile_ini
from tests.support.levels import only_material, places, wall

POSITION = "in vec3 in_position;\nuniform mat4 camera{};\nvoid main() {{ gl_Position = {} * vec4(in_position, 1); }}"
SAMPLED = "uniform sampler2D {0};\nvoid main() {{ gl_FragColor = texture2D({0}, vec2(0.5)); }}"


def failure(folder, name="wall.obj"):
    with pytest.raises(InputError) as caught:
        folder.load(name)
    [diagnostic] = caught.value.diagnostics
    return diagnostic


@pytest.mark.parametrize(
    ("name", "source", "words"),
    [
        ("paint.vs", "\nattribute vec4 corner;\nvoid main() { gl_Position = corner; }", "'corner' is always zero"),
        ("paint.vs", "\nvoid main() {}", "never sets gl_Position"),
        ("paint.vs", POSITION.format("", "camera"), "nothing sets 'camera'"),
        ("paint.fs", "\nvoid main() { vec4 pixel = vec4(1); }", "gives no colour"),
    ],
)
def test_a_stage_that_compiles_but_shows_nothing_is_a_warning_on_every_load(folder, name, source, words):
    folder.model()
    folder.table('<material name="paint"/>')
    folder.write(name, "\n" * source.startswith("\n") + source)
    loader = folder.loader()
    for level in (loader.load(), loader.load()):
        assert places(level.warnings) == [(name, 2)]
        assert words in level.warnings[0].message


@pytest.mark.parametrize(
    ("source", "uniform"),
    [
        (POSITION.format(" = mat4(1)", "camera"), ""),
        (POSITION.format("", "u_projection * u_view"), ""),
        (POSITION.format("", "gl_ModelViewProjectionMatrix"), ""),
        (POSITION.format("", "camera"), f'<uniform name="camera" value="{"1 " * 16}"/>'),
    ],
)
def test_a_matrix_that_is_set_or_spare_is_no_warning(folder, source, uniform):
    folder.model()
    folder.table(f'<material name="paint">{uniform}</material>')
    folder.write("paint.vs", source)
    assert not folder.load().warnings


@pytest.mark.parametrize(("sampler", "warnings"), [("blades", []), ("texture", [("wall.mtl", 2)])])
def test_the_models_image_is_missed_only_by_a_shader_that_reads_it(folder, sampler, warnings):
    folder.model("map_Kd reeds.jpg")
    folder.image("blade.png")
    folder.table('<material name="reeds"><uniform name="blades" value="blade"/></material>')
    folder.write("reeds.fs", SAMPLED.format(sampler))
    assert places(folder.load().warnings) == warnings


def test_a_missing_cube_map_is_a_warning_though_the_faces_have_a_picture(folder):
    folder.model("map_Kd dome.png")
    folder.image("dome.png")
    folder.table('<material name="dome"><uniform name="texture" value="stars" type="samplerCube"/></material>')
    folder.write("dome.fs", "uniform samplerCube texture; void main() { gl_FragColor = texture(texture, vec3(1)); }")
    level = folder.load()
    assert places(level.warnings) == [("material.xml", 2)]
    assert only_material(level)[0].texture is None


def test_a_shader_with_another_programs_suffix_is_pointed_out(folder):
    folder.model()
    folder.table('<material name="paint" shader="gloss"/>')
    folder.write("shaders/gloss.frag", "")
    assert folder.load().warnings[0].message.endswith("gloss.frag' to gloss.fs")


def test_what_is_misplaced_is_told_where_to_go(folder):
    folder.model()
    folder.level('<model file="wall.obj"/>\n<instance position="0 0 0"/>')
    [instance] = (warning.message for warning in folder.load("level.xml").warnings)
    assert "between <model ...> and </model>" in instance


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('<model file="pier.obj"/>', "a path is relative"),
        ('<model file="wal.obj"/>', "did you mean 'wall.obj'"),
        ('<model file="wall.mtl"/>', "not in a model format"),
        ('<model file="wall.obj" radii="5 9"/>', "the next is wall_lod1.obj"),
        ('<model file="wall.obj" name="b"/><model file="wall.obj"><scatter on="x" count="1"/></model>', "it has b"),
    ],
)
def test_a_level_files_fault_has_its_line_and_a_way_out(folder, body, words):
    folder.model()
    folder.level(body)
    error = failure(folder, "level.xml")
    assert places([error]) == [("level.xml", 2)]
    assert words in error.message


def test_a_folder_is_answered_with_its_level(folder):
    level = folder.level("", name="town/level.xml")
    assert str(level) in failure(folder, "town").message


@pytest.mark.parametrize(("line", "count"), [("i_far=40", 1), ("f_far=0.1", 0), ("f_far=0", 0)])
def test_radii_that_were_compiled_as_integers_are_a_warning(folder, line, count):
    folder.write("wall.obj", wall(name="gate"))
    (folder / "wall.dat").write_bytes(compile_ini(f"[gate]\n{line}"))
    assert places(folder.load().warnings) == [("wall.dat", None)] * count


@pytest.mark.parametrize(
    ("first", "second", "is_pair"),
    [("Oak_LOD0", "Oak_LOD1", True), ("oak", "Oak.001", True), ("oak", None, True), ("oak", "well", False)],
)
def test_files_of_one_object_each_pair_up_unless_they_name_different_things(folder, first, second, is_pair):
    folder.write("wall.obj", wall(name=first))
    folder.write("wall_lod1.obj", wall(name=second, half=2))
    folder.write("wall.ini", f"[{first}]\nf_a=5\nf_b=0")
    level = folder.load()
    assert level.scene.objects[0].lods[1][0].mesh.positions.max() == (2 if is_pair else 1)
    assert len(level.warnings) == (not is_pair)
