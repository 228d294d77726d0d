import errno
import tomllib
from pathlib import Path

import pytest

from engine.cli.app import new_app, run


def test_version(cli):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert cli("--version").stdout == f"shadewright {project['version']}\n"


def test_short_help(cli):
    assert "--strict" in cli("check", "-h").stdout


def test_a_full_disk_is_a_message(capsys):
    app = new_app()

    @app.command()
    def write():
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(SystemExit, match="1"):
        run(app, [], "shadewright")
    assert capsys.readouterr().err == "shadewright: error: No space left on device\n"
