"""A frame's lamps as numpy columns."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.baking.light.inputs import LAMP_GROUPS
from engine.baking.light.result import LightResult
from engine.baking.light.solving.many_lamps import SHADOW_MAPS
from engine.core.arrays import Bools, Floats, Ints, normalized, srgb_to_linear
from engine.formats.level.schema import FALLOFFS
from engine.scene import values
from engine.scene.environment import PointLight, lamp_sides
from engine.shading.features import Option

_COLUMNS = 22
_LEAST_SIDE = 1e-4


class Lamps(NamedTuple):
    """The lamps that shine. It is the same object for as long as they stay the same."""

    sources: list[PointLight]  # where their clips put them
    positions: Floats  # in render space
    ranges: Floats
    colors: Floats  # linear, times the intensity
    cones: Floats  # (axis times scale, offset), which make glTF's spot falloff; (0, 0, 0, 1) for a point lamp
    casts: Bools
    shapes: Floats  # (n, 2, 4): texels 3 and 4 of lamp_table.glsl
    walls: Floats | None  # from the bake, where there are more lamps than shadow maps
    groups: Ints  # by which the probes doubt their light. The bake cannot follow one that plays, which is in none
    numbers: Ints  # their places in the scene's list

    def reach(self, planes: Floats) -> Bools:
        """Whether each can light something inside the planes."""
        reaches: Bools = np.minimum.reduce(planes[:, :3].dot(self.positions.T) + planes[:, 3:]) >= -self.ranges
        return reaches


class LampTable:
    """Follows a scene's list of lamps. Only a lamp that has changed, or that a clip moves, costs more than a glance."""

    def __init__(self) -> None:
        self.options = Option(0)  # that the shaders need for these lamps
        self._seen: list[tuple[Any, ...]] = []
        self._lights: list[PointLight] = []
        self._posed: list[PointLight] = []
        self._rows = np.zeros((0, _COLUMNS))
        self._stale: set[int] = set()
        self._moving: list[int] = []
        self._made_for: object = None
        self._baked: LightResult | None = None

    def follow(self, lights: Sequence[PointLight]) -> None:
        try:
            seen = [(lamp, *lamp.__dict__.values()) for lamp in lights]
        except AttributeError:
            seen = [(lamp,) for lamp in lights]
        if seen == self._seen:
            return
        if len(seen) != len(self._seen):
            self._rows, self._posed, self._stale = np.zeros((len(seen), _COLUMNS)), list(lights), set(range(len(seen)))
        else:
            self._stale.update(n for n, (now, then) in enumerate(zip(seen, self._seen, strict=True)) if now != then)
        for index in self._stale:
            values.instance("each of lights", lights[index], PointLight)
        self._seen, self._lights, self._made_for = seen, list(lights), None
        self._moving = [index for index, lamp in enumerate(lights) if lamp.motion or lamp.keys]
        needs = {
            Option.SPOT_LIGHTS: any(lamp.cone or (lamp.direction and not lamp.size) for lamp in lights),
            Option.SIZED_LAMPS: any(lamp.radius or lamp.size for lamp in lights),
            Option.LAMP_LAWS: any(lamp.falloff != "square" for lamp in lights),
            Option.LAMP_WALLS: sum(lamp.shadows for lamp in lights) > SHADOW_MAPS,
        }
        self.options = Option(sum(option.value for option, is_needed in needs.items() if is_needed))

    def at(self, time: float, origin: Floats, baked: LightResult | None) -> Lamps:
        """A bake may carry the tails of the lamps, which then end sooner."""
        wanted = time if self._moving else None, origin.tolist()
        if wanted != self._made_for or baked is not self._baked:
            for index in self._stale.union(self._moving):
                self._posed[index] = p = self._lights[index].at(time)
                spot = *(p.direction or (0, 0, 0)), *(p.cone or (0, 0))
                self._rows[index] = *p.position, p.range, *p.color, p.intensity, *spot, p.shadows, *_shape(p)
            self._lamps, self._made_for, self._baked, self._stale = self._columns(origin, baked), wanted, baked, set()
        return self._lamps

    def _columns(self, origin: Floats, baked: LightResult | None) -> Lamps:
        lit = ((self._rows[:, 3] > 0) & (self._rows[:, 7] > 0)).nonzero()[0]
        rows = self._rows.take(lit, axis=0)
        inner, outer = np.cos(np.radians(rows[:, 11:13].T))
        scales = 1 / np.maximum(inner - outer, 1e-3)
        cones = np.column_stack([normalized(rows[:, 8:11]) * scales[:, None], -outer * scales])
        cones[rows[:, 12] == 0] = 0, 0, 0, 1
        sources, colors = [self._posed[index] for index in lit.tolist()], srgb_to_linear(rows[:, 4:7]) * rows[:, 7:8]
        ranges, walls = rows[:, 3].copy(), None
        if baked and len(baked.lamp_reach) == len(self._rows):
            ranges = np.minimum(ranges, baked.lamp_reach.take(lit))
            walls = baked.lamp_walls.take(lit, axis=0) if len(baked.lamp_walls) else None
        shapes = rows[:, 14:].reshape(-1, 2, 4)
        groups = np.arange(len(self._rows)) % LAMP_GROUPS
        groups[self._moving] = LAMP_GROUPS
        positions, casts = rows[:, :3] - origin, rows[:, 13] > 0
        return Lamps(sources, positions, ranges, colors, cones, casts, shapes, walls, groups[lit], lit)


def _shape(lamp: PointLight) -> tuple[float, ...]:
    law = FALLOFFS.index(lamp.falloff)
    if not (lamp.size and lamp.direction):
        return 0, 0, 0, lamp.radius, 0, 0, 0, law
    first, second = lamp_sides(lamp.direction, lamp.roll) * np.maximum(lamp.size, _LEAST_SIDE)[:, None] / 2
    return *first, 0, *second, law
