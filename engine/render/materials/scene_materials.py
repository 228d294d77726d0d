"""A scene's materials on the GPU, rebuilt as they are edited."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from engine.core.diagnostics import InputError
from engine.render.geometry.scene_layout import MaterialUse
from engine.render.materials.flags import MaterialFlags, Polish, flags_of
from engine.render.materials.gpu_material import GpuMaterial
from engine.render.materials.variants import VariantContext
from engine.render.resources import Resources
from engine.render.settings import Settings
from engine.scene.dressing.materials import DerivedMaterial
from engine.scene.material import Material
from engine.shading.features import Option

Progress = Callable[[int, int], None]
OnError = Callable[[Material, InputError], None]


class SceneMaterials:
    """`flags` has the materials in use. `on_gpu` also keeps those of removed objects, while their batches stay."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self.on_gpu: dict[Material, GpuMaterial] = {}
        self.flags: dict[Material, MaterialFlags] = {}
        self._revisions: list[int] = []
        self._replaced: dict[Material, GpuMaterial] = {}

    def built(self, material: Material) -> GpuMaterial | None:
        """For the material of a decal or an emitter, that is the first one derived from it."""
        derived = (
            gpu for each, gpu in self.on_gpu.items() if each in self.flags and getattr(each, "source", None) is material
        )
        return self.on_gpu.get(material) or next(derived, None)

    def any_edited(self) -> bool:
        return [material.changes.value for material in self.flags] != self._revisions

    def refresh(
        self,
        uses: Mapping[Material, MaterialUse],
        settings: Settings,
        options: Option,
        on_error: OnError | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Rebuilds what is stale. With `on_error`, a material that fails is passed to it and left out."""
        flags: dict[Material, MaterialFlags] = {}

        def guarded(material: Material, step: Callable[[Material], None]) -> None:
            try:
                step(material)
            except InputError as error:
                if on_error is None:
                    raise
                on_error(material.source if isinstance(material, DerivedMaterial) else material, error)

        def conclude(material: Material) -> None:
            gpu, use = self.on_gpu.get(material), uses[material]
            is_current = gpu and gpu.revision == material.changes.value and gpu.context.settings == settings
            is_same = gpu and is_current and use == gpu.context.use and not settings.debug
            flags[material] = gpu.flags if gpu and is_same else flags_for(material, use, settings)

        def rebuild(material: Material) -> None:
            context, old = (
                VariantContext(settings, options, shadows, uses[material], particles),
                self.on_gpu.get(material),
            )
            if not old or (old.revision, old.context, old.flags) != (material.changes.value, context, flags[material]):
                self.on_gpu[material] = GpuMaterial(material, flags[material], context, self._resources)
                if old:
                    self._replaced.setdefault(material, old)
                if progress:
                    progress(done, len(flags))

        for material in uses:
            guarded(material, conclude)
        shadows = any(kind.receives_shadow for kind in flags.values())
        particles = any(kind.is_particles for kind in flags.values())
        for done, material in enumerate(flags, 1):  # noqa: B007  (`rebuild` reads it)
            guarded(material, rebuild)
        self.flags, self._revisions = flags, [material.changes.value for material in flags]

    def take_replaced(self) -> tuple[list[tuple[GpuMaterial, GpuMaterial]], bool]:
        """Returns each rebuilt material before and after, and whether a program or a texture has fallen out of use."""
        pairs = [(old, self.on_gpu[material]) for material, old in self._replaced.items() if material in self.on_gpu]
        self._replaced = {}
        return pairs, any((old.variants, old.texture_keys) != (new.variants, new.texture_keys) for old, new in pairs)

    def in_use(self) -> list[GpuMaterial]:
        """A material that was rebuilt stays in use until its buckets have been made again."""
        return [*self.on_gpu.values(), *self._replaced.values()]

    def drop_unused(self) -> None:
        self.on_gpu = {material: self.on_gpu[material] for material in self.flags}


def flags_for(material: Material, use: MaterialUse, settings: Settings) -> MaterialFlags:
    flags = flags_of(material, settings, use.colors)
    if use.mirror and not (flags.is_display or settings.debug):
        flags = replace(flags, planar_mirror=True, shows_in_mirrors=True, polish=Polish.NONE)
    return replace(flags, casts_shadow=True) if use.told_to_cast and not (settings.unlit or settings.debug) else flags
