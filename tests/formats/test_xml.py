import codecs
import contextlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.core.diagnostics import InputError, Report
from engine.formats.level.reader import read_level_file
from engine.formats.material_xml import inferred_type, parse_uniform, read_material_table
from engine.formats.text.xml_document import parse_xml

TABLE = """<?xml version="1.0" ?>
<matlist>
  <material name="fougère" collide="false" opacity="0.5" color="0.25 0.5 1">
    <uniform name="sway" value="1.5, 2" type="vec2" />
  </material>
</matlist>
"""
LEVEL = """<level lod_fade="0.1"><sun direction="1 2 3"/><fog end="9"/><light position="0 1 0"/>
<viewpoint name="a" eye="1 1 1" target="0 0 0"/><model file="a.obj" radii="5 0"><lod file="b.obj"/>
<instance scale="2"/><scatter on="a" count="3" slope="20"><clear min="0 0" max="1 1"/></scatter></model></level>"""


def table_of(tmp_path, content):
    path, report = tmp_path / "material.xml", Report()
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_material_table(path, report), list(report)


def level_of(tmp_path, body, attributes=""):
    path, report = tmp_path / "level.xml", Report()
    path.write_text(f"<level {attributes}>\n{body}\n</level>", encoding="utf-8")
    return read_level_file(path, report), list(report)


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (TABLE, 3),
        ("\n\n  " + TABLE, 5),
        ("<!-- ---- plants & trees ---- <old/> -->\n" + TABLE, 4),
        (codecs.BOM_UTF8 + TABLE.encode(), 3),
        (TABLE.encode("utf-16"), 3),
        (TABLE.replace('" ?>', '" encoding="UTF-8"?>').encode("cp1252"), 3),
        (TABLE.replace('" ?>', '" encoding="UTF-16"?>'), 3),
        (TABLE.replace("\n", "\r"), 3),
        (TABLE.replace("\n", "\r\n").replace(" ", "\t").rstrip(), 3),
        (TABLE.replace("material", "Material").replace("collide", "Collide").replace("false", " FALSE "), 3),
        (TABLE.replace("0.25 0.5", "0,25 0,5").replace("0.5", "0,5").replace("1.5, 2", "1,5 2"), 3),
        (TABLE.replace("<matlist>", '<!DOCTYPE matlist SYSTEM "matlist.dtd"><matlist xmlns="urn:game">'), 3),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content, line):
    table, warnings = table_of(tmp_path, content)
    entry = table["fougère"]
    assert entry.attributes == {"collide": False, "opacity": 0.5, "color": (0.25, 0.5, 1)}
    assert parse_uniform(entry.uniforms["sway"].value, "vec2") == (1.5, 2)
    assert (entry.line, entry.uniforms["sway"].line, entry.errors, warnings) == (line, line + 1, (), [])


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "empty"),
        ("<matlist>\n<material name='a'>\n</matlist>", 3, "end that tag with />"),
        ("<matlist>\n<material name=\u201ca\u201d/>\n</matlist>", 2, "straight quotes"),
        ("<matlist>\n<material name='a & b'/>\n</matlist>", 2, "&amp;"),
        ("<matlist>\n<material name=a/>\n</matlist>", 2, "in quotes"),
        ("<matlist>\n<!-- unfinished\n</matlist>", 2, "has no -->"),
        ("<matlist>\n<material nmae='a'/></matlist>", 2, "'nmae'"),
        ("\n<level/>", 2, "<matlist> was expected"),
        ('<!DOCTYPE m [\n<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><matlist><material name="&b;"/></matlist>', 1, "entit"),
        ("<matlist>" + "<a>" * 5000 + "</a>" * 5000 + "</matlist>", 1, "depth"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_broken_xml_names_its_line_and_cause(tmp_path, text, line, words):
    with pytest.raises(InputError, match=words) as error:
        table_of(tmp_path, text)
    assert error.value.diagnostics[0].line == line


def test_lines_are_right_inside_a_long_tag_and_far_down():
    root = parse_xml("<a>" + "\n" * 70_000 + '<b x="1 > 0"\n y="2"\n/><c/></a>', Path("a.xml"), "a")
    first, second = root.children
    assert (first.line, first.line_of("x"), first.line_of("y"), second.line) == (70_001, 70_001, 70_002, 70_003)


@pytest.mark.parametrize(
    ("inside", "words"),
    [
        ('collide="maybe">', "true or false"),
        ('opacity="1.5">', "between 0 and 1"),
        ('opacity="nan">', "one number"),
        ('sort_order="1,500">', "thousands"),
        ('alpha="blnd">', "did you mean 'blend'"),
        ('color="1 0">', "3 numbers"),
        ('><uniform name="a" value="1 2" type="vec3"/>', "3 values"),
        ('><uniform name="a" value="1.5" type="int"/>', "whole"),
        ('><uniform name="a" value="3000000000" type="int"/>', "32-bit"),
        ('><uniform name="a" value="1e39" type="float"/>', "not a float"),
        ('><uniform name="a" value="2" type="bool"/>', "true or false"),
        ('><uniform name="a" value="1" type="flaot"/>', "did you mean 'float'"),
        ('><uniform name="a; discard" value="1"/>', "no GLSL name"),
        ('><uniform name="a"/>', "needs value"),
    ],
)
def test_a_bad_value_is_its_own_entrys_error(tmp_path, inside, words):
    table, _ = table_of(tmp_path, f'<matlist><material name="ok"/>\n<material name="bad" {inside}</material></matlist>')
    [error] = table["bad"].errors
    assert (error.line, table["ok"].errors) == (2, ())
    assert words in error.message


def test_unknown_and_repeated_names_are_warnings(tmp_path):
    text = '<matlist>\n<material name="a" colide="no" color="#f80"/>\n<material name="a"/>\n<materal/></matlist>'
    table, warnings = table_of(tmp_path, text)
    assert table["a"].attributes == {"color": (1, 0x88 / 255, 0)}
    messages = {warning.line: warning.message for warning in warnings}
    assert "did you mean 'collide'" in messages[2]
    assert "twice" in messages[3]
    assert "did you mean 'material'" in messages[4]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("2", "float"), ("-.5f", "float"), ("1,2", "vec2"), ("1 2 3", "vec3"), ("1f, 2f, 3f, 4f", "vec4"),
     ("moss", "sampler2D"), ("2x_moss.png", "sampler2D"), ("inf", "sampler2D")],
)  # fmt: skip
def test_types_are_inferred(text, expected):
    assert inferred_type(text) == expected


def test_instances_start_from_their_models_placement(tmp_path):
    body = (
        '<model file="m\\Hut.obj" scale="2" floating="yes"><instance rotation="90"/><instance scale="1 2 3"/></model>'
    )
    [model] = level_of(tmp_path, body)[0].models
    assert model.name == "Hut"
    assert [(i.rotation, i.scale, i.floating) for i in model.instances] == [
        ((0, 90, 0), (2, 2, 2), True),
        ((0, 0, 0), (1, 2, 3), True),
    ]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("<model/>", "needs file"),
        ('<model file="a.obj" up="x"/>', "one of y, z"),
        ('<model file="a.obj" scale="0"/>', "zero"),
        ('<model file="a.obj" position="1 inf 2"/>', "3 numbers"),
        ('<model file="a.obj" radii="10 -5"/>', "negative"),
        ('<model file="land.obj"/><model file="a.obj"><scatter on="lnad" count="1"/></model>', "did you mean 'land'"),
        ('<model file="a.obj"><scatter on="a" count="1"/></model>', "only scattered"),
        ('<model file="a.obj"><scatter on="a" count="9000000000"/></model>', "2,000,000"),
        ('<model file="a.obj"><scatter on="a" count="1" scale="2 1"/></model>', "smaller number"),
        ('<model file="a.obj"><scatter on="a" count="1" height="5"/></model>', "2 numbers"),
        ('<model file="a.obj"><scatter on="a" count="1"><clear center="0 0"/></scatter></model>', "needs radius"),
        ('<sun direction="0 0 0"/>', "zero"),
        ('<sun color="255 240 200"/>', "divide by 255"),
        ("<sun/><sun/>", "has one <sun>"),
        ('<fog start="9" end="3"/>', "beyond the start"),
        ('<camera eye="1 1 1" target="1 1 1"/>', "where the eye is"),
        ('<viewpoint name="a" eye="1 1 1" target="0 0 0"/>' * 2, "taken"),
    ],
)
def test_a_level_files_errors_carry_their_line(tmp_path, body, words):
    with pytest.raises(InputError, match=words) as error:
        level_of(tmp_path, body)
    assert error.value.diagnostics[0].line == 2


def test_a_newer_level_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="upgrade"):
        level_of(tmp_path, "", 'version="3"')


def test_unknown_names_in_a_level_file_suggest_the_nearest(tmp_path):
    _, warnings = level_of(tmp_path, '<modle/>\n<model file="a.obj" postion="1 2 3"/>')
    assert [(w.line, w.message.rpartition(" ")[2]) for w in warnings] == [(2, "'model'?"), (3, "'position'?")]


@pytest.mark.parametrize(
    ("text", "read"), [(TABLE, read_material_table), (LEVEL, read_level_file)], ids=["table", "level"]
)
@given(edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 4), st.text("<>/=\"'&-!?,. \n\x000e9é", max_size=3))))
def test_an_edited_file_gives_a_result_or_a_diagnostic(tmp_path_factory, text, read, edits):
    for where, length, replacement in edits[:3]:
        start = int(where * len(text))
        text = text[:start] + replacement + text[start + length :]
    path, report = tmp_path_factory.getbasetemp() / "edited.xml", Report()
    path.write_text(text, encoding="utf-8")
    with contextlib.suppress(InputError):
        read(path, report)
    assert all(1 <= warning.line <= text.count("\n") + 1 for warning in report)


def test_spaces_round_a_value_count_only_where_they_are_written_as_references():
    root = parse_xml('<a b=" x " c=" &#32;x&#x20; " D="x&#160;"/>', Path("a.xml"), "a")
    assert root.attributes == {"b": "x", "c": " x ", "d": "x\xa0"}


def test_version_1_is_spelled_out_as_it_is_read(tmp_path):
    file, _ = level_of(tmp_path, '<lighting fill="0"/><model file="a.obj" lights="true"/>', 'version="1"')
    assert (file.values("lighting"), file.values("level")["auto_lod"]) == ({"mode": "direct", "fill": 0}, 0)
    assert [(model.lights, model.cameras, model.clip) for model in file.models] == [(True, False, "")]
