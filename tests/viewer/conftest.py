import contextlib

import pytest

from tests.support.levels import Folder
from tests.support.tools import require_tool
from tools.desktop import Viewer, x_server


@pytest.fixture(scope="session")
def display():
    require_tool("Xvfb")
    require_tool("xdotool")
    with x_server() as name:
        yield name


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "level").mkdir()
    return Folder(tmp_path / "level")


@pytest.fixture
def view(display, folder):
    """Opens the real window on `folder`. A traceback on its stderr fails the test."""
    with contextlib.ExitStack() as running:
        viewers = []

        def start(*arguments, **keywords):
            viewers.append(running.enter_context(Viewer(display, folder.path, *arguments, **keywords)))
            return viewers[-1]

        yield start
    assert not [viewer.stderr for viewer in viewers if "Traceback" in viewer.stderr]
