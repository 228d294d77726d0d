"""Entries that select one material on a shared image, and names that outlive a re-export."""

from tests.support.levels import RED, WHITE, wall
from tests.support.model_files import Gltf


def atlas(folder, *materials):
    """From (material, image) pairs."""
    folder.write("town.mtl", "".join(f"newmtl {name}\nmap_Kd {image}.png\n" for name, image in materials))
    for _, image in materials:
        folder.image(f"{image}.png")
    folder.write(
        "town.obj", "mtllib town.mtl\n" + "".join(wall(name, x=3 * x) for x, (name, _) in enumerate(materials))
    )


def by_model_name(level):
    return {provenance.model_name: (material, provenance) for material, provenance in level.provenance.items()}


def test_an_entry_selects_one_material_of_an_atlas_and_wins_over_the_textures(folder):
    atlas(folder, ("Wall", "sheet"), ("Door", "sheet"))
    folder.image("Door.png", RED)
    folder.table('<material name="sheet" color="0 0 1" collide="false"/><material name="door" color="1 0 0"/>')
    level = folder.load("town.obj")
    (wall_, _), (door, provenance) = by_model_name(level).values()
    assert (wall_.color, door.color, door.collide) == ((0, 0, 1), (1, 0, 0), False)
    assert door.texture.image is wall_.texture.image
    assert tuple(door.texture.image.pixels[0, 0, 0, :3]) == WHITE
    assert (provenance.entry_name, level.leftovers.entries) == ("door", [])


def test_a_textures_name_never_selects_by_the_models_name(folder):
    atlas(folder, ("brick", "wood"), ("Wall", "brick"))
    folder.table('<material name="brick" color="1 0 0"/>')
    found = by_model_name(folder.load("town.obj"))
    assert (found["brick"][0].color, found["Wall"][0].color) == ((1, 1, 1), (1, 0, 0))


def test_edits_are_saved_under_the_models_name_only_where_an_image_is_shared(folder):
    atlas(folder, ("Wall", "sheet"), ("Door", "sheet"), ("Roof", "slate"))
    assert [p.entry_name for _, p in by_model_name(folder.load("town.obj")).values()] == ["Wall", "Door", "slate"]


def test_the_textures_shader_holds_until_the_material_has_its_own(folder):
    atlas(folder, ("Wall", "sheet"), ("Door", "sheet"))
    hook = "void surface(inout Surface s) { s.color *= 0.5; }"
    folder.write("sheet.fs", hook)
    folder.table('<material name="sheet"/><material name="Door" opacity="0.5"/>')
    assert by_model_name(folder.load("town.obj"))["Door"][1].shader[1].name == "sheet.fs"
    folder.write("Door.fs", hook)
    assert by_model_name(folder.load("town.obj"))["Door"][1].shader[1].name == "Door.fs"


def exported(folder, named):
    """A file with these materials, then a nameless one and faces with none, each on an object of its own."""
    document = Gltf()
    document.json["materials"] = [*({"name": name} for name in named), {"doubleSided": True}]
    primitives = [document.primitive | {"material": n} for n in range(len(named) + 1)] + [document.primitive]
    document.json["meshes"] = [{"primitives": [primitive]} for primitive in primitives]
    document.json["nodes"] = [{"mesh": n, "name": name} for n, name in enumerate([*named, "Crate", "Floor"])]
    folder.write("town.gltf", document.text())
    return list(folder.load("town.gltf").provenance.items())


def test_an_edit_of_a_nameless_material_outlives_a_re_export(folder):
    _, crate, floor = (provenance.entry_name for _, provenance in exported(folder, ["A"]))
    assert (crate, floor) == ("material_of_Crate", "no_material")
    folder.table(f'<material name="{crate}" sort_order="1"/><material name="{floor}" sort_order="2"/>')
    assert [material.sort_order for material, _ in exported(folder, ["A", "B"])] == [0, 0, 1, 2]
