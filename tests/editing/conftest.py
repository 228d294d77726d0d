import pytest

from tests.support.editing import Project


@pytest.fixture
def opened(folder):
    return lambda name: Project(folder / name)
