"""Where rain and snow stop: a depth map of the level, seen along the way that they fall."""

import math
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.gpu.owned import release_all
from engine.gpu.targets import Target
from engine.render.drawing.draw_lists import ALL_QUEUES
from engine.render.dressing.emitters import Emitter
from engine.render.frame import Frame, Pass
from engine.render.materials.mesh_pass import ROOF
from engine.render.passes.sort import Sort
from engine.render.view import View
from engine.render.visibility.cull import Viewer
from engine.scene.transforms import look_at

_FINEST_TEXEL, _LEAST_SIDE, _MOST_SIDE = 0.03, 64, 2048
_SIDES = [0, 1, 3, 4]  # of a view's planes. Whatever is above the emitter shelters too


class RoofMap:
    def __init__(self, target: Target, view: View, centre: Floats) -> None:
        self.target, self.view, self.centre = target, view, centre
        self.drawn_from: object = None


class _Redraw(NamedTuple):
    roofs: RoofMap
    draw_list: int
    key: object


class Placed(NamedTuple):
    """A frame's emitters, and the maps of those that have one, by their number."""

    emitters: list[Emitter]
    roofs: dict[int, RoofMap]
    redraws: list[_Redraw]


class _Maps:
    """One destination's."""

    def __init__(self) -> None:
        self.made_for: object = None
        self.by_emitter: dict[int, RoofMap] = {}
        self.items: tuple[object, Ints] = None, np.zeros(0, np.intp)

    def release(self) -> None:
        release_all(*(each.target for each in self.by_emitter.values()))


class RoofViews(Pass[Placed | None]):
    """Asks for a view for each map that is out of date. What clips move shelters nothing, so a map seldom is."""

    name = "roof views"

    def run(self, frame: Frame) -> Placed | None:
        if not frame.render_scene.emitters.all:
            return None
        maps, table = frame.viewport.kept(_Maps, None, _Maps), frame.table
        origin = table.instances.origin
        eye = (frame.camera.eye + origin).tolist()
        emitters = [each.near(eye) for each in frame.render_scene.emitters.all]
        if maps.made_for != (wanted := (emitters, origin.tolist())):
            spare = [each.target for each in maps.by_emitter.values()]
            sheltered = ((number, each) for number, each in enumerate(emitters) if each.emission.roofs)
            maps.made_for, maps.by_emitter = wanted, {n: self._map(each, origin, spare) for n, each in sheltered}
            release_all(*spare)
        key = table.identity, table.layout_version, table.edit_count, frame.render_scene.buckets.version
        redraws = []
        for roofs in maps.by_emitter.values():
            if roofs.drawn_from != key or frame.is_rehearsal:
                if maps.items[0] != key[:2]:
                    maps.items = key[:2], _sheltering_items(frame)
                viewer = Viewer(*roofs.centre.tolist())
                redraws.append(_Redraw(roofs, frame.add_view(roofs.view.planes[_SIDES], viewer, maps.items[1]), key))
        return Placed(emitters, maps.by_emitter, redraws)

    def _map(self, emitter: Emitter, origin: Floats, spare: list[Target]) -> RoofMap:
        """It takes its target out of `spare`, if one there has the size."""
        emission, centre = emitter.emission, np.subtract(emitter.centre, origin)
        fall = np.add(emission.velocity, np.multiply(emission.gravity, emission.life / 2))
        rotation = look_at((0, 0, 0), fall if fall.any() else (0, -1, 0), (0, 0, -1))
        low, high = emitter.reach(rotation[:3, :3]) + centre @ rotation[:3, :3]
        half = np.maximum(high - low, 1e-6) / 2
        projection = np.diag([*(1, 1, -1) / half, 1])
        projection[3, :3] = -projection.diagonal()[:3] * (high + low) / 2
        side = min(max(2 ** math.ceil(math.log2(2 * half[:2].max() / _FINEST_TEXEL)), _LEAST_SIDE), _MOST_SIDE)
        fitting = next((number for number, each in enumerate(spare) if each.size[0] == side), None)
        target = Target(self.device, (side, side), color=None, depth=True) if fitting is None else spare.pop(fitting)
        return RoofMap(target, View(rotation, projection, np.zeros(3), target.size), centre)


class Roofs(Pass[None]):
    name = "roofs"

    def run(self, frame: Frame) -> None:
        submitter, placed = self.submitter, frame.of(RoofViews)
        for roofs, draw_list, key in placed.redraws if placed else ():
            # At one time, so that under a swaying roof the picture does not depend on the frames before it.
            time, submitter.values["time"] = float(submitter.values["time"]), 0
            submitter.use_target(roofs.target)
            submitter.clear()
            submitter.use_view(roofs.view, roofs.centre)
            submitter.draw(frame.of(Sort).runs(draw_list, *ALL_QUEUES), ROOF)
            submitter.values["time"], roofs.drawn_from = time, None if frame.is_rehearsal else key


def _sheltering_items(frame: Frame) -> Ints:
    """A sky dome would shelter everything."""
    table, backdrops = frame.table, set(frame.scene.backdrops())
    shelters = np.ones(len(table.instances), bool)
    for group, rows in table.instances.rows.items():
        if group.source.motion or group.source in backdrops:
            shelters[rows] = False
    return shelters.take(table.items.rows).nonzero()[0]
