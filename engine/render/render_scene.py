"""One scene as the renderer holds it, kept up with the scene's changes."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats
from engine.core.diagnostics import InputError
from engine.gpu.meshes import GpuMesh
from engine.render.geometry.batch_table import BatchTable
from engine.render.geometry.scene_layout import MaterialUse, SceneLayout
from engine.render.lod.generated import GeneratedLods
from engine.render.materials.flags import MaterialFlags, flags_of
from engine.render.materials.gpu_material import GpuMaterial
from engine.render.materials.scene_options import scene_options
from engine.render.materials.variants import VariantContext
from engine.render.resources import Resources
from engine.render.settings import Settings
from engine.scene.material import Material
from engine.scene.scene import Scene
from engine.shading.features import Option

Progress = Callable[[int, int], None]
OnError = Callable[[Material, InputError], None]

_UPLOAD_SECONDS = 0.01  # in one step of a preload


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
        self.lods = GeneratedLods(resources.lod_baker)
        self._layout = SceneLayout(resources.merges, resources.layers, self.lods.chains_of)
        self.materials: dict[Material, GpuMaterial] = {}  # those of removed objects stay while their batches do
        self.drawables: list[Drawable] = []  # for each batch
        self._drawables_by_id = np.empty(0, object)
        self.playing: list[GpuMaterial] = []
        self.has_shadows = False
        self.shadows_play = False  # whether a material's shadow can change while nothing moves
        self.shadow_version = 0  # counts the changes of material that can change a shadow
        self.prepared = False  # whether its pipelines have been warmed
        self._flags: dict[Material, MaterialFlags] = {}
        self._revisions: list[tuple[Material, int]] = []
        self._synced_for: object = None
        self._left_garbage = self._replaced_a_material = self._deforms = False

    @property
    def batch_table(self) -> BatchTable:
        return self._layout.table

    @property
    def origin(self) -> Floats:
        """Of render space, in the world."""
        return self.batch_table.instances.origin

    def sync(
        self,
        scene: Scene,
        settings: Settings,
        progress: Progress | None = None,
        on_progress: Callable[[str, float], None] | None = None,
    ) -> bool:
        """Catch up. True when a program, texture or mesh may have fallen out of use.

        `progress` follows the building of shaders, and `on_progress` the making of levels of detail.
        """
        layout = self._layout
        layout.collect(scene, self.lods.update(scene, on_progress))
        wanted = layout.uses_version, settings, self._options(scene, settings)
        current = wanted == self._synced_for and all(m.changes.value == seen for m, seen in self._revisions)
        if not current or layout.is_due:
            self._synced_for = None
            if not current:
                self._flags = self.refresh_materials(scene, settings, progress=progress)
                self._summarize()
            self._batch(scene)
            self._synced_for = wanted
        if self._deforms:
            self._show_pose()  # the warm-up draws before any `advance`
        left_garbage, self._left_garbage = self._left_garbage, False
        return left_garbage

    def preload(self, scene: Scene, settings: Settings) -> Iterator[Callable[[], None] | None]:
        """The geometry of the first `sync`, in steps as `Renderer.preload` describes them."""
        layout, changed_lods = self._layout, self.lods.update(scene)

        def lay_out() -> None:
            layout.collect(scene, changed_lods)
            with suppress(InputError):  # a broken material is for `refresh_materials` to report
                layout.lay_out(scene, {m: _flags_for(m, use, settings) for m, use in layout.uses.items()})

        yield lay_out
        pause_at = monotonic() + _UPLOAD_SECONDS
        for batch in self.batch_table.batches.by_id:
            if monotonic() > pause_at:
                yield None
                pause_at = monotonic() + _UPLOAD_SECONDS
            self._resources.meshes.get(batch.mesh)

    def advance(self, time: float, origin: Floats) -> None:
        """Put materials and clips at a time, and measure everything from an origin. It follows `sync`."""
        for material in self.playing:
            material.clock.advance(time)
        self.batch_table.advance(time, origin)
        if self._deforms:
            self._show_pose()

    def refresh_materials(
        self, scene: Scene, settings: Settings, on_error: OnError | None = None, progress: Progress | None = None
    ) -> dict[Material, MaterialFlags]:
        """Rebuild what is stale. With `on_error`, a material that fails is passed to it and left out."""
        self._layout.collect(scene)
        uses, options = self._layout.uses, self._options(scene, settings)
        flags: dict[Material, MaterialFlags] = {}

        def conclude(material: Material) -> None:
            flags[material] = _flags_for(material, uses[material], settings)

        for material, use in uses.items():
            gpu = self.materials.get(material)
            is_current = gpu and gpu.revision == material.changes.value and gpu.context.settings == settings
            if gpu and is_current and not use.told_to_cast:
                flags[material] = gpu.flags
            else:
                self._guarded(material, on_error, conclude)
        shadows = any(kind.receives_shadow for kind in flags.values())

        def rebuild(material: Material) -> None:
            use, kind, old = uses[material], flags[material], self.materials.get(material)
            context = VariantContext(settings, options, shadows, use.fades, use.colors, use.tangents, _deformation(use))
            if not old or (old.revision, old.context, old.flags) != (material.changes.value, context, kind):
                self.materials[material] = new = GpuMaterial(material, kind, context, self._resources)
                self._synced_for = None
                if old:
                    self._replaced_a_material = True
                    self._left_garbage |= (old.variants, old.texture_keys) != (new.variants, new.texture_keys)
                    self.shadow_version += new.shadow_key != old.shadow_key
                    old.release()

        for done, material in enumerate(flags, 1):
            old = self.materials.get(material)
            self._guarded(material, on_error, rebuild)
            if progress and self.materials.get(material) is not old:
                progress(done, len(flags))
        return flags

    def release(self) -> None:
        self.lods.release()
        for gpu in self.materials.values():
            gpu.release()

    def _options(self, scene: Scene, settings: Settings) -> Option:
        options = scene_options(scene, settings)
        # Relaying costs more than it saves where triangles are as small as pixels, which generated LODs prevent.
        relays = self._resources.device.profile.relay_uniforms and scene.auto_lod > 0
        return options | Option.RELAYED_UNIFORMS if relays else options

    def _summarize(self) -> None:
        used = [self.materials[material] for material in self._flags]
        self._revisions = [(gpu.material, gpu.revision) for gpu in used]
        self.playing = [gpu for gpu in used if gpu.clock.plays]
        self.has_shadows = any(gpu.flags.receives_shadow for gpu in used)
        self.shadows_play = any(gpu.shadow_reads for gpu in used)
        self._deforms = any(gpu.context.deformation for gpu in self.materials.values())

    def _batch(self, scene: Scene) -> None:
        if self._layout.lay_out(scene, self._flags):
            self._left_garbage = self._replaced_a_material = True
            for material in self.materials.keys() - self._flags.keys():
                self.materials.pop(material).release()
        batches, meshes = self.batch_table.batches, self._resources.meshes
        kept = self._drawables_by_id[: 0 if self._replaced_a_material else None]
        new = (Drawable(self.materials[b.material], meshes.get(b.mesh), b.lod) for b in batches.by_id[len(kept) :])
        self._drawables_by_id, self._replaced_a_material = np.concatenate([kept, np.fromiter(new, object)]), False
        for batch in batches.by_id[len(kept) :]:
            if batch.deforms and batch.mesh.morph_positions is not None:
                meshes.get(batch.mesh).morphs()  # sent now, or a first sight would stutter
        self.drawables = self._drawables_by_id.take(batches.ids).tolist()

    def _show_pose(self) -> None:
        if animated := self.batch_table.animated:
            self._resources.poses.show(animated.pose, animated.deformations)
        else:
            self._resources.poses.show(None, np.zeros((1, 3), int))

    @staticmethod
    def _guarded(material: Material, on_error: OnError | None, step: Callable[[Material], None]) -> None:
        try:
            step(material)
        except InputError as error:
            if on_error is None:
                raise
            on_error(material, error)


def _flags_for(material: Material, use: MaterialUse, settings: Settings) -> MaterialFlags:
    flags = flags_of(material, settings)
    return replace(flags, casts_shadow=True) if use.told_to_cast and not (settings.unlit or settings.debug) else flags


def _deformation(use: MaterialUse) -> Option:
    return (Option.SKINNED if use.skinned else Option(0)) | (Option.MORPHED if use.morphed else Option(0))
