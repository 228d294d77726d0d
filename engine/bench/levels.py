"""A level file and its options, in a form that can travel to another process."""

import dataclasses
from pathlib import Path
from typing import Any

from engine.core.paths import DATA
from engine.loading.level import Level, LevelLoader, LevelOptions

LevelRequest = dict[str, Any]
DEMO_LEVEL = DATA / "island.xml"


def level_request(path: Path, options: LevelOptions | None = None) -> LevelRequest:
    return {"path": path, "options": dataclasses.asdict(options or LevelOptions())}


def unbaked(options: LevelOptions | None = None) -> LevelOptions:
    """For timing a file's first picture in the window, which waits for no bounce light and no generated levels."""
    options = options or LevelOptions()
    return dataclasses.replace(options, light=options.light or "direct", auto_lod=options.auto_lod or 0)


def open_level(request: LevelRequest) -> Level:
    return LevelLoader(request["path"], LevelOptions(**request["options"])).load()
