import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import engine
from tests.support.tools import require_tool
from tools.desktop import x_server

PROJECT = Path(__file__).parents[1]
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def run(folder, *arguments, **environment):
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_crates(tmp_path):
    assert re.search(r"by level \[[1-9]\d+, [1-9]\d+\]", run(tmp_path, PROJECT / "examples/crates.py"))
    red, green, blue = np.asarray(Image.open(tmp_path / "crates.png"), int)[..., :3].transpose(2, 0, 1)
    assert ((red > green + 25) & (green > blue + 25)).mean() > 0.03  # crates
    assert ((blue > 200) & (red < 70)).mean() > 0.001  # the player


def test_flipbook(tmp_path):
    printed = run(tmp_path, PROJECT / "examples/flipbook.py")
    assert re.findall(r": (\w+)", printed) == ["green", "amber", "amber", "green", "red"]


def test_own_window(tmp_path):
    require_tool("Xvfb")
    (tmp_path / "floor.obj").write_text("v 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\nf 1 2 3 4\n")
    with x_server() as display:
        printed = run(tmp_path, PROJECT / "examples/own_window.py", "floor.obj", "3", DISPLAY=display)
    assert printed.strip() == "2 triangles in the last frame, GL_NO_ERROR"


def test_the_api_page_prints_what_it_says_and_names_all_of_the_api(tmp_path):
    page = (PROJECT / "docs/api.md").read_text(encoding="utf-8")
    script, printed = re.search(r"```python\n(.*?)```\s+```text\n(.*?)```", page, re.DOTALL).groups()
    assert run(tmp_path, "-c", script) == printed
    assert [name for name in engine.__all__ if f"`{name}" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_in_the_manual_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
