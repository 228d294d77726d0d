import re

import pytest

from engine.shading.assemble import assemble
from engine.shading.driver_log import explain
from engine.shading.features import LIT, Option
from engine.shading.variant import NO_OPTIONS, Variant
from tests.support.glsl import glslang, stage_of, write


@pytest.fixture
def variant(tmp_path):
    def make(vertex=None, fragment=None, options=NO_OPTIONS):
        texts = {"a.vs": vertex, "a.fs": fragment}
        return Variant(LIT, options, *(text and stage_of(write(tmp_path / name, text)) for name, text in texts.items()))

    return make


def places(diagnostics):
    return [(found.path.name, found.line) for found in diagnostics]


@pytest.mark.parametrize(
    ("vertex", "fragment", "place", "words"),
    [
        (None, "/* a\n b */\nvoid surface(inout Surface s) {\n  s.color = tint * 2.0;\n}", ("a.fs", 4), "tint"),
        ("#line 90\nvoid vertex(inout Vertex v) {\n\n  v.nothing = 1.0; }", None, ("a.vs", 4), "nothing"),
        (None, "#define BAD \\\n  oops\nvoid main() {\n  BAD;\n}", ("a.fs", 4), "oops"),
        (None, "void main() {\n gl_FragColor = texture2D(texture, 1);\n}", ("a.fs", 2), "texture2D(sampler2D, int)"),
        (None, "uniform float smooth;\nuniform int smooth;\nvoid main() {}", ("a.fs", 2), "'smooth'"),
        (None, "void surface(inout Surface s) {\n gl_FragColor.r = 1.0; }", ("a.fs", 2), "'gl_FragColor'"),
        (None, "void main() {\n gl_FragColor = gl_Vertex; }", ("a.fs", 2), "gl_Vertex"),
        (None, "void surface(inout Surface s) {}\n\nfloat unfinished", ("a.fs", 3), "syntax"),
        (None, "// a\n#extension GL_NO_such : require\nvoid main() {}", ("a.fs", 2), "GL_NO_such"),
        (None, "// a\n#ifdef LIT\n#error unlit only\n#endif\nvoid main() {}", ("a.fs", 3), "unlit only"),
        (None, "// a\nvarying vec3 n;\nvoid main() { gl_FragColor.rgb = n; }", ("a.fs", 2), "'n' is no output of the"),
        (
            "out float height; void main() {}",
            "// a\nin float hieght; void main() { hieght; }",
            ("a.fs", 2),
            "'height'?",
        ),
        (
            "out vec2 n; void main() { n.x = 1.; }",
            "// a\nin vec3 n; void main() { gl_FragColor.rgb = n; }",
            ("a.fs", 2),
            "vec3 here, and vec2 in the vertex shader",
        ),
    ],
)
def test_real_errors_name_the_users_line(driver, variant, vertex, fragment, place, words):
    (found,) = driver(variant(vertex, fragment))
    assert places([found]) == [place]
    assert words in re.sub('[`"]', "'", found.message)
    assert "sw_" not in found.message


def test_a_function_with_no_body_is_told_at_its_prototype_or_its_call(driver, variant):
    """Mesa names it and NVIDIA gives the call's line."""
    (found,) = driver(variant("// a\nvec4 f();\nvoid main() { gl_Position = f(); }"))
    assert (places([found]), found.message) in (
        ([("a.vs", 2)], "unresolved reference to function `f'"),
        ([("a.vs", 3)], 'call to undefined function "vec4 f();"'),
    )


def test_errors_inside_and_after_includes(driver, variant, tmp_path):
    write(tmp_path / "lib" / "noise.glsl", "// noise\n\nfloat noise() { return seed; }\n")
    failing = variant(fragment='#include "lib/noise.glsl"\nvoid surface(inout Surface s) {\n s.alpha = gone; }')
    assert places(driver(failing)) == [("noise.glsl", 3), ("a.fs", 3)]


def test_a_wrong_lookup_in_an_animated_texture_is_told_in_the_users_terms(driver, variant):
    (found,) = driver(variant(fragment="void main() {\n texture(texture, 1); }", options=Option.ANIMATED))
    assert found.line == 2
    assert found.message in (
        "these coordinates do not fit a lookup in 'texture', which is a sampler2D",
        'implicit cast from "int" to "vec2"',  # NVIDIA names none of the engine's functions
    )


@pytest.fixture
def failing(variant):
    source = assemble(variant(fragment="uniform float filter;\nvoid main() {\n  oops;\n}"))
    return source, next(n for n, line in enumerate(source.fragment.split("\n"), 1) if "oops" in line)


@pytest.mark.parametrize(
    ("log", "message"),
    [
        ("0:1(1): warning: unused\n0:{line}(3): error: `sw_user_filter' is bad\n", "`filter' is bad"),
        (
            '0(1) : warning C7533: old\n0({line}) : error C1008: undefined variable "oops"\n',
            'undefined variable "oops"',
        ),
        (
            "Fragment shader failed to compile with the following errors:\n"
            "ERROR: 0:{line}: error(#143) Undeclared identifier: oops\n"
            "ERROR: error(#273) 1 compilation errors.  No code generated\n",
            "Undeclared identifier: oops",
        ),
        (
            "WARNING: 0:1: old\r\nERROR: 0:{line}: 'oops' : undeclared identifier \r\n\0",
            "'oops' : undeclared identifier",
        ),
        ("ERROR: 0:{line}: Use of undeclared identifier 'oops'\n", "Use of undeclared identifier 'oops'"),
    ],
    ids=["Mesa", "NVIDIA", "AMD", "Intel", "Apple"],
)
def test_compile_logs_of_each_vendor(failing, log, message):
    source, line = failing
    (found,) = explain("GLSL Compiler failed\n\nfragment_shader\n===============\n" + log.format(line=line), source)
    assert (found.path.name, found.line, found.message) == ("a.fs", 3, message)


def test_nvidias_late_line_and_its_mention_of_another_line(variant):
    source = assemble(variant(fragment="// a\n#extension GL_NO_such : require\nfloat a;\nint a;\nvoid main() {}"))
    number = {line: n for n, line in enumerate(source.fragment.split("\n"), 1)}
    log = (
        f"fragment_shader\n0({number['#extension GL_NO_such : require'] + 1}) : error C0202: extension NO_such not "
        f'supported\n0({number["int a;"]}) : error C1038: declaration of "a" conflicts with previous declaration at '
        f"0({number['float a;']})\n"
    )
    assert [(found.line, found.message) for found in explain(log, source)] == [
        (2, "extension GL_NO_such not supported"),
        (4, 'declaration of "a" conflicts with previous declaration at a.fs:3'),
    ]


def test_the_reference_compilers_log(failing, tmp_path):
    source, _ = failing
    assert places(explain("fragment_shader\n" + glslang(source, tmp_path).stdout, source)) == [("a.fs", 3)]


@pytest.mark.parametrize(
    ("log", "line"),
    [
        ("Fragment info\n-------------\n0({line}) : error C5145: something late\n", 3),
        ('error: Type mismatch between variables of same name "sw_user_filter"\n', 1),
        ("The fragment shader uses varying sw_user_filter, but previous shader does not write to it.\n", 1),
        ("ERROR: Input of fragment shader 'sw_user_filter' not written by vertex shader\n", 1),
        ("Vertex shader(s) failed to link.\nVertex link error: INVALID_OPERATION.\nERROR: error(#280) No room\n", None),
        ("", None),
    ],
)
def test_link_logs_blame_the_users_file(failing, log, line):
    source, bad_line = failing
    found = explain("GLSL Linker failed\n\nProgram\n=======\n" + log.format(line=bad_line), source)
    assert places(found) == [("a.fs", line)]


def test_with_no_users_stage_the_piece_is_named():
    source = assemble(Variant())
    last = source.vertex.count("\n")
    assert explain(f"vertex_shader\n0:{last}(1): error: no", source)[0].path.name == "main.vert"
