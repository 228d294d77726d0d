import pytest

from engine.bench import shaders
from tests.support.gl import headless

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"


@pytest.fixture(autouse=True, scope="session")
def needs_opengl():
    headless().release()


@pytest.fixture
def level(tmp_path):
    """Three materials of one flat variant, which is quick to compile."""
    faces = "".join(f"o {name}\nusemtl {name}\nf 1 2 3\n" for name in "abc")
    (tmp_path / "yard.mtl").write_text("".join(f"newmtl {name}\n" for name in "abc"), "utf-8")
    (tmp_path / "yard.obj").write_text(f"mtllib yard.mtl\n{TRIANGLE}{faces}", "utf-8")
    table = '<matlist><material name="default" lit="false" shadowed="false"/></matlist>'
    (tmp_path / "material.xml").write_text(table, "utf-8")
    (tmp_path / "yard.xml").write_text('<level background="0 0 0"><model file="yard.obj"/></level>', "utf-8")
    return tmp_path / "yard.xml"


@pytest.fixture
def in_this_process(monkeypatch):
    """So that a fault which a test plants in the engine is there when it is measured."""
    monkeypatch.setattr(shaders, "in_new_process", lambda function, environment, **arguments: function(**arguments))
    monkeypatch.setattr(shaders, "SHARING_MATERIALS", 96)
