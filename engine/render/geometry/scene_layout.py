"""Keeping an item table up with a scene, at the cost of what changed. No GL."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats
from engine.render.geometry.coplanar.groups import CoplanarFaces
from engine.render.geometry.coplanar.layers import LayerCache
from engine.render.geometry.flat_mirrors import are_flat, is_silvered
from engine.render.geometry.item_table import ItemTable
from engine.render.geometry.merge import MergeCache
from engine.render.geometry.render_groups import Chain, RenderGroup, render_groups
from engine.render.materials.flags import MaterialFlags
from engine.scene.instances import InstanceGroup
from engine.scene.material import Material
from engine.scene.mesh import Mesh
from engine.scene.scene import Scene
from engine.scene.transforms import transform_bounds
from engine.shading.features import CASTS_SHADOW

# Edits leave hidden rows and small batches behind. Past these shares of a table, a new one is made.
_MOST_EDITED_SHARE = 0.25
_MOST_ADDED_BATCHES = 256
_MOST_POSTERS = 16  # a frame that changes more groups is a simulation, which must not wait for a search
_LIGHTEST_EDITED = 100  # groups; a lighter scene is laid out anew in about the time of an edit
_ROWS_A_GROUP, _TRIANGLES_A_GROUP = 16, 64  # that weigh the same


class MaterialUse(NamedTuple):
    """What any of a material's objects asks of its shaders."""

    colors: bool = False
    tangents: bool = False
    fades: bool = False
    skinned: bool = False
    morphed: bool = False
    told_to_cast: bool = False
    loose: bool = False  # points or lines
    mirror: bool = False  # see `find_mirrors`


class SceneLayout:
    """It works in two steps, because batching needs the materials' flags, and making those can fail.

    `collect` notes what changed and which materials are used. `lay_out` brings `table` up to date.
    """

    def __init__(
        self, merges: MergeCache, layers: LayerCache, chains_of: Callable[[InstanceGroup], Sequence[Chain]]
    ) -> None:
        self._merges, self._layers, self._chains_of = merges, layers, chains_of
        self._coplanar: CoplanarFaces | None = None
        self.table = ItemTable((), {}, merges, False, np.zeros(3))
        self.uses: dict[Material, MaterialUse] = {}
        self.uses_version = 0
        self._users: Counter[Material] = Counter()
        self._groups: dict[InstanceGroup, list[RenderGroup]] = {}
        self._seen: dict[InstanceGroup, tuple[Floats, bool]] = {}  # its transforms, and whether it was visible
        self._backdrops: set[InstanceGroup] = set()
        self._dressing: tuple[InstanceGroup, ...] = ()
        self._posters: set[InstanceGroup] = set()
        self._removed: list[RenderGroup] = []
        self._added: dict[RenderGroup, None] = {}
        self._is_stale = True  # then a new table is due
        self._structure, self._clock, self._lod_fade = -1, -1, False
        self._flags: dict[Material, tuple[MaterialFlags, bool, bool]] = {}  # as the table has them
        self._edits_left, self._most_batches = 0.0, 0

    @property
    def is_due(self) -> bool:
        return self._is_stale or bool(self._removed or self._added)

    def collect(self, scene: Scene, changed_lods: Sequence[InstanceGroup] = ()) -> None:
        log = scene.change_log
        if log.clock == self._clock and self._lod_fade == (scene.lod_fade > 0) and not changed_lods:
            return
        since, clock = self._suspend()
        edited = log.restructured_since(since) if since >= 0 else None
        if edited is None or self._lod_fade != (scene.lod_fade > 0):
            self._start_afresh(scene)
        else:
            again = dict.fromkeys([*edited, *changed_lods])
            touched = list(log.touched_since(clock))
            if self._coplanar:
                backs = map(self._coplanar.sharing_backs, (*edited, *touched))
                again |= dict.fromkeys(each for groups in backs for each in groups)
            again |= dict.fromkeys(self._follow(group for group in touched if group not in again))
            self._edits_left -= sum(map(_weight, again))
            is_worn = again and (self._is_stale or self._edits_left < 0 or any(map(self._may_be_a_backdrop, again)))
            if is_worn or self._has_new_poster([group for group in (*edited, *touched) if group.change_log is log]):
                self._start_afresh(scene)
            else:
                for group in again:
                    self._remove(group)
                    if group.change_log is log:
                        self._add(group)
        self._structure, self._clock = log.structure, log.clock

    def dress(self, groups: tuple[InstanceGroup, ...], touched: Sequence[InstanceGroup]) -> None:
        """Follows `collect`, with the groups that are drawn besides the scene's own: those of decals and emitters."""
        wanted = dict.fromkeys(groups)
        stuck = self._follow(group for group in touched if group in wanted and group in self._seen)
        for group in (*stuck, *(group for group in self._dressing if group not in wanted)):
            self._remove(group)
        for group in [group for group in groups if group not in self._groups]:
            self._add(group)
        self._dressing = groups

    def find_mirrors(self, is_wanted: bool) -> None:
        """Follows `collect`, and marks the materials that are flat, polished metal."""
        meshes: dict[Material, list[Mesh]] = {m: [] for m in self.uses if is_wanted and is_silvered(m)}
        for source in self._groups if meshes else ():
            for mesh, material in source.lods[0]:
                meshes.get(material, []).append(mesh)
        for material, use in self.uses.items():
            if use.mirror != (material in meshes and are_flat(meshes[material])):
                self.uses[material] = use._replace(mirror=not use.mirror)
                self.uses_version += 1

    def lay_out(self, scene: Scene, flags: Mapping[Material, MaterialFlags]) -> bool:
        """True when `table` is a new one."""
        caught_up_to = self._suspend()
        is_new = self._edit_or_replace(scene, flags)
        self._structure, self._clock = caught_up_to
        return is_new

    def _suspend(self) -> tuple[int, int]:
        """Until these are put back, an exception makes the next `collect` start afresh."""
        caught_up_to, self._structure, self._clock = (self._structure, self._clock), -1, -1
        return caught_up_to

    def _edit_or_replace(self, scene: Scene, flags: Mapping[Material, MaterialFlags]) -> bool:
        facts = {m: (kind, CASTS_SHADOW in m.features, m.two_sided) for m, kind in flags.items()}
        is_current = not self._is_stale and all(self._flags.get(m, fact) == fact for m, fact in facts.items())
        if is_current and len(self.table.batches) <= self._most_batches:
            if self._removed or self._added:
                self.table.edit(self._removed, list(self._added), flags)
            self._removed, self._added = [], {}
            self._flags |= facts
            return False

        self._backdrops = set(scene.backdrops() if any(kind.receives_shadow for kind in flags.values()) else ())
        self._coplanar = None
        if not self._is_stale or self._backdrops:
            self._groups = {group: self._render_groups(group) for group in (*scene.objects, *self._dressing)}
        self._coplanar = CoplanarFaces([g for members in self._groups.values() for g in members], flags, self._layers)
        for source in self._coplanar.sources:
            self._groups[source] = [self._coplanar.layered(group) for group in self._groups[source]]
        groups = [each for members in self._groups.values() for each in members]
        self.table = ItemTable(groups, flags, self._merges, self._lod_fade, self.table.instances.origin)
        self._is_stale, self._removed, self._added, self._flags = False, [], {}, facts
        weight = sum(map(_weight, self._groups))
        self._edits_left = _MOST_EDITED_SHARE * weight * (weight >= _LIGHTEST_EDITED)
        self._most_batches = len(self.table.batches) + max(_MOST_ADDED_BATCHES, len(self.table.batches) // 4)
        return True

    def _start_afresh(self, scene: Scene) -> None:
        self._is_stale, self._lod_fade, self._backdrops = True, scene.lod_fade > 0, set()
        self._coplanar = None
        self.uses, self._users, self._groups, self._seen = {}, Counter(), {}, {}
        self.uses_version += 1
        for group in (*scene.objects, *self._dressing):
            self._add(group)

    def _render_groups(self, group: InstanceGroup) -> list[RenderGroup]:
        groups = render_groups(group, self._chains_of(group), group in self._backdrops)
        return [self._coplanar.layered(each) for each in groups] if self._coplanar else groups

    def _add(self, source: InstanceGroup) -> None:
        self._groups[source] = groups = self._render_groups(source)
        self._seen[source] = source.transforms, source.visible
        skinned = source.deforms and source.motion is not None and source.motion.skin is not None
        for group in groups:
            self._added[group] = None
            fades, told_to_cast = group.fades(self._lod_fade), source.cast_shadows is True
            self._users.update(_materials_of(group))
            for mesh, material in (part for parts in group.lods for part in parts):
                morphed = source.deforms and mesh.morph_positions is not None
                has = mesh.colors is not None, mesh.tangents is not None
                use = *has, fades, skinned, morphed, told_to_cast, mesh.corners < 3, False
                if use != (known := self.uses.get(material)):
                    self.uses[material] = MaterialUse(*map(max, use, known or use))
                    self.uses_version += self.uses[material] != known

    def _remove(self, source: InstanceGroup) -> None:
        self._seen.pop(source, None)
        for group in self._groups.pop(source, ()):
            if self._added.pop(group, group) is not None:  # the table has it
                self._removed.append(group)
            for material in _materials_of(group):
                self._users[material] -= 1
                if not self._users[material]:
                    del self._users[material], self.uses[material]
                    self.uses_version += 1

    def _follow(self, touched: Iterable[InstanceGroup]) -> list[InstanceGroup]:
        """Move, hide and show groups in the table. Returns those that cannot move where they are."""
        moved: list[RenderGroup] = []
        shown: list[RenderGroup] = []
        stuck = []
        for source in touched:
            transforms, visible = self._seen[source]
            self._seen[source] = source.transforms, source.visible
            groups = self._groups[source]
            if self._is_stale or not groups or groups[0] in self._added:
                continue
            if source.transforms is not transforms:
                if not all(map(self.table.can_move, groups)):
                    stuck.append(source)
                    continue
                moved += groups
            if source.visible != visible:
                shown += groups
        if moved:
            self.table.move(moved)
        if shown:
            self.table.show(shown)
        return stuck

    def _has_new_poster(self, changed: list[InstanceGroup]) -> bool:
        """One that the search has left without a layer is not searched for again while it slides along its wall."""
        if not self._coplanar or len(changed) > _MOST_POSTERS:
            return False
        before, self._posters = self._posters, set(filter(self._coplanar.is_new_poster, changed))
        return not self._posters <= before

    def _may_be_a_backdrop(self, group: InstanceGroup) -> bool:
        if group in self._backdrops or (bounds := self.table.bounds) is None:
            return True
        if group in self._groups:
            return False
        _, halves = transform_bounds(group.bounds, group.transforms)
        return bool(halves.max(initial=0) >= 0.25 * np.subtract(bounds[3:], bounds[:3]).max())


def _materials_of(group: RenderGroup) -> set[Material]:
    return {part.material for parts in group.lods for part in parts}


def _weight(group: InstanceGroup) -> float:
    """What it costs to lay a group out, or to leave its remains in a table."""
    triangles = sum(len(part.mesh.triangles) for part in group.lods[0])
    return 1 + len(group.transforms) / _ROWS_A_GROUP + triangles / _TRIANGLES_A_GROUP
