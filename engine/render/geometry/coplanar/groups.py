"""Which of a scene's meshes are searched for coplanar faces, and the render groups that draw the result."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from engine.render.geometry.coplanar.layers import MOST_TRIANGLES, NO_LAYER, Layer, LayerCache, Placed
from engine.render.geometry.render_groups import RenderGroup
from engine.render.materials.flags import MaterialFlags
from engine.scene.instances import InstanceGroup, Part
from engine.scene.material import Material
from engine.scene.mesh import Mesh

_MOST_MESHES = 1500


class CoplanarFaces:
    """What one search of a scene found. Only first LODs are searched, and objects that come later are not."""

    def __init__(
        self, groups: Sequence[RenderGroup], flags: Mapping[Material, MaterialFlags], cache: LayerCache
    ) -> None:
        chosen = _lightest(groups, flags)
        sources = list(dict.fromkeys(group.source for group, _ in chosen))
        numbers = {source: number for number, source in enumerate(sources)}
        placed = [
            Placed(
                mesh,
                g.source.transforms,
                numbers[g.source],
                flags[material].alpha,
                material.two_sided,
                _stays(g.source),
            )
            for g, (mesh, material) in chosen
        ]
        found = cache.get(placed)
        self._pieces: dict[InstanceGroup, dict[Part, Sequence[tuple[Mesh, Layer]]]] = defaultdict(dict)
        for index, pieces in found.pieces.items():
            group, part = chosen[index]
            self._pieces[group.source][part] = pieces
        self._backs: dict[InstanceGroup, set[InstanceGroup]] = defaultdict(set)
        for face, back in found.backed_by:
            self._backs[sources[back]].add(sources[face])
            self._backs[sources[face]].add(sources[back])

    @property
    def sources(self) -> list[InstanceGroup]:
        """The groups that `layered` changes."""
        return list(self._pieces)

    def layered(self, group: RenderGroup) -> RenderGroup:
        if not (pieces := self._pieces.get(group.source)):
            return group
        first = [
            (Part(m, p.material), layer) for p in group.lods[0] for m, layer in pieces.get(p, [(p.mesh, NO_LAYER)])
        ]
        return replace(group, lods=(tuple(part for part, _ in first), *group.lods[1:]), layers=dict(first))

    def separate(self, source: InstanceGroup) -> list[InstanceGroup]:
        """For a group that moves, hides or goes. Returns those that are to be drawn with both their sides again."""
        if not (partners := self._backs.pop(source, None)):
            return []
        changed = []
        for group in (source, *partners):
            for part, pieces in self._pieces.get(group, {}).items():
                if any(layer.front_only for _, layer in pieces):
                    self._pieces[group][part] = [(mesh, Layer(layer.lift)) for mesh, layer in pieces]
                    changed.append(group)
        return changed


def _lightest(groups: Sequence[RenderGroup], flags: Mapping[Material, MaterialFlags]) -> list[tuple[RenderGroup, Part]]:
    """In the scene's order. Where a shader moves vertices or depth, the mesh does not tell where its faces are."""
    fixed = {material for material, kind in flags.items() if kind.stays_in_its_box and not kind.moves_vertices}
    found = [
        (group, part)
        for group in groups
        if group.source.visible and len(group.source.transforms) and not (group.source.deforms or group.hierarchy)
        for part in group.lods[0]
        if part.material in fixed
    ]
    costs = [max(len(p.mesh.triangles), len(p.mesh.positions) // 3) * len(g.source.transforms) for g, p in found]
    chosen, room = [], MOST_TRIANGLES
    for index in sorted(range(len(found)), key=costs.__getitem__)[:_MOST_MESHES]:
        if (room := room - costs[index]) >= 0:
            chosen.append(index)
    return [found[index] for index in sorted(chosen)]


def _stays(group: InstanceGroup) -> bool:
    return not (group.has_moved or group.motion) and group.radii[0] == math.inf
