"""All that a bake finds, in the compact form that is cached. Colours are RGBE: three bytes and their exponent."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.baking.cache import Arrays
from engine.baking.light.solving.solver import Solution
from engine.baking.light.tracing.grid import ProbeGrid
from engine.baking.light.tracing.patches import PatchPlaces
from engine.baking.light.tracing.reflections import may_serve
from engine.baking.light.tracing.surfaces import Space
from engine.baking.light.tracing.transport import Transport
from engine.baking.light.tracing.walls import Dividers
from engine.core.arrays import Bools, Floats, Pixels

Words = NDArray[np.uint32]

_PLANE_STEP = 0.045  # in cells
_EXPONENT_BIAS = 128


class LightResult(NamedTuple):
    space: Space
    grid: ProbeGrid
    places: PatchPlaces
    irradiance: Pixels  # by probe and normal
    is_behind: Bools  # by probe: it lights the backs of faces, and never their fronts
    doubts: Pixels  # by probe
    reflection_facts: Words  # by probe
    cells: Words
    rooms: Floats  # by reflection probe: its centre, and its box from there, in the finest cells
    reflections: Pixels  # by reflection probe and texel
    reflected_sky: Bools
    patches: Pixels  # this and the rest are as in `Solution`
    small_emitters: Bools
    lamp_reach: Floats
    lamp_walls: Floats
    air_share: Floats

    @classmethod
    def of(cls, transport: Transport, solution: Solution, space: Space) -> "LightResult":
        grid, probes, pictures = transport.grid, transport.reflections, solution.reflections
        return cls(
            space,
            grid,
            transport.places,
            to_rgbe(solution.irradiance),
            solution.is_behind,
            solution.doubts,
            _reflection_facts(transport),
            _cells(transport.dividers),
            np.concatenate([probes.centres[:, None] - grid.origin, probes.boxes], axis=1) / grid.spacing,
            to_rgbe(pictures[..., :3]),
            pictures[..., 3] > 0,
            to_rgbe(solution.patches),
            *solution[5:],
        )

    def as_arrays(self) -> Arrays:
        arrays: dict[str, Any] = {}
        for name, part in self._asdict().items():
            fields = part._asdict() if name in _RECORDS else {"": part}
            arrays |= {f"{name}.{field}": np.asarray(value) for field, value in fields.items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "LightResult":
        def part(name: str) -> Any:
            kind = _RECORDS.get(name)
            return kind._make(arrays[f"{name}.{field}"] for field in kind._fields) if kind else arrays[f"{name}."]

        return cls._make(map(part, cls._fields))


_RECORDS: dict[str, Any] = {"space": Space, "grid": ProbeGrid, "places": PatchPlaces}


def to_rgbe(colors: Floats) -> Pixels:
    red, green, blue = np.moveaxis(colors.astype(np.float32), -1, 0)
    exponents = np.frexp(np.maximum(np.maximum(red, green), blue).clip(1e-30, 1e30))[1]
    scales = np.ldexp(np.float32(255), -exponents)
    channels = [(channel * scales + 0.5).clip(0, 255).astype(np.uint8) for channel in (red, green, blue)]
    return np.stack([*channels, (exponents + _EXPONENT_BIAS).astype(np.uint8)], axis=-1)


def from_rgbe(stored: Pixels) -> Floats:
    scales = (np.exp2(np.arange(256.0) - _EXPONENT_BIAS) / 255).astype(np.float32)
    result: Floats = stored[..., :3] * scales[stored[..., 3:]]
    return result


def _reflection_facts(transport: Transport) -> Words:
    """A byte each: the reflection probe that serves a light probe, how far to trust it, and the open sky."""
    reflections, openness, edges = transport.reflections, transport.facts.openness, transport.edges
    serving, nearness = reflections.serving.copy(), reflections.nearness.copy()
    # Furniture hides a reflection probe from some of the room that it serves.
    probe, axis = np.nonzero(edges.is_open)
    pairs = np.stack([probe, edges.neighbour[probe, axis]])
    pairs = np.concatenate([pairs, pairs[::-1]], axis=1)
    for _ in range(4):
        pairs = pairs[:, serving[pairs[0]] < 0]
        taker, giver = pairs[:, serving[pairs[1]] >= 0]
        taker, giver = np.compress(may_serve(reflections.openness[serving[giver]], openness[taker]), (taker, giver), 1)
        serving[taker], nearness[taker] = serving[giver], nearness[giver]
    trust = np.maximum(nearness, 1 - 4 * openness) * (serving >= 0)
    fields = np.stack([serving.clip(0), np.rint(255 * trust), np.rint(255 * openness)]).astype(np.uint32)
    result: Words = fields[0] | fields[1] << 8 | fields[2] << 16
    return result


def _cells(dividers: Dividers) -> Words:
    """Two words of masks. Then ten bits to a plane: its normal's x and y in one word, z and distance in the next."""
    planes, words = dividers.planes, np.zeros((len(dividers.masks), 4), np.uint32)
    words[:, :2] = np.ascontiguousarray(dividers.masks).view("<u4")
    divided = np.flatnonzero(planes[:, 0].any(axis=1))
    fields = np.rint(planes[divided] * (15, 15, 15, 1 / _PLANE_STEP)).clip(-15, 15).astype(np.int32) & 31
    words[divided, 2:] = ((fields[..., ::2] | fields[..., 1::2] << 5) << np.array([[0], [10], [20]])).sum(axis=1)
    return words
