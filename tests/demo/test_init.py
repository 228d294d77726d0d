import json
from pathlib import Path

import pytest

from engine.core.paths import BUNDLED, SHADERS


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_the_starter_is_small_clean_and_needs_nothing_outside_its_folder(cli, tmp_path, renderer):
    folder = tmp_path / "my games" / "îlot"
    done = cli("init", folder)
    assert done.status == 0
    assert str(folder / "level.xml") in done.stdout
    assert sum(path.stat().st_size for path in folder.rglob("*.*")) < 1_000_000

    checked = cli("check", folder / "level.xml", "--strict")
    assert (checked.status, checked.stderr) == (0, "")
    materials = json.loads(cli("info", folder / "level.xml", "--json").stdout)["materials"]
    files = {Path(file) for material in materials for file in (material["texture"], *material["shader"]) if file}
    assert {file for file in files if not file.is_relative_to(folder)} == {
        SHADERS / "default.vs",
        SHADERS / "default.fs",
    }


def test_the_manual_shows_what_it_prints(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("init", "islet").stdout.replace("\\", "/") in (BUNDLED / "docs/demo.md").read_text("utf-8")


def test_other_files_in_the_folder_stay(cli, tmp_path):
    (tmp_path / "notes.txt").write_bytes(b"mine")
    assert cli("init", tmp_path).status == 0
    assert (tmp_path / "notes.txt").read_bytes() == b"mine"


@pytest.mark.parametrize("name", ["level.xml", "shaders/ocean.fs", "shaders"])
def test_a_name_that_is_taken_leaves_the_folder_as_it_was(cli, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(b"mine")
    before = contents(tmp_path)
    done = cli("init", tmp_path)
    assert done.status == 1
    assert done.stderr.startswith(f"{tmp_path / name}: error: ")
    assert contents(tmp_path) == before


def test_a_file_is_no_folder(cli, tmp_path):
    (tmp_path / "file").write_bytes(b"mine")
    done = cli("init", tmp_path / "file")
    assert done.status == 1
    assert "a folder is needed" in done.stderr
