"""A side in a process of its own, which draws one frame when it is asked to. This imports nothing of the engine."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, Self

import numpy as np

from comparison.figures import Unavailable


class Remote:
    """The other end is a module of this package that calls `serve`."""

    def __init__(self, python: str, module: str, folder: Path, *arguments: object) -> None:
        self._picture = folder / "picture.npy"
        self._process = subprocess.Popen(
            [python, "-m", f"comparison.{module}", *map(str, arguments)],
            cwd=Path(__file__).parent.parent,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def ask(self, method: str, *arguments: object) -> Any:
        print(json.dumps([method, arguments]), file=self._process.stdin, flush=True)
        if not (reply := self._process.stdout.readline()):
            raise RuntimeError(f"{self._process.args[2]} ended with status {self._process.wait()}")
        return json.loads(reply)

    def frame(self, index: int) -> dict[str, float]:
        return self.ask("frame", index)

    def picture(self) -> np.ndarray:
        self.ask("picture", str(self._picture))
        return np.load(self._picture)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()  # freeing 100,000 nodes one by one takes a while
        self._process.communicate()


def serve(make_side: Any) -> None:
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)  # whatever a library prints stays out of the replies
    side = make_side(*sys.argv[1:])
    for line in sys.stdin:
        method, arguments = json.loads(line)
        result = np.save(arguments[0], side.picture()) if method == "picture" else getattr(side, method)(*arguments)
        print(json.dumps(result), file=replies, flush=True)


def peer_version(python: str, package: str) -> str:
    query = f"import importlib.metadata as m; print(m.version({package!r}))"
    found = subprocess.run([python, "-c", query], capture_output=True, encoding="utf-8", check=False)
    if found.returncode:
        raise Unavailable(f"{package} is not installed; pip install -e '.[peers]', or give --peer-python")
    return found.stdout.strip()
