"""One scene as the renderer holds it, kept up with the scene's changes."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from time import monotonic
from typing import Any, NamedTuple, TypeVar

import numpy as np

from engine.baking.cache import digest
from engine.baking.lod.live.generated import GeneratedLods
from engine.core.arrays import Floats, Ints, Vec3
from engine.core.diagnostics import InputError
from engine.render.drawing.buckets import Buckets
from engine.render.dressing.decals import DecalGroups
from engine.render.dressing.emitters import Emitters
from engine.render.geometry.item_table import ItemTable
from engine.render.geometry.scene_layout import SceneLayout
from engine.render.lighting.lamps import LampTable
from engine.render.materials.gpu_material import GpuMaterial
from engine.render.materials.mesh_pass import SHADOW, TINT
from engine.render.materials.pages import MaterialPages
from engine.render.materials.scene_materials import OnError, Progress, SceneMaterials, flags_for
from engine.render.materials.scene_options import running_effects, scene_options
from engine.render.resources import Resources
from engine.render.settings import Settings
from engine.render.visibility.mirrors import MirrorFaces
from engine.scene.instances import InstanceGroup
from engine.scene.material import Material
from engine.scene.scene import Scene
from engine.shading.features import CASTS_SHADOW, Option

T = TypeVar("T")
_UPLOAD_SECONDS = 0.01  # in one step of a preload
_NO_DEFORMATIONS = np.zeros((1, 3), int)


class CasterKey(NamedTuple):
    """All of a scene that the static casters' shadows depend on. A reload that casts the same shadows has the same."""

    materials: Hashable
    geometry: Hashable


class RenderScene:
    """A scene's draw items, buckets and lamps, which every view of it shares.

    It holds no reference to the scene, so that the scene can be collected. After an InputError it is out of date but
    still usable, and the next `sync` tries again.
    """

    def __init__(self, resources: Resources, lods: GeneratedLods) -> None:
        self._resources, self.lods = resources, lods
        self._layout = SceneLayout(resources.merges, resources.layers, lods.chains_of)
        self._pages = MaterialPages(resources.device.ctx)
        self.materials, self.lamps = SceneMaterials(resources), LampTable()
        self.buckets = Buckets(resources.meshes, self._pages)
        self._decals, self.emitters = DecalGroups(lods.chains_of), Emitters()
        self.prepared = False  # whether its pipelines have been warmed
        self.expects_aperture = False  # from the first camera with one on, so that switching cameras rebuilds nothing
        self.revision = object()  # another after each change of its materials or its layout
        self._tinted: tuple[object, bool] = None, False
        self._mirrors_for: object = None
        self._synced_for: object = None
        self._checked_for: object = None
        self._bucketed: object = None
        self._materials_key: Hashable = None
        self._derived: dict[str, tuple[object, Any]] = {}

    @property
    def table(self) -> ItemTable:
        return self._layout.table

    def sync(
        self,
        scene: Scene,
        settings: Settings,
        progress: Progress | None = None,
        on_progress: Callable[[str, float], None] | None = None,
    ) -> bool:
        """Catches up. Returns True when a program, texture or mesh may have fallen out of use.

        `progress` follows the building of shaders, and `on_progress` the making of levels of detail.
        """
        layout, materials = self._layout, self.materials
        self._collect(scene, self.lods.update(scene, on_progress))
        self.effects = running_effects(scene, settings)
        self.has_linear_effects = bool(self.effects) and any(effect.stage == "linear" for effect in self.effects)
        is_edited = materials.any_edited()
        if is_edited or layout.is_due or self._mirrors_for != scene.lighting.mode:
            self._find_mirrors(scene)
        wanted = layout.uses_version, settings, self._options(scene, settings, is_edited)
        is_current = wanted == self._synced_for and not is_edited
        if is_current and not layout.is_due:
            return False
        self._synced_for, self.revision = None, object()
        if not is_current:
            materials.refresh(layout.uses, *wanted[1:], progress=progress)
        if is_new := layout.lay_out(scene, materials.flags):
            materials.drop_unused()
        replaced, left_garbage = materials.take_replaced()
        if self._bucketed is not self.table.identity or any(new.state != old.state for old, new in replaced):
            self._bucketed, self.buckets = None, Buckets(self._resources.meshes, self._pages)
        self.buckets.catch_up(self.table, materials.on_gpu)
        for _, material in replaced if self._bucketed else ():
            self._pages.put(material)
        self._bucketed = self.table.identity
        if not is_current:
            self._summarize(wanted[2])
        self._synced_for = wanted
        return is_new or left_garbage

    def check(self, scene: Scene, settings: Settings, on_error: OnError, progress: Progress | None = None) -> None:
        """Builds every material, and passes those that fail to `on_error`."""
        self._collect(scene)
        self._find_mirrors(scene)
        self._synced_for = self._checked_for = None
        self.materials.refresh(
            self._layout.uses, settings, options := self._options(scene, settings, True), on_error, progress
        )
        self._checked_for = self._layout.uses_version, settings, options

    def has_checked(self, scene: Scene, settings: Settings, material: Material) -> bool:
        """Whether the last `check` built the material as it now is."""
        self._collect(scene)
        gpu, wanted = self.materials.built(material), (settings, self._options(scene, settings))
        is_built = gpu and gpu.revision == gpu.material.changes.value and gpu.context[:2] == wanted
        return bool(is_built) and self._checked_for == (self._layout.uses_version, *wanted)

    def preload(self, scene: Scene, settings: Settings) -> Iterator[Callable[[], None] | None]:
        """The geometry of the first `sync`, in steps as `Renderer.preload` describes them."""
        layout, changed_lods = self._layout, self.lods.update(scene)

        def lay_out() -> None:
            self._collect(scene, changed_lods)
            self._find_mirrors(scene)
            with suppress(InputError):  # a broken material is for `check` to report
                layout.lay_out(scene, {m: flags_for(m, use, settings) for m, use in layout.uses.items()})

        yield lay_out
        pause_at = monotonic() + _UPLOAD_SECONDS
        for batch in self.table.batches:
            if monotonic() > pause_at:
                yield None
                pause_at = monotonic() + _UPLOAD_SECONDS
            self._resources.meshes.get(batch.mesh, batch.deforms)

    def advance(self, time: float, origin: Floats) -> None:
        """Puts materials and clips at a time, and measures everything from an origin. It follows `sync`."""
        for material in self._playing:
            material.advance(time)
            self._pages.put(material)
        self.table.advance(time, origin)

    def upload(self) -> None:
        self._pages.upload()
        if self._deforms:
            animated = self.table.animated
            self._resources.poses.show(
                *((animated.pose, animated.deformations) if animated else (None, _NO_DEFORMATIONS))
            )

    def casters(self) -> tuple[Ints, Ints]:
        """The static shadow casters, and the dynamic ones, which move or whose shader plays."""
        return self._cached("casters", (self._materials_key, self.table.layout_version), self._find_casters)

    def caster_key(self, sun_color: Vec3) -> CasterKey:
        table = self.table
        content = self._cached("content", (), self._content) if table.static_version is None else table.static_version
        return CasterKey((self._materials_key, "u_sun_color" in self._shadow_reads and sun_color), content)

    def dynamic_shadow_key(self, time: float, eye: Floats) -> Hashable:
        """All that the dynamic casters' shadows depend on, besides what the static ones' do."""
        reads = self._shadow_reads
        clocks = [material.values.tobytes() for material in self._playing if "clock" in material.shadow_reads]
        camera = "u_camera_position" in reads and eye.tobytes()
        return self.table.identity, self.table.version, "u_time" in reads and time, camera, *clocks

    def mirror_faces(self) -> MirrorFaces | None:
        """None for a scene with no planar mirror."""
        if not self._has_mirrors:
            return None
        table, buckets = self.table, self.buckets
        is_mirror = buckets.batches_where([bucket.flags.planar_mirror for bucket in buckets.buckets])
        moves = self._cached(
            "mirrors move", table.layout_version, lambda: table.dynamic[table.items_with(is_mirror)].any()
        )
        key = table.layout_version, moves and table.version
        return self._cached("mirrors", key, lambda: MirrorFaces(table, is_mirror))

    def release(self) -> None:
        self.lods.release()
        self._pages.release()

    def _cached(self, name: str, key: object, make: Callable[[], T]) -> T:
        """What `make` gives for the present table and this key."""
        held, key = self._derived.get(name), (self.table.identity, key)
        if held is None or held[0] != key:
            held = self._derived[name] = key, make()
        return held[1]

    def _collect(self, scene: Scene, changed_lods: Sequence[InstanceGroup] = ()) -> None:
        self._layout.collect(scene, changed_lods)
        decals, emitters = self._decals.groups, self.emitters.groups
        self.emitters.follow(scene.particles)
        touched = self._decals.follow(scene, changed_lods)
        if touched or self._decals.groups is not decals or self.emitters.groups is not emitters:
            self._layout.dress(self._decals.groups + self.emitters.groups, touched)

    def _find_mirrors(self, scene: Scene) -> None:
        """Direct light has no reflections of the level that are not asked for."""
        self._layout.find_mirrors(scene.lighting.mode == "full")
        self._mirrors_for = scene.lighting.mode

    def _options(self, scene: Scene, settings: Settings, is_edited: bool = False) -> Option:
        self.lamps.follow(scene.lights)
        if is_edited or self._tinted[0] != self._layout.uses_version:
            is_tinted = any(material.tints_light(use.colors) for material, use in self._layout.uses.items())
            self._tinted = self._layout.uses_version, is_tinted
        options = scene_options(scene, settings, self.lamps.options, self._tinted[1])
        return options | Option.LENS_PASS if self.expects_aperture else options

    def _summarize(self, options: Option) -> None:
        used: list[GpuMaterial] = [self.materials.on_gpu[material] for material in self.materials.flags]
        self.has_shadows = any(gpu.flags.receives_shadow for gpu in used)
        self.is_full, self.auto_exposure = Option.FULL_LIGHT in options, Option.AUTO_EXPOSURE in options
        self.has_lamps = Option.NO_POINT_LIGHTS not in options and not all(gpu.flags.is_display for gpu in used)
        self.has_lamp_shadows = self.has_shadows and Option.LAMP_SHADOWS in options
        self.options, self.has_tints = options, Option.TINTED_LIGHT in options
        self.has_screen_reflections = self.is_full and any(gpu.flags.polish for gpu in used)
        self.has_vertex_shaded_casters = any(gpu.flags.casts_shadow and gpu.flags.moves_vertices for gpu in used)
        self.has_ambient_occlusion = Option.AMBIENT_OCCLUSION in options
        self.blended_kinds = list({gpu.flags for gpu in used if gpu.flags.is_sorted})
        self.has_surface_data = Option.SURFACE_PASS in options
        self._has_mirrors = any(gpu.flags.planar_mirror for gpu in used)
        self._playing = [gpu for gpu in used if gpu.plays]
        self._shadow_reads = frozenset().union(*(gpu.shadow_reads for gpu in used))
        self._deforms = any(gpu.context.deformation for gpu in self.materials.on_gpu.values())
        key = tuple(gpu.shadow_key for gpu in self.materials.on_gpu.values())
        if key != self._materials_key:  # so that comparing it is mostly a test of identity
            self._materials_key = key

    def _find_casters(self) -> tuple[Ints, Ints]:
        table, buckets, on_gpu = self.table, self.buckets, self.materials.on_gpu
        casts = table.items_with(buckets.batches_where([SHADOW in bucket.pipelines for bucket in buckets.buckets]))
        dynamic = table.dynamic
        if self.has_tints:  # a tile keeps no copy of its tints, so glass is drawn whenever the dynamic casters are
            glass = table.items_with(buckets.batches_where([TINT in bucket.pipelines for bucket in buckets.buckets]))
            casts, dynamic = casts | glass, dynamic | glass
        if self._shadow_reads - {"u_sun_color"}:
            plays = [bool(on_gpu[batch.material].shadow_reads - {"u_sun_color"}) for batch in table.batches]
            dynamic = dynamic | table.items_with(np.array(plays, bool))
        return (casts & ~dynamic).nonzero()[0], (casts & dynamic).nonzero()[0]

    def _content(self) -> Hashable:
        """What the static items of a table are, in terms that outlast its scene."""
        table, numbers = self.table, {material: n for n, material in enumerate(self.materials.on_gpu)}
        batches = tuple(
            (b.mesh, numbers[b.material], b.cast_shadows, CASTS_SHADOW in b.material.features) for b in table.batches
        )
        static = (table.visible & ~table.dynamic).nonzero()[0]
        records = table.instances.records.take(table.items.records.take(static), axis=0)
        arrays = records, static, table.items.shapes, table.items.first, table.lods.radii, table.lods.errors
        return batches, digest([*arrays, table.lods.batches, table.lods.counts])
