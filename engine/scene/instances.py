"""Groups of objects: one shape, placed any number of times."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.core.arrays import Floats
from engine.scene.lod import sorted_radii
from engine.scene.material import Material
from engine.scene.mesh import Mesh
from engine.scene.transforms import checked_affine


class Part(NamedTuple):
    mesh: Mesh
    material: Material


class ChangeLog:
    """What changed in a scene, so that whatever is derived from it can catch up without visiting every group.

    `structure` counts changes to the set of objects. `clock` counts those and every move, hide and show.
    """

    def __init__(self) -> None:
        self.structure = 0
        self.clock = 0
        self._touched: dict[InstanceGroup, int] = {}

    def restructure(self) -> None:
        self.structure += 1
        self.clock += 1
        self._touched.clear()

    def touch(self, group: "InstanceGroup") -> None:
        self.clock += 1
        self._touched.pop(group, None)
        self._touched[group] = self.clock

    def touched_since(self, clock: int) -> Iterator["InstanceGroup"]:
        """The groups that moved, hid or showed. It holds while `structure` is what it was at `clock`."""
        for group, when in reversed(self._touched.items()):
            if when <= clock:
                return
            yield group


class InstanceGroup:
    """What `Scene.add` returns. Assign `transforms` to move the objects, and `visible` to hide or show them."""

    def __init__(
        self,
        lods: Sequence[Iterable[Part]],
        transforms: ArrayLike | None = None,
        radii: Sequence[float] | None = None,
        name: str = "",
        floating: bool = False,
    ) -> None:
        if not lods:
            raise ValueError("an object needs at least one mesh")
        if radii is None and len(lods) > 1:
            raise ValueError(f"{len(lods)} levels of detail need radii=, one for each; a last 0 never vanishes")
        if radii is not None and len(radii) != len(lods):
            raise ValueError(f"{len(lods)} levels of detail need {len(lods)} radii, not {len(radii)}")
        self.lods = tuple(tuple(part for part in lod if len(part.mesh.triangles)) for lod in lods)
        self.radii = sorted_radii([0] if radii is None else radii)
        self.name = name
        self.floating = floating
        self.change_log: ChangeLog | None = None
        self.has_moved = False
        self._transforms = checked_affine(np.eye(4) if transforms is None else transforms)
        self._visible = True

    @property
    def transforms(self) -> Floats:
        """(N, 4, 4), read-only. A translation is `m[3, :3]`."""
        return self._transforms

    @transforms.setter
    def transforms(self, value: ArrayLike) -> None:
        before, self._transforms = len(self._transforms), checked_affine(value)
        self.has_moved = True
        if self.change_log and before != len(self._transforms):
            self.change_log.restructure()
        elif self.change_log:
            self.change_log.touch(self)

    @property
    def visible(self) -> bool:
        return self._visible

    @visible.setter
    def visible(self, value: bool) -> None:
        if bool(value) != self._visible:
            self._visible = bool(value)
            if self.change_log:
                self.change_log.touch(self)

    levels = property(lambda self: self.lods)  # its former name
    journal = property(lambda self: self.change_log, lambda self, log: setattr(self, "change_log", log))

    @cached_property
    def bounds(self) -> Floats:
        """`[min, max]` of the first LOD that has a mesh, in the shape's own space."""
        return bounds_of(next(filter(None, self.lods), ()))

    def __repr__(self) -> str:
        return f"InstanceGroup(name={self.name!r}, count={len(self._transforms)})"


def bounds_of(parts: Sequence[Part]) -> Floats:
    if len(parts) == 1:
        return parts[0].mesh.bounds
    boxes = np.array([part.mesh.bounds for part in parts] or np.zeros((1, 2, 3)), np.float32)
    return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])
