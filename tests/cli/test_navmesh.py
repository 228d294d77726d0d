import json
import re
from pathlib import Path

import pytest

from tests.support.navmeshes import plan

MANUAL = Path(__file__).parents[2] / "docs" / "navmesh.md"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_check_as_json(cli):
    draft = plan("ggw.d")
    finished = cli("navmesh", "check", draft.save("."), "--json")
    result, line = json.loads(finished.stdout), draft.line_of(draft.faces[6])
    assert finished.status == 1
    assert result["faces"] == {"ground": 4, "ladder": 0, "water": 2, "deepwater": 2}
    assert result["area"] == {"ground": 2, "ladder": 0, "water": 1, "deepwater": 1}
    assert result["islands"][1] == {"faces": 2, "area": 1, "line": line}
    (problem,) = result["problems"]
    assert (problem["rule"], problem["severity"], problem["line"]) == ("islands", "error", line)
    assert problem["position"] == [4.333333, 0, 0.666667]


def test_text_groups_repeats_and_warnings_alone_pass(cli):
    draft = plan(["l" * 10])
    finished = cli("navmesh", "check", draft.save("."))
    lines = finished.stderr.splitlines()
    assert (finished.status, len(lines)) == (0, 6)
    assert lines[0].startswith(
        f"Infantry.obj:{draft.line_of(draft.faces[0])}: warning: ladder_faces at 0.333,0,0.667: "
    )
    assert "15 more" in lines[-1]
    assert len(json.loads(cli("navmesh", "check", "Infantry.obj", "--json").stdout)["problems"]) == 20


def test_fix_in_place_exits_1_while_errors_remain_and_keeps_an_existing_library(cli):
    path = plan("gg.w").save(".")
    Path("materials.mtl").write_text("mine")
    finished = cli("navmesh", "fix", path, "-o", path)
    assert (finished.status, "islands" in finished.stderr) == (1, True)
    assert cli("navmesh", "fix", path, "-o", path, "--drop-islands").status == 0
    assert path.read_bytes() == plan("gg").save(".", "expected.obj").read_bytes()
    assert Path("materials.mtl").read_text() == "mine"


def test_fix_leaves_a_file_that_it_cannot_read(cli):
    path = plan("g").save(".")
    path.write_bytes(broken := path.read_bytes().replace(b"f 1 3 4", b"f 1 3 9"))
    finished = cli("navmesh", "fix", path, "-o", path)
    assert (finished.status, path.read_bytes()) == (1, broken)
    assert finished.stderr.startswith("Infantry.obj:9: error: vertex index 9 is out of range")


def test_path_as_json(cli):
    path = plan("gwg ggg", lambda x, z: (x - 10, 0, z)).save(".")
    finished = cli(
        "navmesh", "path", path, "--from", "-9,1,0", "--to", "-8,9,0", "--avoid", "water,deepwater", "--json"
    )
    result = json.loads(finished.stdout)
    assert (finished.status, result["length"]) == (0, 3)
    assert result["points"] == [[-9, 0, 0], [-9, 0, 1], [-8, 0, 1], [-8, 0, 0]]
    assert re.fullmatch(r".*warning: --to is 9\.00 off the navmesh.*\n", finished.stderr)


def test_path_between_islands(cli):
    finished = cli("navmesh", "path", plan("g.gg").save("."), "--from", "0,0,0", "--to", "3,0,0", "--json")
    result = json.loads(finished.stdout)
    assert (finished.status, result["points"], result["length"]) == (1, [], None)
    assert (result["from"]["island"], result["to"]["island"]) == (2, 1)
    assert "island 2" in finished.stderr


@pytest.mark.parametrize("options", ["--to 1,2", "--to 1,2,nan", "--to 1,2,1e300", "--to 0,0,0 --avoid watr"])
def test_bad_usage(cli, options):
    assert cli("navmesh", "path", plan("g").save("."), "--from", "0,0,0", *options.split()).status == 2


def test_the_manual_example(cli):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.S))
    Path("export.obj").write_text(blocks["obj"])
    commands = re.findall(r"^\$ shadewright (.*)\n(?:\.\.\.\n)?([^$]*)", blocks["console"], re.M)
    assert len(commands) == 3
    for command, output in commands:
        finished = cli(*command.split())
        assert finished.status == 0
        assert finished.stdout.endswith(output)
