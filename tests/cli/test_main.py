import tomllib
from pathlib import Path


def test_version(cli):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert cli("--version").stdout == f"shadewright {project['version']}\n"


def test_short_help(cli):
    assert "--strict" in cli("check", "-h").stdout
