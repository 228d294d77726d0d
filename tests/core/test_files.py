import subprocess
import sys
from pathlib import Path

import pytest

from engine.core import files
from engine.core.diagnostics import InputError, Suggestions
from engine.core.files import replacing, write_bytes


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="there an abandoned file is known by its age")
def test_the_next_save_removes_what_a_killed_one_left(tmp_path):
    path = tmp_path / "material.xml"
    path.write_text("old")
    (tmp_path / ".material.xml.backup.tmp").touch()
    code = "import os, sys, pathlib, engine.core.files as f\nwith f.replacing(pathlib.Path(sys.argv[1])): os._exit(9)"
    subprocess.run([sys.executable, "-c", code, path], check=False)
    assert (path.read_text(), len(names(tmp_path))) == ("old", 3)
    write_bytes(path, b"new")
    assert names(tmp_path) == [".material.xml.backup.tmp", "material.xml"]


def test_a_save_leaves_another_that_is_under_way_alone(tmp_path):
    with replacing(tmp_path / "a.png") as file:
        file.write(b"slow")
        write_bytes(tmp_path / "a.png", b"quick")
    assert (names(tmp_path), (tmp_path / "a.png").read_bytes()) == (["a.png"], b"slow")


@pytest.mark.parametrize(("refusals", "content"), [(2, b"new"), (99, b"old")])
def test_a_locked_target_is_tried_again_and_leaves_nothing_behind(tmp_path, monkeypatch, refusals, content):
    path, rename, tries = tmp_path / "level.xml", Path.replace, []
    path.write_bytes(b"old")

    def locked(source, target):
        tries.append(source)
        if len(tries) <= refusals:
            raise PermissionError(13, "Access is denied")
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", locked)
    monkeypatch.setattr(files, "_RETRY_PAUSES", (0, 0, 0))
    if content == b"new":
        write_bytes(path, b"new")
    else:
        with pytest.raises(InputError, match="open in another program"):
            write_bytes(path, b"new")
    assert (names(tmp_path), path.read_bytes()) == (["level.xml"], content)


@pytest.mark.parametrize("slip", ["cobblestnoe", "Kobblestone", "cobblestone_"])
def test_a_slip_is_found_among_thousands_of_names(slip):
    suggest = Suggestions([*(f"{word}_{n}" for word in ("clay", "kiln", "tone") for n in range(1000)), "Cobblestone"])
    assert suggest(slip) == "; did you mean 'Cobblestone'?"
