import pytest

from tests.support.levels import Folder


@pytest.fixture
def folder(tmp_path):
    """Two deep, since images are looked for beside a level's folder too."""
    return Folder(tmp_path / "game")
