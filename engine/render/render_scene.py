"""One scene as the renderer holds it, kept up with the scene's changes."""

from collections.abc import Callable
from typing import NamedTuple

from engine.core.diagnostics import InputError
from engine.gpu.meshes import GpuMesh
from engine.render.geometry.batch_table import BatchTable
from engine.render.materials.flags import MaterialFlags, VariantContext, traits_of
from engine.render.materials.gpu_material import GpuMaterial
from engine.render.resources import Resources
from engine.render.settings import Settings
from engine.scene.material import Material
from engine.scene.scene import Scene

Progress = Callable[[int, int], None]
OnError = Callable[[Material, InputError], None]

# Relaying makes each triangle dearer and each pixel cheaper. At 1280x720 it saved a seventh of a frame of 100,000 lit
# triangles, and added as much to one of 200,000. Seldom is a whole scene lit and in view.
_MOST_RELAYING_TRIANGLES = 200_000


class Drawable(NamedTuple):
    look: GpuMaterial
    mesh: GpuMesh
    level: int


class RenderScene:
    """It holds no reference to the scene itself, so that the scene's end can be noticed.

    After an InputError it is out of date but whole, and the next `sync` tries again.
    """

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self.looks: dict[Material, GpuMaterial] = {}
        self.plan = BatchTable((), {}, resources.merges, lod_fade=False)
        self.drawables: list[Drawable] = []  # for each batch of the plan
        self.playing: list[GpuMaterial] = []
        self.has_shadows = False
        self.shadows_play = False  # whether a shadow can change while nothing moves
        self.shadow_version = 0  # counts the changes of material that can change a shadow
        self._left_garbage = False
        self.prepared = False
        self._relay = False
        self._synced_for: object = None
        self._planned_for: object = None
        self._clock = -1
        self._structure = -1
        self._uses: dict[Material, tuple[bool, bool, bool]] = {}

    def sync(self, scene: Scene, settings: Settings, progress: Progress | None = None) -> bool:
        """Catch up. True when a program, texture or mesh may have fallen out of use."""
        journal = scene.journal
        wanted = journal.structure, settings, scene.fog is not None, scene.lod_fade > 0
        current = wanted == self._synced_for and all(m.changes.value == look.revision for m, look in self.looks.items())
        if self._planned_for and journal.structure == self._structure and journal.clock != self._clock:
            if not self.plan.update(list(journal.touched_since(self._clock))):
                self._planned_for, current = None, False
            self._clock = journal.clock
        if current and self.prepared:
            return False

        self._synced_for = None
        traits = self.refresh_looks(scene, settings, progress=progress)
        if self._planned_for != (wanted[0], wanted[3], traits):
            self.plan = BatchTable(scene.objects, traits, self._resources.merges, scene.lod_fade > 0)
            self._left_garbage = True
            self._planned_for, self._clock = (wanted[0], wanted[3], traits), journal.clock
        meshes = self._resources.meshes
        self.drawables = [Drawable(self.looks[b.material], meshes.get(b.mesh), b.level) for b in self.plan.batches]
        self.playing = [look for look in self.looks.values() if look.plays]
        self.has_shadows = any(kind.receives_shadow for kind in traits.values())
        self.shadows_play = any(look.shadow_reads for look in self.looks.values())
        self._synced_for = wanted
        left_garbage, self._left_garbage = self._left_garbage, False
        return left_garbage

    def refresh_looks(
        self, scene: Scene, settings: Settings, on_error: OnError | None = None, progress: Progress | None = None
    ) -> dict[Material, MaterialFlags]:
        """Rebuild the looks that are stale. With `on_error`, a material that fails is passed to it and left out."""
        if self._structure != scene.journal.structure:
            self._uses, self._structure, self._planned_for = _uses_of(scene), scene.journal.structure, None
        if not self.prepared:  # later, a change of mind would compile in the middle of a frame
            self._relay = self._resources.device.is_software and _fewest_triangles(scene) <= _MOST_RELAYING_TRIANGLES
        traits: dict[Material, MaterialFlags] = {}
        for material in self._uses:
            look = self.looks.get(material)
            if look and look.revision == material.changes.value and look.surroundings.settings == settings:
                traits[material] = look.traits
            else:
                self._guarded(material, on_error, lambda m: traits.__setitem__(m, traits_of(m, settings)))
        shadows = any(kind.receives_shadow for kind in traits.values())

        def rebuild(material: Material) -> None:
            colors, tangents, switches = self._uses[material]
            fades = switches and scene.lod_fade > 0
            surroundings = VariantContext(
                settings, scene.fog is not None, shadows, fades, colors, tangents, self._relay
            )
            old = self.looks.get(material)
            if not old or (old.revision, old.surroundings) != (material.changes.value, surroundings):
                self.looks[material] = new = GpuMaterial(material, traits[material], surroundings, self._resources)
                self._synced_for = None
                if old:
                    self._left_garbage |= (old.variants, old.texture_keys) != (new.variants, new.texture_keys)
                    self.shadow_version += new.shadow_key != old.shadow_key
                    old.release()

        for done, material in enumerate(traits, 1):
            self._guarded(material, on_error, rebuild)
            if progress:
                progress(done, len(traits))
        for material in self.looks.keys() - self._uses.keys():
            self.looks.pop(material).release()
        return traits

    @staticmethod
    def _guarded(material: Material, on_error: OnError | None, step: Callable[[Material], None]) -> None:
        try:
            step(material)
        except InputError as error:
            if on_error is None:
                raise
            on_error(material, error)

    def release(self) -> None:
        for look in self.looks.values():
            look.release()


def _fewest_triangles(scene: Scene) -> int:
    """With every object at its coarsest level."""
    return sum(len(group.transforms) * len(mesh.triangles) for group in scene.objects for mesh, _ in group.levels[-1])


def _uses_of(scene: Scene) -> dict[Material, tuple[bool, bool, bool]]:
    """For each material: whether any of its meshes has colours, has tangents, or ever switches level."""
    uses: dict[Material, tuple[bool, bool, bool]] = {}
    for levels, switches in dict.fromkeys((group.levels, group.radii[0] < float("inf")) for group in scene.objects):
        for mesh, material in (part for level in levels for part in level):
            colors, tangents, switched = uses.get(material, (False, False, False))
            uses[material] = (
                colors or mesh.colors is not None,
                tangents or mesh.tangents is not None,
                switched or switches,
            )
    return uses
