"""How a renderer draws, and what it reports."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

Quality = Literal["fast", "high"]
Transparency = Literal["sorted", "exact"]
DebugView = Literal["lod", "wireframe", "normals", "collide", "water", "bounce", "probes", "overdraw", "texel_density"]


@dataclass(frozen=True)
class Settings:
    quality: Quality
    transparency: Transparency
    unlit: bool
    debug: DebugView | None


@dataclass(frozen=True)
class Stats:
    """One frame's work. `variants_compiled` and `late_compiles` count from the renderer's start.

    `draw_calls` covers every pass over the scene's geometry, shadows included. `triangles`, `objects_drawn` and
    `lod_counts` are what the camera draws. `cpu_ms` is this thread's CPU time in `render`, outside draw calls.
    """

    draw_calls: int
    triangles: int
    objects_drawn: int
    lod_counts: list[int]
    variants_compiled: int
    late_compiles: int
    shadow_draw_calls: int
    objects_occluded: int
    texture_uploads: int
    instance_uploads: int
    cpu_ms: float

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __getitem__(self, key: str) -> Any:
        return self.as_dict()[key]
