"""Reads a scene into a bake's inputs, and tells cheaply when it has to be read again."""

import weakref
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from engine.baking.light.doors import Door, find_doors
from engine.baking.light.inputs import (
    Air,
    Finish,
    Geometry,
    Job,
    Lamp,
    Lights,
    Piece,
    Solidity,
    SunLight,
    Swatch,
    finish_of,
    solidity_of,
)
from engine.core.arrays import Floats, Vec3, srgb_to_linear
from engine.scene.collision.fixtures import fixture_radius
from engine.scene.environment import PointLight
from engine.scene.instances import InstanceGroup
from engine.scene.material import Material
from engine.scene.scene import Scene

_USUAL_TRIANGLES = 400_000  # above it, the heaviest groups are traced at a coarser level of detail
_MOVES_IN_A_ROW = 3
_PROP_SIZE = 0.2  # of the level's diagonal


class SceneReader:
    """Backdrops and whatever a clip moves, but for a shut door, are left out of the bake. They are still lit by it."""

    def __init__(self) -> None:
        self._scene: weakref.ref[Scene] | None = None
        self.swatches: Mapping[Material, Swatch] = {}
        self._structure = self._clock = 0
        self._materials: list[Material] = []
        self._geometry = Geometry((), ())
        self._props: set[InstanceGroup] = set()  # that are left out
        self._streaks: dict[InstanceGroup, int] = {}  # the frames in a row in which each has moved
        self._level_size = 0.0
        self._still: tuple[Piece, ...] = ()
        self._moving: list[InstanceGroup] = []
        self._doors: list[Door] = []
        self._shut: list[bool] = []
        self._fixtures: dict[tuple[Vec3, float, float], float] = {}

    def has_read(self, scene: Scene) -> bool:
        return self._scene is not None and self._scene() is scene

    def geometry_changed(self, scene: Scene, *, leaves_out_props: bool) -> bool:
        """Since the last call, which is the last frame.

        A program that moves a prop in every frame must not wait for a bake in each. So with `leaves_out_props`, a prop
        is out of the bake from its third move in a row, and returns in the first frame in which it rests.
        """
        log, streaks = scene.change_log, self._streaks
        touched = list(log.touched_since(self._clock)) if self.has_read(scene) else []
        changed, self._structure, self._clock = log.structure != self._structure, log.structure, log.clock
        if not (touched or streaks):
            return changed
        self._streaks = {group: streaks.get(group, 0) + 1 for group in touched if not group.motion}
        moving = [group for group, count in self._streaks.items() if count >= _MOVES_IN_A_ROW and leaves_out_props]
        before, self._props = self._props, {g for g in moving if _is_prop(g, self._level_size, g in self._props)}
        return changed or self._props != before or not self._props.issuperset(self._streaks)

    def doors_changed(self, time: float) -> bool:
        """Whether a door has shut or opened since the last call. The next job has it."""
        if (shut := [door.is_shut_at(time) for door in self._doors]) == self._shut:
            return False
        self._shut = shut
        self._assemble()
        return True

    def light_stamp(self, scene: Scene) -> object:
        """It differs when a lamp or a material may have changed."""
        lamps = [tuple(vars(lamp).values()) for lamp in scene.lights]
        return (
            lamps,
            [tuple(vars(volume).values()) for volume in scene.volumes],
            (scene.lighting.bounces, scene.lighting.single_scattering),
            sum([material.changes.value for material in self._materials]),
        )

    def read_geometry(self, scene: Scene, time: float) -> None:
        self._scene, self._fixtures = weakref.ref(scene), {}
        backdrops = set(scene.backdrops())
        drawn = [group for group in scene.objects if group.drawn and len(group.transforms) and any(group.lods)]
        still = [group for group in drawn if not group.motion and group not in backdrops]
        if self._streaks:
            boxes = np.concatenate([group.world_bounds() for group in still] or [np.zeros((1, 3))])
            self._level_size = float(np.linalg.norm(np.ptp(boxes, axis=0)))
        groups = [group for group in still if group not in self._props]
        self._numbers: dict[Material, int] = {}
        placed = zip(groups, _lods(groups), strict=True)
        self._still = tuple(piece for group, lod in placed for piece in _pieces(group, lod, self._numbers))
        self._moving = [group for group in drawn if group.motion and group not in backdrops]
        self._doors = find_doors(scene, self._moving)
        self._shut = [door.is_shut_at(time) for door in self._doors]
        self._assemble()

    def posed(self, job: Job, time: float) -> Job:
        """The last job, with all that clips move where it is at a time."""
        if not self._moving:
            return job
        numbers, pieces = dict(self._numbers), list(self._still)
        for group, lod in zip(self._moving, _lods(self._moving), strict=True):
            assert group.motion
            transforms = group.motion.transforms(time)
            for piece, unposed in zip(_pieces(group, lod, numbers), group.bind_lods[lod], strict=True):
                pieces.append(replace(piece, mesh=group.motion.deformed(unposed.mesh, time), transforms=transforms))
        finishes = *job.finishes, *self._finishes(list(numbers)[len(job.finishes) :])
        return job._replace(geometry=Geometry(tuple(pieces), self._solidities(numbers)), finishes=finishes)

    def _assemble(self) -> None:
        doors = [
            replace(piece, transforms=door.shut[None])
            for door, is_shut in zip(self._doors, self._shut, strict=True)
            for piece in _pieces(door.group, 0, self._numbers)  # an open one's materials keep their numbers too
            if is_shut
        ]
        self._materials = list(self._numbers)
        self._geometry = Geometry((*self._still, *doors), self._solidities(self._materials), tuple(self._shut))

    def materials_need_rays(self) -> bool:
        """Whether a material has changed in a way that only `read_geometry` takes in."""
        return self._solidities(self._materials) != self._geometry.solidities

    def job(self, scene: Scene, sun: SunLight, sky: Floats, eye: Vec3 | None) -> Job:
        lamps = tuple((self._lamp(scene, light), _color(light)) for light in scene.lights_at(0))
        lights = Lights(sun, sky, lamps, tuple(_air(scene)), scene.lighting.bounces)
        return Job(self._geometry, self._finishes(self._materials), lights, eye)

    def _solidities(self, materials: Iterable[Material]) -> tuple[Solidity, ...]:
        return tuple(solidity_of(each, self.swatches.get(each, Swatch())) for each in materials)

    def _finishes(self, materials: Iterable[Material]) -> tuple[Finish, ...]:
        return tuple(finish_of(each, self.swatches.get(each, Swatch())) for each in materials)

    def _lamp(self, scene: Scene, light: PointLight) -> Lamp:
        key = light.position, light.range, light.intensity
        if light.shadows and key not in self._fixtures:
            self._fixtures[key] = fixture_radius(scene, light, 0)
        shared = (getattr(light, name) for name in Lamp._fields[:-2])
        return Lamp._make([*shared, self._fixtures.get(key, 0), bool(light.motion or light.keys)])


def _pieces(group: InstanceGroup, lod: int, numbers: dict[Material, int]) -> Iterator[Piece]:
    for mesh, material in group.lods[lod]:
        casts = bool(material.cast_shadows if group.cast_shadows is None else group.cast_shadows)
        yield Piece(mesh, group.transforms, numbers.setdefault(material, len(numbers)), casts)


def _air(scene: Scene) -> Iterator[Air]:
    once = scene.lighting.single_scattering
    for volume in scene.volumes:
        red, green, blue = (volume.density * (1 - srgb_to_linear(volume.color) * (not once)).clip(0)).tolist()
        if (red or green or blue) and (box := volume.box_in(scene.bounds())):
            yield Air(box, (red, green, blue), volume.falloff, once)


def _color(light: PointLight) -> Vec3:
    red, green, blue = (srgb_to_linear(light.color) * light.intensity).tolist()
    return red, green, blue


def _is_prop(group: InstanceGroup, level_size: float, is_known_small: bool) -> bool:
    """Whether it is small, and gives no light."""
    if any(any(part.material.emissive) or part.material.shader.uses("emissive") for part in group.lods[0]):
        return False
    if is_known_small:
        return True
    sizes = np.linalg.norm(np.ptp(group.bounds, axis=0) @ np.abs(group.transforms[:, :3, :3]), axis=1)
    return bool(sizes.max(initial=0) < _PROP_SIZE * level_size)


def _lods(groups: list[InstanceGroup]) -> list[int]:
    """The level of detail at which to trace each group."""
    counts = [[sum(len(part.mesh.triangles) for part in lod) * len(g.transforms) for lod in g.lods] for g in groups]
    lods, total = [0] * len(groups), sum(count[0] for count in counts)
    steps = [
        (count[lod - 1] - count[lod], number)
        for number, count in enumerate(counts)
        for lod in range(1, len(count))
        if 0 < count[lod] < count[lod - 1]
    ]
    for _, number in sorted(steps, reverse=True):
        if total > _USUAL_TRIANGLES:
            lods[number] += 1
            total += counts[number][lods[number]] - counts[number][lods[number] - 1]
    return lods
