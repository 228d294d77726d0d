"""Files that ask for too much, through the real command in a process whose memory is capped."""

import json
import os
import subprocess
import sys

import pytest

from engine.core.diagnostics import InputError
from engine.formats.models.gltf import reader as gltf
from engine.formats.models.obj import blocks as obj_blocks
from tests.support.image_files import dds
from tests.support.model_files import AC3D_HEAD, SQUARE, Gltf, ac3d_object, load

CAPPED = """
import resource
from engine.cli.main import main
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
main()
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")


def info(path):
    command, environment = [sys.executable, "-c", CAPPED, "info", path, "--json"], {"OPENBLAS_NUM_THREADS": "1"}
    return subprocess.run(command, capture_output=True, text=True, timeout=60, env=os.environ | environment)


def billions_of_vertices():
    document = Gltf()
    document.json["accessors"] = [{"count": 3 * 10**9, "type": "VEC3", "componentType": 5126}]
    return document.text()


@linux_only
@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.gltf", billions_of_vertices(), "over the limit"),
        ("a.ac", AC3D_HEAD + "OBJECT poly\nnumsurf 3000000000\n", "claims 3,000,000,000"),
        ("a.obj", SQUARE + "f 1 2 2000000000\n", "out of range"),
    ],
    ids=["gltf", "ac3d", "obj"],
)
def test_a_claim_of_billions_is_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content, encoding="utf-8")
    done = info(tmp_path / name)
    assert done.returncode == 1
    assert cause in done.stderr


@linux_only
def test_an_image_that_claims_billions_of_texels_is_refused(tmp_path):
    (tmp_path / "huge.dds").write_bytes(dds(2**31, 2**31, b""))
    (tmp_path / "a.ac").write_text(AC3D_HEAD + ac3d_object(extra='texture "huge.dds"\n'), encoding="utf-8")
    done = info(tmp_path / "a.ac")
    assert done.returncode == 1
    assert "over the limit of 16,384" in done.stderr


@linux_only
def test_a_pipe_as_a_texture_is_a_warning_and_names_cannot_drive_the_terminal(tmp_path):
    os.mkfifo(tmp_path / "pipe.png")
    images = ["pipe.png", "\x1b[2Jgone.png"]
    library = "".join(f"newmtl m{number}\nmap_Kd {image}\n" for number, image in enumerate(images))
    (tmp_path / "a.mtl").write_text(library, encoding="utf-8")
    faces = "".join(f"usemtl m{number}\nf 1/1 2/1 3/1\n" for number in range(2))
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\n{SQUARE}vt 0 0\n{faces}", encoding="utf-8")
    done = info(tmp_path / "a.obj")
    assert (done.returncode, json.loads(done.stdout)["triangles"]) == (0, 2)
    for name in "pipe.png", "gone.png":
        assert name in done.stderr
    assert "\x1b" not in done.stderr + done.stdout


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SQUARE + "f" + " 1" * 65_537, "65,537 corners, over the limit"),
        ("".join(f"mtllib {number}.mtl\n" for number in range(5_000)), "too many libraries"),
    ],
    ids=["corners", "libraries"],
)
def test_obj_limits(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path / "a.obj", content)


@pytest.mark.parametrize("piece", ["1 ", "1 \\\n"])
def test_an_endless_line_is_refused(tmp_path, monkeypatch, piece):
    monkeypatch.setattr(obj_blocks, "MAX_LINE_BYTES", 1000)
    with pytest.raises(InputError, match="a line is over the limit"):
        load(tmp_path / "a.obj", piece * 1000)


def test_a_gltf_cannot_multiply_its_primitives_without_end(tmp_path, monkeypatch):
    monkeypatch.setattr(gltf, "MAX_PLACED_PRIMITIVES", 99)
    document = Gltf()
    document.json["nodes"] *= 10
    document.json["meshes"][0]["primitives"] *= 10
    with pytest.raises(InputError, match="over the limit of 99 placed primitives"):
        load(tmp_path / "a.gltf", document.text())
