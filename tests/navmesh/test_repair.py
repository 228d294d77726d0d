import math
import random
from collections import Counter

import pytest

from engine.navmesh.reader import read_navmesh
from engine.navmesh.repair import repair
from engine.navmesh.rules import check
from tests.support.navmeshes import plan


def fixed(path, **options):
    """Repairs a file in place, and gives the changes."""
    repaired = repair(read_navmesh(path), **options)
    path.write_bytes(b"".join(repaired.pieces()))
    return repaired.changes


def triangles_of(path):
    """Material and corners of each face, whichever corner it starts from."""
    vertices, faces, material = [], Counter(), None
    for keyword, *words in map(str.split, path.read_text().splitlines()):
        if keyword == "v":
            vertices.append(tuple(map(float, words)))
        elif keyword == "usemtl":
            material = words[0]
        elif keyword == "f":
            corners = [vertices[int(word) - 1] for word in words]
            faces[material, min(tuple(corners[n:] + corners[:n]) for n in range(3))] += 1
    return faces


def rough():
    return plan("ggggww g.ggwd gggwwd ggwwdd", lambda x, z: (x * 2.5 - 700, math.sin(x + z * z) / 2, z * 2.5 + 0.25))


def exported(draft, chance):
    """The same surface as a modelling program might write it."""
    polygons = []
    for (material, first), (_, second) in zip(draft.faces[0::2], draft.faces[1::2], strict=True):
        whole = chance.random() < 0.4
        polygons += [(material, (*first, second[2]))] if whole else [(material, first), (material, second)]
    chance.shuffle(polygons)
    lines, numbers, count = ["# exported", "mtllib scene.mtl", "o Infantry", "vt 0.5 0.5", "vn 0 1 0"], {}, 0
    for material, corners in polygons:
        if chance.random() < 0.1:
            lines.append(f"v {chance.random()} 50 0")
            count += 1
        for vertex in corners:
            if vertex not in numbers or chance.random() < 0.3:
                noisy = [value + chance.uniform(-3e-7, 3e-7) for value in draft.vertices[vertex]]
                lines.append("v  {:.8f} {:.8f} {:.8f}".format(*noisy))
                numbers[vertex] = count = count + 1
        name = chance.choice(["{}", "{}.001", "Infantry_{}"]).format(material)
        form, base = chance.choice(["{}", "{}/1", "{}//1", "{}/1/1"]), chance.choice([0, count + 1])
        indices = " ".join(form.format(numbers[vertex] - base) for vertex in corners)
        lines += [f"g part{chance.randrange(3)}", f"usemtl {name}", "s 1", f"f {indices} "]
    return chance.choice(["\n", "\r\n"]).join(lines)


@pytest.mark.parametrize("seed", range(25))
def test_an_export_is_restored(tmp_path, seed):
    original, path = rough().save(tmp_path), tmp_path / "export.obj"
    path.write_bytes(exported(rough(), random.Random(seed)).encode())
    changes = "\n".join(fixed(path))
    assert triangles_of(path) == triangles_of(original)
    assert check(read_navmesh(path)).problems == ()
    assert all(word in changes for word in ("welded", "cut", "moved", "gathered", "UVs"))
    once = path.read_bytes()
    assert (fixed(path), path.read_bytes()) == ((), once)


def test_a_correct_file_comes_back_byte_for_byte(tmp_path):
    draft = rough()
    random.Random(1).shuffle(draft.faces)
    draft.vertices[0] = (-700, -0.0, 0.25)
    path = draft.save(tmp_path)
    before = path.read_bytes()
    assert b"-0.000000" in before
    assert (fixed(path), path.read_bytes()) == ((), before)


@pytest.mark.parametrize("outline", ["00 01 02 22 20", "00 01 02 12 11 21 20 10", "00 01 02 10"])
def test_polygons_keep_every_corner_and_gain_no_sliver(tmp_path, outline):
    points = [(int(x), 0, int(z)) for x, z in outline.split()]
    area = abs(sum(a[0] * b[2] - a[2] * b[0] for a, b in zip(points, points[1:] + points[:1], strict=True))) / 2
    for start in range(len(points)):
        draft = plan("")
        draft.face(*points[start:], *points[:start])
        draft.face((0, 0, 0), (-1, 0, 1), (0, 0, 1))
        draft.face((0, 0, 1), (-1, 0, 2), (0, 0, 2))
        draft.face((0, 0, 1), (-1, 0, 1), (-1, 0, 2))
        path = draft.save(tmp_path)
        fixed(path)
        mesh = read_navmesh(path)
        assert check(mesh).problems == ()
        assert (len(mesh.triangles), mesh.face_areas.sum()) == (len(points) + 1, area + 1.5)


def test_islands_go_only_when_asked_and_are_named(tmp_path):
    draft = plan("w.gg ..gg")
    path = draft.save(tmp_path)
    assert fixed(path) == ()
    changes = fixed(path, drop_islands=True)
    assert f"starts on line {draft.line_of(draft.faces[0])} (2 faces, area 1.00)" in changes[0]
    assert triangles_of(path) == triangles_of(plan("..gg ..gg").save(tmp_path, "expected.obj"))
    assert check(read_navmesh(path)).problems == ()


def test_faces_of_an_unknown_material_are_kept_as_they_are(tmp_path):
    path = plan("gwd").save(tmp_path)
    path.write_bytes(path.read_bytes().replace(b"usemtl ground\r\n", b"").replace(b"usemtl water", b"usemtl lava"))
    before = triangles_of(path)
    fixed(path)
    once = path.read_bytes()
    assert triangles_of(path) == before
    assert (fixed(path), path.read_bytes()) == ((), once)


def test_groups_stand_in_for_materials_that_an_export_lost(tmp_path):
    path = rough().save(tmp_path)
    before = path.read_bytes()
    path.write_bytes(b"".join(line for line in before.splitlines(True) if not line.startswith(b"usemtl")))
    assert any("going by their group" in change for change in fixed(path))
    assert path.read_bytes() == before


def test_repeated_and_collapsed_faces_are_removed_and_reported(tmp_path):
    draft = plan("gg")
    clean = draft.save(tmp_path).read_bytes()
    draft.faces += [draft.faces[0], ("ground", (0, 0, 1))]
    path = draft.save(tmp_path)
    assert [change[:15] for change in fixed(path)] == ["removed 1 face "] * 2
    assert path.read_bytes() == clean
