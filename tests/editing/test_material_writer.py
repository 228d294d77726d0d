import codecs
from pathlib import Path

import pytest
from PIL import Image

from engine.core.diagnostics import InputError
from engine.editing.material_edits import Edits, Setting
from engine.editing.material_text import TableText
from engine.editing.material_writer import save_edits
from engine.loading.level import LevelLoader

TABLE = """
  <?xml version='1.0'?>
<!-- café <material name='wood' opacity='0'/> -->
<matlist>
\t<material name='wood'   color = '#ff0000' >  <!-- the floor -->
\t\t<uniform name='tint' value='1, 0.5, 0' type='Float3' />
\t</material>
\t<material name='a &amp; b'
\t          opacity='0.50' />
</matlist>"""
EDITED = """
  <?xml version='1.0'?>
<!-- café <material name='wood' opacity='0'/> -->
<matlist>
\t<material name='wood'   color = '#0000ff' opacity='0.25' >  <!-- the floor -->
\t\t<uniform name='tint' value='0, 1e-05, 2' type='Float3' />
\t\t<uniform name='on' value='true' type='bool' />
\t</material>
\t<material name='a &amp; b'
\t          opacity='0.50'
\t          collide='false'>
\t\t<uniform name='n' value='3 -4' />
\t</material>
\t<material name='it&apos;s &lt;new&gt;' roughness='1' />
</matlist>"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "codec"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (b"", "cp1252"), (codecs.BOM_UTF16_BE, "utf-16-be"), (b"", "utf-16")],
)
def test_only_the_edited_bytes_change(line_end, mark, codec):
    before, after = (mark + text.replace("\n", line_end).encode(codec) for text in (TABLE, EDITED))
    text = TableText(before, Path("material.xml"))
    assert text.encoded() == before
    text.set_attribute("WOOD", "color", (0.0, 0.0, 1.0))
    text.set_attribute("wood", "opacity", 0.25)
    text.set_uniform("wood", "tint", (0.0, 1e-5, 2.0))
    text.set_uniform("wood", "on", True, "bool")
    text.set_attribute("a & b", "collide", False)
    text.set_uniform("a & b", "n", (3, -4))
    text.set_attribute("it's <new>", "roughness", 1.0)
    assert text.encoded() == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"<matlist/>", '<matlist>\n  <material name="ø" lit="true"/>\n</matlist>'.encode()),
        (b"<matlist>\x81\xe9</matlist>", b'<matlist>\x81\xe9<material name="&#248;" lit="true"/></matlist>'),
    ],
)
def test_tables_on_one_line(before, after):
    text = TableText(before, Path("material.xml"))
    text.set_attribute("ø", "lit", True)
    assert text.encoded() == after


class Project:
    def __init__(self, folder):
        self.folder, self.table, self.edits = folder, folder / "material.xml", Edits()
        faces = "".join(f"usemtl {name}\nf 1/1 2/1 3/1\n" for name in ("floor", "paint", "default"))
        (folder / "room.obj").write_text(f"mtllib room.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n{faces}")
        (folder / "room.mtl").write_text("newmtl floor\nmap_Kd art/wood.png\nnewmtl paint\nKd 1 0 0\nnewmtl default\n")
        (folder / "art").mkdir()
        Image.new("RGB", (2, 2), "brown").save(folder / "art/wood.png")
        self.loader = LevelLoader(folder / "room.obj")

    def load(self):
        self.level = self.loader.load()
        return self.edits.show_in(self.level)

    def material(self, name):
        return self.level.scene.material(name)

    def change(self, material, *arguments, **keywords):
        self.edits.change(self.level.provenance[self.material(material)], *arguments, **keywords)

    def save(self):
        save_edits(self.loader, self.edits)
        self.edits = Edits()
        self.load()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_the_file_and_the_entry_are_created(project):
    project.load()
    project.change("wood", "color", (0.1, 0.2, 1 / 3))
    project.save()
    assert project.material("wood").color == (0.1, 0.2, 1 / 3)
    assert "shader" not in project.table.read_text()
    assert sorted(path.name for path in project.folder.iterdir()) == ["art", "material.xml", "room.mtl", "room.obj"]


def test_a_new_entry_keeps_the_shader_and_image_that_its_name_would_replace(project):
    (project.folder / "wood.fs").write_text("void surface(inout Surface s) { s.color = vec3(0.0); }")
    Image.new("RGB", (2, 2), "green").save(project.folder / "wood.png")
    project.load()
    project.change("wood", "roughness", 0.5)
    project.save()
    wood = project.material("wood")
    assert (wood.roughness, wood.shader.fragment) == (0.5, None)
    assert wood.texture.image.path.resolve() == project.folder / "art/wood.png"


def test_a_save_that_cannot_keep_the_picture_is_refused(project):
    Image.new("RGB", (2, 2), "green").save(project.folder / "paint.png")
    project.load()
    project.change("paint", "roughness", 0.5)
    with pytest.raises(InputError, match=r"listing 'paint' would give it the image .*paint\.png"):
        project.save()
    assert not project.table.exists()


def test_an_edit_of_default_shows_wherever_it_will_once_saved(project):
    project.load()
    project.change("default", "color", (0.0, 1.0, 0.0))
    project.change("default", "collide", False)
    for _ in ("edited", "saved"):
        assert (project.material("paint").color, project.material("paint").collide) == ((1, 0, 0), False)
        project.save()


def test_outside_changes_are_kept(project):
    project.table.write_text('<matlist><material name="wood" opacity="0.9"/></matlist>')
    project.load()
    project.change("wood", "opacity", 0.5)
    project.table.write_text('<matlist><!-- mine --><material name="wood" lit="no" opacity="0.9"/></matlist>')
    project.save()
    assert project.table.read_text() == '<matlist><!-- mine --><material name="wood" lit="no" opacity="0.5"/></matlist>'

    project.change("wood", "opacity", 0.1)
    for outside, cause in (('<matlist><material name="wood"', "malformed"), ("<matlist/>", "changed outside")):
        project.table.write_text(outside)
        with pytest.raises(InputError, match=cause):
            project.save()
        assert project.table.read_text() == outside
    assert project.load() == [Setting("wood", "opacity")]
    assert project.material("wood").opacity == 1


def test_uniform_edits_outlive_a_reload_and_can_be_reverted(project):
    (project.folder / "wood.fs").write_text(
        "uniform vec2 a; uniform float b[2]; void surface(inout Surface s) { s.color.rg = a * b[1]; }"
    )
    project.table.write_text(
        '<matlist><material name="wood"><uniform name="a" value="1" type="float"/></material></matlist>'
    )
    project.load()
    project.change("wood", "a", (1.0, 2.0), glsl_type="vec2", is_uniform=True)
    project.change("wood", "b", (3.0, 4.0), is_uniform=True)
    project.change("wood", "metallic", 1.0)
    assert project.load() == []
    project.edits.revert(Setting("wood", "metallic"))
    for _ in ("edited", "saved"):
        wood = project.material("wood")
        assert (dict(wood.uniforms), wood.metallic) == ({"a": (1, 2), "b": (3, 4)}, 0)
        project.save()
