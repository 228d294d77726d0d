"""LOD files, radii and animations as a level picks them up."""

import math

import pytest

from engine.core.diagnostics import InputError
from tests.support.levels import GREEN, RED, only_material, places, wall

AC3D = """AC3Db
MATERIAL "m" rgb 1 1 1  amb 0 0 0  emis 0 0 0  spec 0 0 0  shi 0  trans 0
OBJECT world
kids 1
OBJECT poly
name "mast"
loc {} 0 0
numvert 3
0 0 0
1 0 0
0 1 0
numsurf 1
SURF 0x0
mat 0
refs 3
0 0 0
1 0 0
2 0 0
kids 0
"""


def radii_of(level):
    return {group.name: group.radii for group in level.scene.objects}


def test_fewer_wildcards_win_and_then_the_earlier_group(folder):
    names = ("barn01", "barn02", "barn12", "barn1", "b.rn77")
    for file in ("wall.obj", "wall_lod1.obj"):
        folder.write(file, "".join(wall(name=name) for name in names))
    groups = {"barn??": "9 1", "barn?2": "0 2", "barn0?": "3 4", "barn01": "5 6"}
    folder.write("wall.ini", "".join("[{}]\nf_a={}\nf_b={}\n".format(n, *r.split()) for n, r in groups.items()))
    forever = (math.inf,)
    assert radii_of(folder.load()) == dict(
        zip(names, [(5, 6), (2, math.inf), (2, math.inf), forever, forever], strict=True)
    )


def test_an_object_that_a_file_lacks_keeps_its_previous_mesh(folder):
    folder.write("wall.obj", wall("paint", "barn") + wall("paint", "silo"))
    folder.write("wall_lod1.obj", wall("paint", "barn", half=2) + wall("paint", "siloo"))
    folder.write("wall_lod2.obj", wall("paint", "silo", half=3))
    folder.write("wall.ini", "[????]\nf_a=1\nf_b=2\nf_c=3\n")
    level = folder.load()
    sizes = {group.name: [parts[0].mesh.bounds[1, 0] for parts in group.lods] for group in level.scene.objects}
    assert sizes == {"barn": [1, 2, 2], "silo": [1, 1, 3]}
    assert len(level.scene.materials) == 1
    [warning] = level.warnings
    assert (warning.path.name, warning.message.endswith("did you mean 'silo'?")) == ("wall_lod1.obj", True)


def test_a_level_of_detail_stands_where_its_own_file_puts_it(folder):
    folder.write("ship.ac", AC3D.format(10))
    folder.write("ship_lod1.ac", AC3D.format(12))
    folder.write("ship.ini", "[mast]\nf_a=5\nf_b=0\n")
    [group] = folder.load("ship.ac").scene.objects
    assert [parts[0].mesh.bounds[0, 0] + group.transforms[0, 3, 0] for parts in group.lods] == [10, 12]


def test_a_wrong_count_names_the_group_and_both_counts(folder, cli):
    folder.write("wall.obj", wall(name="barn"))
    folder.write("wall_lod1.obj", wall(name="barn"))
    source = folder.write("wall.ini", "[barn]\nf_a=1\nf_b=2\n[shed]\nf_a=1\nf_b=2\nf_c=3\n")
    with pytest.raises(InputError, match=r"wall\.ini:4: error: \[shed\] has 3 radii, but wall\.obj has 2 levels"):
        folder.load()
    cli("inicomp", source)
    source.unlink()
    with pytest.raises(InputError, match=r"wall\.dat: error: byte 21: \[shed\] has 3 radii"):
        folder.load()


def test_the_source_beats_a_stale_dat_with_a_warning(folder, cli):
    folder.write("wall.obj", wall(name="barn"))
    cli("inicomp", folder.write("wall.ini", "[barn]\nf_a=7\n"))
    assert folder.load().warnings == ()
    folder.write("wall.ini", "[barn]\nf_a=8\n")
    level = folder.load()
    assert (radii_of(level), places(level.warnings)) == ({"barn": (8,)}, [("wall.dat", None)])
    assert radii_of(folder.load(radii=folder / "wall.dat")) == {"barn": (7,)}


def test_lod_files_without_radii_or_after_a_gap_are_warnings(folder):
    for name in ("wall.obj", "wall_lod1.obj", "wall_lod3.obj"):
        folder.write(name, wall(name="barn"))
    level = folder.load()
    assert places(level.warnings) == [("wall_lod3.obj", None), ("wall_lod1.obj", None)]
    assert len(level.scene.objects[0].lods) == 1


def test_another_programs_file_with_the_models_name_does_not_stop_it(folder):
    folder.model()
    folder.write("wall.ini", "[export]\nscale=1\n")
    level = folder.load()
    assert (len(level.scene.objects), places(level.warnings)) == (1, [("wall.ini", 2)])
    folder.write("wall.ini", "[barn]\nf_near=-1\n")
    with pytest.raises(InputError, match="negative radius"):
        folder.load()


def test_models_share_a_radii_file_with_groups_of_other_lengths(folder):
    for file, name in (("a.obj", "barn"), ("a_lod1.obj", "barn"), ("b.obj", "silo")):
        folder.write(file, wall(name=name))
    folder.write("radii.ini", "[barn]\nf_a=1\nf_b=2\n[silo]\nf_a=3\n")
    folder.level('<model file="a.obj" radii="radii.ini"/><model file="b.obj" radii="radii.ini"/>')
    assert radii_of(folder.load("level.xml")) == {"barn": (1, 2), "silo": (3,)}
    flag = folder.write("flag.ini", "[silo]\nf_a=9\n")
    assert radii_of(folder.load("level.xml", radii=flag)) == {"barn": (1, 2), "silo": (9,)}
    folder.level('<model file="a.obj" radii="4"/>')
    with pytest.raises(InputError, match=r"level\.xml:2: error: the list has 1 radius, but a\.obj has 2 levels"):
        folder.load("level.xml")


@pytest.mark.parametrize(
    ("entry", "played"), [("", "torch"), ('animation="ember"', "ember"), ('animation=""', None), (None, "torch")]
)
def test_a_material_plays_the_animation_that_it_names_or_its_own(folder, entry, played):
    folder.model("map_Kd torch.png")
    folder.image("images/hot.png", RED)
    folder.write("data/animations.ini", "[torch]\ns_a=hot\ni_a=10\n[ember]\ns_a=hot\ni_a=20\n")
    folder.table("" if entry is None else f'<material name="torch" {entry}/>')
    level = folder.load()
    material, provenance = only_material(level)
    assert (material.animation and material.animation.name, provenance.animation) == (played, played)
    assert bool(level.warnings) == (played is None)  # torch.png is missed only when it would show


def test_a_missing_frame_or_animation_is_a_warning_at_its_place(folder, cli):
    folder.write("wall.obj", wall("torch") + wall("lamp"))
    folder.image("hot.png", RED)
    fallback = folder.image("default.rgb", GREEN)
    source = folder.write("animations.ini", "[torch]\ns_a=hot\ni_a=10\ns_b=cold\ni_b=10\n")
    folder.table('<material name="lamp" animation="troch"/>')
    level = folder.load()
    assert places(level.warnings) == [("animations.ini", 4), ("material.xml", 2)]
    assert level.scene.material("torch").animation.frames[1].path == fallback
    cli("inicomp", source)
    source.unlink()
    assert "byte 22" in folder.load().warnings[0].message


def test_the_flag_beats_the_level_file_which_beats_the_root(folder):
    folder.model(material="torch")
    folder.image("hot.png")
    for delay, name in enumerate(("animations.ini", "own.ini", "flag.ini"), 1):
        folder.write(name, f"[torch]\ns_a=hot\ni_a={delay}\n")
    folder.level('<animations file="own.ini"/><model file="wall.obj"/>')
    levels = folder.load(), folder.load("level.xml"), folder.load("level.xml", animations=folder / "flag.ini")
    assert [only_material(level)[0].animation.delays for level in levels] == [(1,), (2,), (3,)]
