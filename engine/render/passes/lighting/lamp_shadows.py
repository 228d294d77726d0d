"""Cube shadow maps for lamps, in one atlas: which lamps get a block, and which faces must be drawn again."""

import math
from collections.abc import Hashable
from functools import cache, partial
from itertools import count, repeat
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints, Vec3
from engine.gpu.owned import release_all
from engine.render.frame import Frame, Pass
from engine.render.geometry.boxes import SLACK, squared_gaps
from engine.render.geometry.frustum import inside, plane_weights
from engine.render.geometry.lod_table import FULL_DETAIL
from engine.render.lighting import lamp_atlas_layout as layout
from engine.render.lighting.lamps import Lamps
from engine.render.lighting.shadow_atlas import LAMP_MAPS, AtlasUpdate, ShadowAtlas, Tile, TileUpdate
from engine.render.passes.mirror_views import MirrorViews
from engine.render.visibility.cull import Frusta, Viewer
from engine.scene.collision.fixtures import fixture_radius, fixture_reach
from engine.scene.collision.outlook import CENTRED, clearest_offset
from engine.scene.environment import PointLight
from engine.shading.features import Option

WALLED = -1  # the code of a lamp past the budget, whose baked walls stand in for its map
_BOX_SIDES = np.concatenate([np.eye(3), -np.eye(3)])


class _Key(NamedTuple):
    """All of a lamp that its shadow depends on. Its fixture's size follows from its intensity."""

    position: Vec3
    range: float
    intensity: float
    radius: float
    rectangle: Hashable  # an area lamp's
    faces: tuple[int, ...]
    generated_lods: bool


class ShadowedLamps(NamedTuple):
    """The lamps that reach a view, with their shadow codes as lamp_shadows.glsl describes them."""

    lamps: Lamps
    codes: Floats
    offsets: Floats | None = None  # texel 5 of lamp_table.glsl, where it is not (0, 0, 0, 1) for all
    update: AtlasUpdate | None = None


class _Cube:
    """One lamp's tiles, and the view through each."""

    def __init__(self, key: _Key, block: layout.Block, near_code: int) -> None:
        self.key, self.block, self.near_code = key, block, near_code
        self.tiles = [Tile(block.rect(face)) for face in key.faces]
        self.knows_fixture = True
        self.home: Vec3 = CENTRED  # where its views are in a moving picture
        self.move(CENTRED)

    def move(self, offset: Vec3) -> None:
        """Puts the views at another place on the lamp, and marks the tiles as out of date."""
        key, side, self.offset = self.key, self.block.side, offset
        position, near = np.add(key.position, offset), key.range * 2 ** (-self.near_code / 4)
        self.views = [layout.face_view(position, face, side, near) for face in key.faces]
        self.weights = plane_weights(layout.face_planes(position, key.range, side)[list(key.faces)])
        self.box = plane_weights(np.column_stack([_BOX_SIDES, key.range - _BOX_SIDES @ position])[None])
        viewer = Viewer(*key.position, side / 2 if key.generated_lods else FULL_DETAIL)
        self.viewers = np.array([viewer] * len(key.faces), np.float32)
        for tile in self.tiles:
            tile.static_key = None


class LampShadows(Pass[ShadowedLamps]):
    """The sharp blocks go to the lamps that look brightest. A lamp keeps its block until another needs it."""

    name = "lamp cubes"

    def set_up(self) -> None:
        self._atlas: ShadowAtlas | None = None
        self._cubes: dict[_Key, _Cube] = {}
        self._seen: tuple[Hashable, Hashable, Hashable, int] = (None, None, None, 0)
        self._assigned_for: tuple[object, ...] = (None,)
        self._planned_for: object = None
        self._homes: Floats | None = None  # the offsets of a moving picture
        self._are_home = True

    def run(self, frame: Frame) -> ShadowedLamps:
        scene = frame.render_scene
        lamps = scene.lamps.at(frame.time, frame.table.instances.origin, frame.baked and frame.baked.result)
        if not scene.has_lamp_shadows:
            return ShadowedLamps(lamps, _NO_CODES)
        atlas = self._fitted_atlas(casting := int(np.count_nonzero(lamps.casts)))
        atlas.bind(scene.has_tints)
        self.submitter.values["lamp_texel_height"] = 1 / atlas.target.size[1]
        if frame.is_rehearsal:
            tile = TileUpdate(Tile((0, 0, 1, 1)), frame.camera, None, frame.add_view(*_ANY_VIEW), None)
            return ShadowedLamps(lamps, _NO_CODES, None, AtlasUpdate(atlas, [tile]))

        self._forget_what_changed(frame)
        reached = lamps.reach(frame.camera.planes[:5])
        for mirror in frame.of(MirrorViews):
            reached |= lamps.reach(mirror.planes)
        blocks = layout.blocks_for(casting, atlas.target.size[1])
        ranks = _ranked(
            lamps, (reached & lamps.casts).nonzero()[0], frame.camera.stand_in, len(blocks[0]), len(blocks[1])
        )
        wanted = ranks, bool(frame.scene.auto_lod)
        if self._assigned_for[0] is not lamps or self._assigned_for[1:] != wanted:
            self._assign(frame, lamps, ranks, blocks)
            self._assigned_for, self._planned_for = (lamps, *wanted), None
        offsets = self._spread(frame, lamps, ranks[0]) if Option.SIZED_LAMPS in scene.lamps.options else None
        return ShadowedLamps(lamps, self._codes, offsets, AtlasUpdate(atlas, self._plan(frame)))

    def release(self) -> None:
        release_all(self._atlas)

    def _fitted_atlas(self, lamp_count: int) -> ShadowAtlas:
        """It only grows."""
        height = layout.height_for(lamp_count)
        if not self._atlas or self._atlas.target.size[1] < height:
            release_all(self._atlas)
            self.set_up()
            self._atlas = ShadowAtlas(self.device, (layout.WIDTH, height), LAMP_MAPS)
        return self._atlas

    def _forget_what_changed(self, frame: Frame) -> None:
        """An edit spoils the cubes that it lies in, if it touches a static caster or a lamp's fixture."""
        table, (identity, materials, casters, edit_count) = frame.table, self._seen
        now = frame.render_scene.caster_key(frame.environment.sun_color)
        self._seen = table.identity, now.materials, now, table.edit_count
        if (identity, materials, edit_count) == (table.identity, now.materials, table.edit_count):
            return
        edits = table.edits_since(edit_count) if (identity, materials) == (table.identity, now.materials) else None
        cubes = list(self._cubes.values())
        positions = np.array([cube.key.position for cube in cubes]).reshape(-1, 3)
        stale, unsure = np.full(len(cubes), edits is None and now != casters), np.full(len(cubes), edits is None)
        for boxes, was_static in edits or ():
            gaps = np.sqrt(squared_gaps(boxes, positions).min(axis=1, initial=np.inf))
            stale |= was_static and (gaps < [cube.key.range for cube in cubes]) | (boxes[SLACK] > 0).any()
            unsure |= gaps < [2 * fixture_reach(cube.key.intensity, cube.key.range) for cube in cubes]
        for index in (stale | unsure).nonzero()[0].tolist():
            self._assigned_for, cubes[index].knows_fixture = (None,), False
            for tile in cubes[index].tiles if stale[index] else ():
                tile.static_key = None

    def _assign(
        self, frame: Frame, lamps: Lamps, ranks: tuple[list[int], ...], blocks: tuple[list[layout.Block], ...]
    ) -> None:
        if self._assigned_for[0] is not lamps or self._assigned_for[-1] != bool(frame.scene.auto_lod):
            self._key_of = cache(partial(_key_of, lamps, bool(frame.scene.auto_lod)))
        keys = [dict(zip(rank, map(self._key_of, rank), strict=True)) for rank in ranks[:2]]
        wanted, old, self._cubes = {key for rank in keys for key in rank.values()}, self._cubes, {}
        self._codes, self._homes = np.zeros(len(lamps.ranges)), None
        self._codes[ranks[2]] = WALLED
        for chosen, sized in zip(keys, blocks, strict=True):
            own, fitting = set(chosen.values()), set(sized)
            held = {
                key: cube for key, cube in old.items() if cube.block in fitting and (key in own or key not in wanted)
            }
            idle, taken = [key for key in held if key not in own], {cube.block for cube in held.values()}
            free = [block for block in reversed(sized) if block not in taken]
            for index, key in chosen.items():
                cube = held.get(key)
                if not (cube and cube.knows_fixture):
                    near_code = _near_code(frame, lamps.sources[index], key.range)
                    if not cube or cube.near_code != near_code:
                        block = cube.block if cube else free.pop() if free else held.pop(idle.pop(0)).block
                        cube = held[key] = _Cube(key, block, near_code)
                    cube.knows_fixture, cube.home = True, clearest_offset(frame.scene, lamps.sources[index])
                    self._are_home &= cube.home == cube.offset
                self._codes[index] = cube.block.code(cube.near_code)
                if cube.home != CENTRED:
                    self._homes = _centred(lamps) if self._homes is None else self._homes
                    self._homes[index, :3] = cube.home
            self._cubes |= held
        self._shown = [self._cubes[key] for key in dict.fromkeys(key for rank in keys for key in rank.values())]
        spheres = [(*cube.key.position, cube.key.range) for cube in self._shown]
        self._spheres = np.array(spheres, np.float32).reshape(-1, 4)

    def _spread(self, frame: Frame, lamps: Lamps, sharp: list[int]) -> Floats | None:
        """As a picture settles, each sample casts the sharp shadows from another place on their lamps."""
        offsets, moved = self._homes, dict[_Key, Vec3]()
        if is_settling := frame.sample.total > 1:
            offsets, place = _centred(lamps) if offsets is None else offsets.copy(), np.array(frame.sample.on_light)
            shapes, in_ball = lamps.shapes[sharp], place * np.abs(place).max() / (np.linalg.norm(place) or 1)
            offsets[sharp, :3] = place[:2] @ shapes[..., :3] + in_ball * shapes[:, 0, 3:]
            offsets[sharp, 3] = frame.sample.filtered_share
            moved = {self._key_of(n): tuple(offsets[n, :3].tolist()) for n in sharp}
        if is_settling or not self._are_home:
            for key, cube in self._cubes.items():
                if (offset := moved.get(key, cube.home)) != cube.offset:
                    cube.move(offset)
        self._are_home = not is_settling
        return offsets

    def _plan(self, frame: Frame) -> list[TileUpdate]:
        table, inputs = frame.table, frame.render_scene.dynamic_shadow_key(frame.time, frame.camera.eye)
        if inputs == self._planned_for and not any(cube.tiles[-1].static_key is None for cube in self._shown):
            return []
        self._planned_for, (static, dynamic) = inputs, frame.render_scene.casters()
        first_dynamic: dict[_Cube, int] = {}
        if len(dynamic) and self._shown:
            boxes = table.boxes.take(dynamic, axis=1)
            hits = squared_gaps(boxes, self._spheres[:, :3]) < self._spheres[:, 3:] ** 2 + boxes[SLACK]
            if near := [cube for cube, hit in zip(self._shown, hits.any(axis=1).tolist(), strict=True) if hit]:
                weights, viewers = np.concatenate([c.weights for c in near]), np.concatenate([c.viewers for c in near])
                number = frame.add_views(Frusta(weights, viewers, dynamic[hits.any(axis=0)]))
                for cube in near:
                    first_dynamic[cube], number = number, number + len(cube.tiles)
        updates: list[TileUpdate] = []
        static_boxes = None
        for cube in self._shown:
            first_static, first = None, first_dynamic.get(cube)
            if cube.tiles[-1].static_key is None:
                static_boxes = table.boxes.take(static, axis=1) if static_boxes is None else static_boxes
                first_static = frame.add_views(
                    Frusta(cube.weights, cube.viewers, static[inside(static_boxes, cube.box)[0]])
                )
            if first_static is not None or first is not None or any(tile.dynamic_key for tile in cube.tiles):
                lists = (repeat(None) if number is None else count(number) for number in (first_static, first))
                updates += map(TileUpdate, cube.tiles, cube.views, repeat(cube.key), *lists)
        return updates


_NO_CODES, _ANY_VIEW = np.zeros(0), (np.zeros((1, 4)), Viewer(0, 0, 0))


def _centred(lamps: Lamps) -> Floats:
    return np.tile(np.eye(4)[3], (len(lamps.ranges), 1))


def _ranked(lamps: Lamps, seen: Ints, eye: Floats, sharp: int, small: int) -> tuple[list[int], ...]:
    """The lamps that get sharp blocks, those that get small ones, and the rest."""
    if len(seen) <= sharp:
        return seen.tolist(), [], []
    away = np.linalg.norm(lamps.positions[seen] - eye, axis=1) + 0.1 * lamps.ranges[seen]
    ranked = seen[np.argsort(-lamps.colors[seen].max(axis=1) / away**2, kind="stable")]
    return tuple(np.sort(rank).tolist() for rank in np.split(ranked, [sharp, sharp + small]))


def _key_of(lamps: Lamps, generated_lods: bool, index: int) -> _Key:
    lamp = lamps.sources[index]
    position, reach = tuple(lamps.positions[index].tolist()), float(lamps.ranges[index])
    rectangle = lamp.size and (lamp.size, lamp.direction, lamp.roll)
    return _Key(position, reach, lamp.intensity, lamp.radius, rectangle, layout.faces_of(lamp), generated_lods)


def _near_code(frame: Frame, lamp: PointLight, reach: float) -> int:
    """The near plane lies outside the lamp's fixture, which would otherwise put the lamp out."""
    fixture = fixture_radius(frame.scene, lamp, frame.time if lamp.motion else 0)
    fixture += lamp.radius if fixture else 0  # from wherever on the lamp the shadow is cast
    return layout.near_code(max(fixture, min(reach, 30 * math.sqrt(lamp.intensity)) / 2000), reach)
