"""A large mesh as clusters of triangles at every level of detail, so that one end can be fine and the other coarse.

A cell is a patch of the surface that was simplified within its border. A cluster is the triangles that one cell made
and one later cell replaced. This is Cignoni's batched multi-triangulation.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.baking.cache import cached, code_digest, digest
from engine.baking.lod.cells import NO_CELL, compacted
from engine.baking.lod.rounds import Rounds
from engine.baking.lod.simplify import Advance, Simplified, content_of
from engine.core.arrays import Floats, Ints, frozen
from engine.scene.mesh import Mesh


class Hierarchy(NamedTuple):
    """`mesh` holds every cluster. The other arrays have an entry for each.

    Refine any cells, and with each, all that replace its clusters. The clusters that a refined cell (or none) replaces,
    and that no refined cell made, are then the whole surface with no crack.
    """

    mesh: Mesh
    starts: Ints  # in the mesh's triangles
    levels: Ints  # 0 for the source's own triangles
    errors: Floats
    spacings: Floats  # the usual distance between vertices
    made_by: Ints
    replaced_by: Ints

    def clusters_at(self, triangles: Ints) -> Ints:
        return self.starts.searchsorted(triangles, "right") - 1

    def whole_levels(self) -> list[Simplified]:
        """The surface after each round, for an object that switches as a whole."""
        made, counts = self.made_by != NO_CELL, np.diff(self.starts, append=len(self.mesh.triangles))
        cell_levels = np.full(self.made_by.max() + 2, np.inf)  # the last is for NO_CELL
        cell_levels[self.made_by[made]] = self.levels[made]
        found = []
        for level in range(1, self.levels.max() + 1):
            is_drawn = (self.levels <= level) & (cell_levels[self.replaced_by] > level)
            mesh = self.mesh.subset(*compacted(self.mesh.triangles[is_drawn.repeat(counts)]))
            error, spacing = self.errors[self.levels <= level].max(), np.median(self.spacings[is_drawn])
            found.append(Simplified((mesh,), float(error), float(spacing)))
        return found


def hierarchy_of(mesh: Mesh, advance: Advance = lambda _: None) -> Hierarchy | None:
    """None when the mesh does not simplify. What `simplified` keeps is kept here too."""
    key = digest("hierarchy", code_digest(Path(__file__).parent), content_of(mesh))
    if not (arrays := cached(key, lambda: Rounds(mesh).run(advance))):
        return None
    sources, own = arrays["sources"], len(mesh.positions)
    replaced = {"positions": mesh.positions[sources] + arrays["shifts"], "normals": arrays["normals"]}
    if mesh.colors is not None:
        replaced["colors"] = arrays["colors"]
    replaced = {name: frozen(np.concatenate([getattr(mesh, name), values])) for name, values in replaced.items()}
    whole = mesh.subset(np.append(np.arange(own), sources), frozen(arrays["triangles"]), **replaced)
    counts = arrays["counts"]
    return Hierarchy(whole, counts.cumsum() - counts, *(arrays[name] for name in Hierarchy._fields[2:]))
