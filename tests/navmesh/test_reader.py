import pytest

from engine.core.diagnostics import InputError
from engine.navmesh.materials import KINDS, UNKNOWN, guessed_kind
from engine.navmesh.reader import is_navmesh, read_navmesh
from tests.support.navmeshes import plan

START = "usemtl ground\nv 0 0 0\nv 0 0 1\nv 1 0 1\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_as_exporters_write_it(tmp_path, encoding):
    text = (
        "# Créé dans C:\\maps\\\r\nUSEMTL water # wet\r  V\t0,5 -1e1 +2.\nv 0 0 \\\n 1 0.2 0.4 0.6\n\n"
        "vt 0 0\nv 1 0 1\nf -3/1 -2/1/ 3//1 # last\nf 1 2 \\\n3"
    )
    (tmp_path / "a.obj").write_bytes(text.encode(encoding))
    mesh = read_navmesh(tmp_path / "a.obj")
    assert mesh.positions.tolist() == [[0.5, -10, 2], [0, 0, 1], [1, 0, 1]]
    assert mesh.triangles.tolist() == [[0, 1, 2]] * 2
    assert (mesh.vertex_lines.tolist(), mesh.face_lines.tolist()) == ([3, 4, 8], [9, 10])
    assert [KINDS[kind] for kind in mesh.kinds] == ["water"] * 2


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", None, "empty"),
        ("\x89PNG\0\0\0", None, "not an OBJ"),
        (START, None, "no faces"),
        (START.replace("ground", "paint") + "f 1 2 3", None, "not a navmesh"),
        (START + "f 1 2 3\nf 1 2 4", 6, "index 4 is out of range"),
        (START + "f 0 1 2", 5, "index 0 is out of range"),
        (START + "f -4 1 2", 5, "index -4 is out of range"),
        (START + "f 1 2 99999999999999", 5, "out of range"),
        (START + "f 1 2", 5, "needs 3"),
        (START + "f 1 2 3.5", 5, "not a vertex index"),
        (START + "f1 2 3", 5, "not an OBJ statement"),
        (START + "v 1 2", 5, "needs 3"),
        (START + "v 1 2 nan", 5, "not a coordinate"),
        (START + "v 1 2 -1.#IND00", 5, "not a coordinate"),
        (START + "v 1 2 1e30", 5, "not a coordinate"),
    ],
)
def test_bad_files(tmp_path, text, line, cause):
    (tmp_path / "a.obj").write_bytes(text.encode("latin-1"))
    with pytest.raises(InputError, match=cause) as raised:
        read_navmesh(tmp_path / "a.obj")
    assert raised.value.diagnostics[0].line == line


def test_renamed_materials():
    names = ["water.001", "Infantry_deepwater", "Deep Water", "GROUND2", "navLadder", "02___deep_water"]
    assert [KINDS[guessed_kind(n)] for n in names] == [
        "water",
        "deepwater",
        "deepwater",
        "ground",
        "ladder",
        "deepwater",
    ]
    assert {guessed_kind(name) for name in ("background", "waterfall", "ground_water", "")} == {UNKNOWN}


def test_which_files_are_navmeshes(tmp_path):
    def verdict(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return is_navmesh(tmp_path / name)

    whole = "\r\n".join(plan("g").lines())
    assert verdict("any.obj", whole)
    assert verdict("any.obj", whole, "utf-16")
    assert verdict("Vehicle.obj", START)
    assert not verdict("lake.obj", whole.replace("usemtl ladder", "usemtl ladder_wood"))
    assert not verdict("Vehicle.obj", START.replace("ground", "paint"))
    assert not is_navmesh(tmp_path / "missing.obj")
