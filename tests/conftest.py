import contextlib
import io
import os
from dataclasses import dataclass

import pytest
from hypothesis import settings

from engine.cli.main import main
from tests.support.levels import Folder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@dataclass
class Finished:
    status: int
    stdout: str
    stderr: str


@pytest.fixture
def cli():
    """Runs the real command line in this process. Any exception but an exit fails the test, as a traceback would."""

    def run(*arguments):
        stdout, stderr, status = io.StringIO(), io.StringIO(), 0
        with contextlib.redirect_stdout(stdout), contextlib.redirect_stderr(stderr):
            try:
                main([str(argument) for argument in arguments])
            except SystemExit as stop:
                status = stop.code or 0
        return Finished(status, stdout.getvalue(), stderr.getvalue())

    return run


@pytest.fixture(scope="session", autouse=True)
def private_cache_folder(tmp_path_factory):
    os.environ["SHADEWRIGHT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def renderer():
    """64x64 and fast. A test that leaves a GL error fails."""
    from tests.support.gl import headless

    with headless() as renderer:
        yield renderer
        renderer._activate()
        assert renderer.ctx.error == "GL_NO_ERROR"


@pytest.fixture
def folder(tmp_path):
    """For a level's files. Two deep, since images are looked for beside a level's folder too."""
    return Folder(tmp_path / "game")
