"""Running a function in a new process, where nothing has been imported, compiled or allocated yet."""

import importlib
import json
import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import engine
from engine.core.diagnostics import Diagnostic, InputError

T = TypeVar("T")


def driver_cache(folder: Path | None) -> dict[str, str]:
    """The environment in which Mesa and NVIDIA keep compiled shaders in `folder`, or with None keep none."""
    off = folder is None
    switches = dict.fromkeys(("MESA_SHADER_CACHE_DISABLE", "MESA_GLSL_CACHE_DISABLE"), "true" if off else "false")
    names = () if off else ("MESA_SHADER_CACHE_DIR", "MESA_GLSL_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH")
    return switches | {"__GL_SHADER_DISK_CACHE": "0" if off else "1"} | dict.fromkeys(names, str(folder))


def in_new_process(function: Callable[..., T], environment: Mapping[str, str], **arguments: Any) -> T:
    """Arguments and the result travel as JSON, paths as text. An InputError there is raised here."""
    environment = {**os.environ, **environment}
    request = json.dumps([function.__module__, function.__name__, arguments], default=os.fspath)
    # This very package, and not whatever is called `engine` in the current folder.
    search = [str(Path(engine.__file__).parent.parent), *filter(None, [environment.get("PYTHONPATH")])]
    finished = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=request.encode(),
        stdout=subprocess.PIPE,
        env={**environment, "PYTHONPATH": os.pathsep.join(search)},
        check=False,
    )
    if finished.returncode:
        cause = f"the measuring process ended with status {finished.returncode}"
        raise InputError(None, None, f"{cause}; it may have run out of memory, or the graphics driver crashed")
    reply = json.loads(finished.stdout.splitlines()[-1])  # a driver may print lines of its own
    if "errors" in reply:
        raise InputError.of(Diagnostic(**e | {"path": e["path"] and Path(e["path"])}) for e in reply["errors"])
    result: T = reply["result"]
    return result


def _serve() -> None:
    module, name, arguments = json.load(sys.stdin)
    try:
        reply = {"result": getattr(importlib.import_module(module), name)(**arguments)}
    except InputError as error:
        reply = {"errors": [diagnostic.as_json() for diagnostic in error.diagnostics]}
    except KeyboardInterrupt:
        sys.exit(130)
    print(f"\n{json.dumps(reply)}")


if __name__ == "__main__":
    _serve()
