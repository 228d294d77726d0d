"""Programs that were written against a release keep working."""

import json
from enum import EnumType
from functools import reduce
from pathlib import Path

import pytest

import engine
from tests.release.released import VERSION_1, flags_in, parameters_of

RELEASED = json.loads(Path(__file__).with_name("interface.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", RELEASED["api"])
def test_a_released_name_takes_its_released_arguments(name):
    assert name.split(".")[0] in engine.__all__
    thing = reduce(getattr, name.split("."), engine)
    if isinstance(thing, EnumType):  # its signature is Python's own, and differs from version to version
        assert [thing(member.value) for member in thing] == list(thing)
        return
    then, now = RELEASED["api"][name], parameters_of(thing)
    by_position_then, by_position_now = ([name for name, by_position, _ in rows if by_position] for rows in (then, now))
    assert by_position_now[: len(by_position_then)] == by_position_then
    assert {row[0] for row in then} <= {row[0] for row in now}
    assert {name for name, _, needed in now if needed} <= {name for name, _, needed in then if needed}


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_a_command_keeps_its_flags(cli, command):
    assert set(RELEASED["flags"][command]) <= set(flags_in(cli(*command.split(), "--help").stdout))


def test_json_keeps_its_keys(cli, tmp_path):
    level, stats = VERSION_1 / "level.xml", tmp_path / "stats.json"
    info, check = (json.loads(cli(command, level, "--json").stdout) for command in ("info", "check"))
    assert cli("render", level, "-o", tmp_path / "out.png", "--size", "8x8", "--stats", stats).status == 0
    found = {"info": info, "material": info["materials"][0], "stats": json.loads(stats.read_text()), "check": check}
    for name, keys in RELEASED["keys"].items():
        assert set(keys) <= set(found[name]), name
