import codecs

import pytest

from engine.core.diagnostics import InputError
from engine.editing.document import Document
from engine.editing.history import History

TABLE = """
  <?xml version='1.0'?>
<!-- café <material name='wood' opacity='0'/> -->
<matlist>
\t<material name='wood'   color = '#ff0000' >  <!-- the floor -->
\t\t<uniform name='tint' value='1, 0.5, 0' type='Float3' />
\t</material>
\t<material name='a &amp; b'
\t          opacity='0.50' />
\t<material name='old' /> <!-- from the first draft -->
</matlist>"""
EDITED = """
  <?xml version='1.0'?>
<!-- café <material name='wood' opacity='0'/> -->
<matlist>
\t<material name='wood'   color = '#0000ff' opacity='0.25' >  <!-- the floor -->
\t\t<uniform name='tint' value='0, 1e-05, 2' type='Float3' />
\t\t<uniform name='on' value='true' />
\t</material>
\t<material name='a &amp; b'
\t          opacity='0.50'
\t          collide='false'>
\t\t<uniform name='n' value='3 -4' />
\t</material>
\t<material name='it&apos;s &lt;new&gt;' roughness='1' />
\t<!-- from the first draft -->
</matlist>"""
LEVEL = b"""<level>
  <light position="1 0 0" range="5"/>
  <light position="2 0 0" range="6"/>
</level>"""


def open_document(path, data, root="matlist"):
    path.write_bytes(data)
    history = History()
    document = Document(path, root, f"<{root}/>", history)
    document.follow(document.read())
    return document, history


def outside(document, old, new):
    text = document.path.read_text()
    assert old in text
    document.path.write_text(text.replace(old, new))
    return document.follow(document.read())


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "codec"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (b"", "cp1252"), (codecs.BOM_UTF16_BE, "utf-16-be"), (b"", "utf-16")],
)
def test_only_the_edited_bytes_change_and_an_undo_after_saving_restores_them(tmp_path, line_end, mark, codec):
    before, after = (mark + text.replace("\n", line_end).encode(codec) for text in (TABLE, EDITED))
    document, history = open_document(tmp_path / "material.xml", before)
    assert not document.is_edited
    wood, other, old = document.root.all("material")
    with history.step("all"):
        document.set(wood, "color", (0.0, 0.0, 1.0))
        document.set(wood, "opacity", 0.25)
        document.set(wood.first("uniform"), "value", (0.0, 1e-5, 2.0))
        document.add(wood, "uniform", {"name": "on", "value": True})
        document.set(other, "collide", False)
        document.add(other, "uniform", {"name": "n", "value": (3, -4)})
        document.remove(old)
        document.add(document.root, "material", {"name": "it's <new>", "roughness": 1.0})
    document.save()
    assert document.path.read_bytes() == after
    history.undo()
    document.save()
    assert document.path.read_bytes() == before


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"<matlist/>", '<matlist>\n  <material name="ø"/>\n</matlist>'.encode()),
        (b"<matlist>\x81\xe9</matlist>", b'<matlist><material name="&#248;"/>\x81\xe9</matlist>'),
    ],
)
def test_files_on_one_line(tmp_path, before, after):
    document, history = open_document(tmp_path / "material.xml", before)
    with history.step("add"):
        document.add(document.root, "material", {"name": "ø"})
    assert document.encoded() == after


def test_an_edit_stays_with_its_element_when_others_come_go_and_change(tmp_path):
    document, history = open_document(tmp_path / "level.xml", LEVEL, "level")
    with history.step("move"):
        document.set(document.root.all("light")[1], "position", (9, 9, 9))
    assert not outside(document, "<level>\n", '<level>\n  <!-- new -->\n  <light position="0 0 0"/>\n')
    assert not outside(document, '  <light position="1 0 0" range="5"/>\n', "")
    assert not outside(document, 'range="6"', 'range="7"')
    in_file = document.path.read_text()
    assert document.text() == in_file.replace("2 0 0", "9 9 9")
    history.undo()
    assert document.text() == in_file


def test_where_both_sides_changed_a_thing_the_file_wins_and_the_edit_can_come_back(tmp_path):
    document, history = open_document(tmp_path / "level.xml", LEVEL, "level")
    first, second = document.root.all("light")
    with history.step("edit"):
        document.set(first, "range", 50)
        document.set(second, "range", 60)
    history.record("outside", outside(document, 'range="5"/>\n  <light position="2 0 0" range="6"/>', 'range="8"/>'))
    assert [light.get("range") for light in document.root.all("light")] == ["8"]
    history.undo()
    assert [light.get("range") for light in document.root.all("light")] == ["50", "60"]


def test_what_both_sides_added_is_there_once(tmp_path):
    document, history = open_document(tmp_path / "level.xml", LEVEL, "level")
    with history.step("sun"):
        document.add(document.root, "sun", {"intensity": 2})
    assert not outside(document, "<level>", '<level>\n  <sun color="1 0 0"/>')
    assert document.text() == document.path.read_text().replace('color="1 0 0"', 'color="1 0 0" intensity="2"')


def test_a_file_that_changed_since_it_was_followed_is_not_overwritten(tmp_path):
    document, history = open_document(tmp_path / "level.xml", LEVEL, "level")
    with history.step("sun"):
        document.add(document.root, "sun", {})
    document.path.write_bytes(b"<level/>")
    with pytest.raises(InputError, match="changed while"):
        document.save()
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"<level/>"]
