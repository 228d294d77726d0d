"""Turns a level's geometry, materials and lights into probes, doing again only the steps that a change calls for."""

from collections.abc import Callable
from pathlib import Path
from typing import get_type_hints

from engine.baking import cache
from engine.baking.light.inputs import Geometry, Job
from engine.baking.light.packing import Baked, nothing_baked, pack
from engine.baking.light.solving.solver import Solver
from engine.baking.light.tracing.palette import map_content
from engine.baking.light.tracing.surfaces import Surfaces
from engine.baking.light.tracing.transport import Transport, trace_transport
from engine.baking.threads import one_blas_thread

Progress = Callable[[float], None]
_TRACING = 0.75  # its share of a whole bake's time


class LightBaker:
    """Bakes one scene, again and again. `progress` may raise to give a bake up.

    Only the first bake is written to the disk cache: that is the one which the same files will ask for again.
    """

    def __init__(self) -> None:
        self.traces = 0  # how often the probes' rays were cast
        self.relights = 0
        self._geometry: Geometry | None = None
        self._key = ""
        self._traced: tuple[Surfaces, Solver] | None = None
        self._first_key: str | None = None

    def bake(self, job: Job, progress: Progress) -> Baked:
        self._take(job.geometry)
        key = cache.digest(self._key, _light_content(job))
        if stored := cache.load(key):
            return Baked(**stored)
        baked = self.compute(job, progress)
        if self._first_key is None:
            self._first_key = key
            cache.store(key, baked._asdict())
        return baked

    @one_blas_thread
    def compute(self, job: Job, progress: Progress) -> Baked:
        """Bake even if the result is cached, which readies the next relight."""
        self._take(job.geometry)
        progress(0)
        start = 0 if self._traced else _TRACING
        if not self._traced:
            if not job.geometry.pieces or not (surfaces := Surfaces(job.geometry)).areas.any():
                return nothing_baked()
            transport = self._transport(job.geometry, surfaces, lambda done: progress(_TRACING * done))
            self._traced = surfaces, Solver(surfaces, transport)
        surfaces, solver = self._traced
        solution = solver.solve(job.finishes, job.lights, lambda done: progress(start + (1 - start) * done))
        self.relights += 1
        return pack(solver.transport, solution, surfaces.space)

    @property
    def is_traced(self) -> bool:
        return self._traced is not None

    def _take(self, geometry: Geometry) -> None:
        if geometry is not self._geometry:
            key = cache.digest(cache.code_digest(Path(__file__).parent), _geometry_content(geometry))
            self._traced = self._traced if key == self._key else None
            self._geometry, self._key = geometry, key

    def _transport(self, geometry: Geometry, surfaces: Surfaces, progress: Progress) -> Transport:
        if stored := cache.load(self._key):
            kinds = get_type_hints(Transport).items()
            return Transport(*(kind(*(stored[f"{part}.{field}"] for field in kind._fields)) for part, kind in kinds))
        transport = trace_transport(geometry, surfaces, progress)
        self.traces += 1
        if self._first_key is None:
            parts = transport._asdict().items()
            cache.store(
                self._key, {f"{name}.{k}": array for name, part in parts for k, array in part._asdict().items()}
            )
        return transport


def _geometry_content(geometry: Geometry) -> object:
    meshes = {mesh: number for number, mesh in enumerate(dict.fromkeys(piece.mesh for piece in geometry.pieces))}
    return (
        [(mesh.positions, mesh.triangles, mesh.uvs, mesh.colors) for mesh in meshes],
        [(meshes[piece.mesh], piece.transforms, piece.material, piece.casts_shadows) for piece in geometry.pieces],
        [(*solidity._replace(alpha_map=None), map_content(solidity.alpha_map)) for solidity in geometry.solidities],
    )


def _light_content(job: Job) -> object:
    finishes = [
        (
            *finish._replace(color_map=None, emissive_map=None),
            *map(map_content, (finish.color_map, finish.emissive_map)),
        )
        for finish in job.finishes
    ]
    return finishes, job.lights.sun_direction, job.lights.sun_color, job.lights.sky, job.lights.lamps
