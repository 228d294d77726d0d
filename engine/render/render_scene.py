"""One scene as the renderer holds it, kept up with the scene's changes."""

from collections.abc import Callable
from typing import NamedTuple

from engine.core.diagnostics import InputError
from engine.gpu.meshes import GpuMesh
from engine.render.geometry.batch_table import BatchTable
from engine.render.materials.flags import MaterialFlags, flags_of
from engine.render.materials.gpu_material import GpuMaterial
from engine.render.materials.scene_options import scene_options
from engine.render.materials.variants import VariantContext
from engine.render.resources import Resources
from engine.render.settings import Settings
from engine.scene.material import Material
from engine.scene.scene import Scene

Progress = Callable[[int, int], None]
OnError = Callable[[Material, InputError], None]


class Drawable(NamedTuple):
    material: GpuMaterial
    mesh: GpuMesh
    lod: int


class RenderScene:
    """A scene's batches, GPU meshes and GPU materials, which every view of it shares.

    It holds no reference to the scene, so that the scene can be collected. After an InputError it is out of date but
    still usable, and the next `sync` tries again.
    """

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self.materials: dict[Material, GpuMaterial] = {}
        self.batch_table = BatchTable((), {}, resources.merges, lod_fade=False)
        self.drawables: list[Drawable] = []  # for each batch
        self.playing: list[GpuMaterial] = []
        self.has_shadows = False
        self.shadows_play = False  # whether a shadow can change while nothing moves
        self.shadow_version = 0  # counts the changes of material that can change a shadow
        self._left_garbage = False
        self.prepared = False  # whether its pipelines have been warmed
        self._synced_for: object = None
        self._batched_for: object = None
        self._clock = -1
        self._structure = -1
        self._uses: dict[Material, tuple[bool, bool, bool]] = {}

    def sync(self, scene: Scene, settings: Settings, progress: Progress | None = None) -> bool:
        """Catch up. True when a program, texture or mesh may have fallen out of use."""
        journal = scene.journal
        wanted = journal.structure, settings, scene_options(scene, settings), scene.lod_fade > 0
        current = wanted == self._synced_for and all(
            m.changes.value == gpu.revision for m, gpu in self.materials.items()
        )
        if self._batched_for and journal.structure == self._structure and journal.clock != self._clock:
            if not self.batch_table.update(list(journal.touched_since(self._clock))):
                self._batched_for, current = None, False
            self._clock = journal.clock
        if current:
            return False

        self._synced_for = None
        flags = self.refresh_materials(scene, settings, progress=progress)
        if self._batched_for != (wanted[0], wanted[3], flags):
            self.batch_table = BatchTable(scene.objects, flags, self._resources.merges, scene.lod_fade > 0)
            self._left_garbage = True
            self._batched_for, self._clock = (wanted[0], wanted[3], flags), journal.clock
        meshes = self._resources.meshes
        self.drawables = [
            Drawable(self.materials[b.material], meshes.get(b.mesh), b.lod) for b in self.batch_table.batches
        ]
        self.playing = [gpu for gpu in self.materials.values() if gpu.clock.plays]
        self.has_shadows = any(kind.receives_shadow for kind in flags.values())
        self.shadows_play = any(gpu.shadow_reads for gpu in self.materials.values())
        self._synced_for = wanted
        left_garbage, self._left_garbage = self._left_garbage, False
        return left_garbage

    def refresh_materials(
        self, scene: Scene, settings: Settings, on_error: OnError | None = None, progress: Progress | None = None
    ) -> dict[Material, MaterialFlags]:
        """Rebuild what is stale. With `on_error`, a material that fails is passed to it and left out."""
        if self._structure != scene.journal.structure:
            self._uses, self._structure, self._batched_for = _uses_of(scene), scene.journal.structure, None
        flags: dict[Material, MaterialFlags] = {}
        for material in self._uses:
            gpu = self.materials.get(material)
            if gpu and gpu.revision == material.changes.value and gpu.context.settings == settings:
                flags[material] = gpu.flags
            else:
                self._guarded(material, on_error, lambda m: flags.__setitem__(m, flags_of(m, settings)))
        shadows = any(kind.receives_shadow for kind in flags.values())

        options = scene_options(scene, settings)

        def rebuild(material: Material) -> None:
            colors, tangents, switches = self._uses[material]
            fades = switches and scene.lod_fade > 0
            context = VariantContext(settings, options, shadows, fades, colors, tangents)
            old = self.materials.get(material)
            if not old or (old.revision, old.context) != (material.changes.value, context):
                self.materials[material] = new = GpuMaterial(material, flags[material], context, self._resources)
                self._synced_for = None
                if old:
                    self._left_garbage |= (old.variants, old.texture_keys) != (new.variants, new.texture_keys)
                    self.shadow_version += new.shadow_key != old.shadow_key
                    old.release()

        for done, material in enumerate(flags, 1):
            self._guarded(material, on_error, rebuild)
            if progress:
                progress(done, len(flags))
        for material in self.materials.keys() - self._uses.keys():
            self.materials.pop(material).release()
        return flags

    @staticmethod
    def _guarded(material: Material, on_error: OnError | None, step: Callable[[Material], None]) -> None:
        try:
            step(material)
        except InputError as error:
            if on_error is None:
                raise
            on_error(material, error)

    def mark_prepared(self) -> None:
        self.prepared = True

    def release(self) -> None:
        for gpu in self.materials.values():
            gpu.release()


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
