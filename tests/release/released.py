"""What a version of the product offers to programs. `python -m tests.release.released` prints it as JSON.

interface.json holds that for the last release. Renew it only when a release is made.
"""

import inspect
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import engine

VERSION_1 = Path(__file__).with_name("version1")
MANUAL = Path(__file__).parents[2] / "docs"
COMMANDS = (
    *("view", "render", "info", "check", "inicomp", "init"),
    *("navmesh check", "navmesh fix", "navmesh path", "bench shaders", "bench frames", "bench load"),
)


def parameters_of(thing):
    """[name, whether it can be given by position, whether it must be given] for each."""
    try:
        parameters = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return []
    named = (p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD))
    return [[p.name, p.kind != p.KEYWORD_ONLY, p.default is p.empty] for p in named]


def flags_in(help_text):
    return sorted(set(re.findall(r"--[a-z][\w-]*", help_text)))


def _api():
    """The names in `engine.__all__`, and those of their members that the manual mentions."""
    manual = "".join(page.read_text(encoding="utf-8") for page in MANUAL.glob("*.md"))
    found = {}
    for name in engine.__all__:
        found[name] = parameters_of(thing := getattr(engine, name))
        for member, value in inspect.getmembers(thing) if inspect.isclass(thing) else ():
            if not member.startswith("_") and re.search(rf"[`.]{member}\b", manual):
                found[f"{name}.{member}"] = parameters_of(value)
    return found


def _run(*arguments):
    return subprocess.check_output([sys.executable, "-m", "engine", *map(str, arguments)], text=True)


def _interface():
    level = VERSION_1 / "level.xml"
    info = json.loads(_run("info", level, "--json"))
    with tempfile.TemporaryDirectory() as folder:
        _run("render", level, "-o", Path(folder, "out.png"), "--size", "8x8", "--stats", Path(folder, "stats.json"))
        stats = json.loads(Path(folder, "stats.json").read_text(encoding="utf-8"))
    check = json.loads(_run("check", level, "--json"))
    keys = {"info": info, "material": info["materials"][0], "stats": stats, "check": check}
    return {
        "api": _api(),
        "flags": {command: flags_in(_run(*command.split(), "--help")) for command in COMMANDS},
        "keys": {name: sorted(found) for name, found in keys.items()},
    }


if __name__ == "__main__":
    sections = (
        f' "{title}": {{\n' + ",\n".join(f'  "{name}": {json.dumps(row)}' for name, row in rows.items()) + "\n }"
        for title, rows in _interface().items()
    )
    print("{\n" + ",\n".join(sections) + "\n}")
