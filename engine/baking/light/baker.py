"""Turns a level's geometry, materials and lights into probes, doing again only the steps that a change calls for."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np

from engine.baking import cache
from engine.baking.light.inputs import Finish, Focus, Geometry, Job, Map, Solidity
from engine.baking.light.packing import Baked, nothing_baked, pack
from engine.baking.light.result import LightResult
from engine.baking.light.solving.solver import Solver
from engine.baking.light.tracing.coarsening import within_budget
from engine.baking.light.tracing.grid import build_grid
from engine.baking.light.tracing.placement import EvenLayout, even_layout, focused_grid
from engine.baking.light.tracing.surfaces import Surfaces
from engine.baking.light.tracing.transport import trace_transport
from engine.baking.threads import one_blas_thread
from engine.core.arrays import Vec3

Progress = Callable[[float], None]
_RECENT_BYTES = 150 << 20
_TRACING = 0.75  # its share of a whole bake's time


class LightBaker:
    """Bakes one scene, again and again. `progress` may raise to give a bake up.

    Only the first bake for each focus and each state of the doors is written to the disk cache: the same files will ask
    for those again. The latest few stay in memory, for a door that opens and shuts.
    """

    def __init__(self) -> None:
        self.traces = 0  # how often the probes' rays were cast
        self.relights = 0
        self._level: _Level | None = None
        self._traced: tuple[str, Focus, Solver] | None = None
        self._stored: set[object] = set()
        self._recent: dict[str, Baked] = {}

    def bake(self, job: Job, progress: Progress) -> Baked:
        level = self._take(job.geometry)
        focus = level.focus(job.eye)
        if focus.step and focus.centre is None:
            return nothing_baked()._replace(focus=focus)
        key = cache.digest(level.key, focus, _light_content(job))
        self._recent[key] = baked = self._recent.pop(key, None) or self._load_or_compute(key, job, focus, progress)
        while sum(each.table.nbytes for each in self._recent.values()) > _RECENT_BYTES:
            del self._recent[next(iter(self._recent))]
        return baked._replace(focus=focus)

    @one_blas_thread
    def compute(self, job: Job, progress: Progress) -> Baked:
        """Bake even if the result is cached, which readies the next relight."""
        level = self._take(job.geometry)
        progress(0)
        if not (surfaces := level.surfaces):
            return nothing_baked()
        focus, start = level.focus(job.eye), 0.0
        if not self._traced or self._traced[:2] != (level.key, focus):
            self._traced, start = None, _TRACING
            grid = focused_grid(surfaces, focus) if focus.step else build_grid(*level.even.layout)
            transport = trace_transport(level.geometry, surfaces, grid, lambda done: progress(_TRACING * done))
            self._traced = level.key, focus, Solver(surfaces, transport)
            self.traces += 1
        solver = self._traced[2]
        solution = solver.solve(job.finishes, job.lights, lambda done: progress(start + (1 - start) * done))
        self.relights += 1
        return pack(LightResult.of(solver.transport, solution, surfaces.space))

    @property
    def is_traced(self) -> bool:
        return self._traced is not None

    @one_blas_thread
    def _load_or_compute(self, key: str, job: Job, focus: Focus, progress: Progress) -> Baked:
        if stored := cache.load(key):
            return pack(LightResult.from_arrays(stored))
        baked = self.compute(job, progress)
        if baked.result and (place := (focus, job.geometry.shut_doors)) not in self._stored:
            self._stored.add(place)
            cache.store(key, baked.result.as_arrays(), compress=True)
        return baked

    def _take(self, geometry: Geometry) -> "_Level":
        if not self._level or geometry is not self._level.geometry:
            key = cache.digest(cache.code_digest(Path(__file__).parent), _geometry_content(geometry))
            self._level = self._level if self._level and self._level.key == key else _Level(key, geometry)
            self._level.geometry = geometry
        return self._level


class _Level:
    """What follows from a geometry's content, each part worked out when it is first needed."""

    def __init__(self, key: str, geometry: Geometry) -> None:
        self.key, self.geometry = key, geometry

    @cached_property
    def surfaces(self) -> Surfaces | None:
        geometry = within_budget(self.geometry)
        surfaces = Surfaces(geometry) if any(len(piece.mesh.triangles) for piece in geometry.pieces) else None
        return surfaces if surfaces and surfaces.areas.any() else None

    @cached_property
    def even(self) -> EvenLayout:
        assert self.surfaces
        return even_layout(self.surfaces)

    def focus(self, eye: Vec3 | None) -> Focus:
        return Focus(self._focus_step).moved_to(eye)

    @cached_property
    @one_blas_thread
    def _focus_step(self) -> float:
        stored = cache.cached(self.key, lambda: {"step": np.array(self.even.focus_step if self.surfaces else 0.0)})
        return float(stored["step"])


def _geometry_content(geometry: Geometry) -> object:
    meshes = {mesh: number for number, mesh in enumerate(dict.fromkeys(piece.mesh for piece in geometry.pieces))}
    return (
        [(mesh.positions, mesh.triangles, mesh.uvs, mesh.colors) for mesh in meshes],
        [(meshes[piece.mesh], piece.transforms, piece.material, piece.casts_shadows) for piece in geometry.pieces],
        [_without_images(solidity) for solidity in geometry.solidities],
    )


def _light_content(job: Job) -> object:
    return [_without_images(finish) for finish in job.finishes], list(vars(job.lights).values())


def _without_images(record: Solidity | Finish) -> object:
    return [(each.image.lattice, each.transform, each.wrap) if isinstance(each, Map) else each for each in record]
