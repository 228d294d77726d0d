"""The scenes that a renderer has drawn, each held for as long as its program keeps it."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from engine.baking.lod.live.generated import GeneratedLods
from engine.baking.service import Bakes, OnProgress
from engine.core.diagnostics import InputError
from engine.gpu.drawing.recording import Recorder
from engine.gpu.owned import release_all
from engine.render.materials.gpu_material import MaterialPass
from engine.render.materials.mesh_pass import COLOR, OVERLAY
from engine.render.materials.scene_materials import Progress
from engine.render.render_scene import RenderScene
from engine.render.resources import Resources
from engine.render.settings import Settings
from engine.scene.material import Material
from engine.scene.scene import Scene


class RenderScenes:
    def __init__(self, resources: Resources, bakes: Bakes, recorder: Recorder) -> None:
        self._resources, self._bakes, self._recorder = resources, bakes, recorder
        self._by_scene: WeakKeyDictionary[Scene, RenderScene] = WeakKeyDictionary()
        self._all: list[RenderScene] = []  # outlive their scenes until the next sweep

    def __iter__(self) -> Iterator[RenderScene]:
        return self._by_scene.values()

    def of(self, scene: Scene) -> RenderScene:
        if (found := self._by_scene.get(scene)) is None:
            found = self._by_scene[scene] = RenderScene(self._resources, GeneratedLods(self._bakes.lods))
            self._all.append(found)
        return found

    def sync(
        self, scene: Scene, settings: Settings, progress: Progress | None, on_progress: OnProgress | None, sweep: bool
    ) -> None:
        """Takes in the scene's changes. It sweeps whenever something may have become garbage."""
        left_garbage = self.of(scene).sync(scene, settings, progress, on_progress)
        if sweep or left_garbage or len(self._all) != len(self._by_scene):
            self._sweep()

    def problems(
        self, scene: Scene, settings: Settings, progress: Progress | None = None
    ) -> list[tuple[Material, InputError]]:
        found: list[tuple[Material, InputError]] = []
        self.of(scene).check(scene, settings, lambda *fault: found.append(fault), progress)
        return found

    def color_pass(self, scene: Scene, settings: Settings, material: Material) -> MaterialPass:
        render_scene = self.of(scene)
        if not render_scene.has_checked(scene, settings, material):
            for failed, error in self.problems(scene, settings):
                if failed is material:
                    raise error
        if (built := render_scene.materials.built(material)) is None:
            raise KeyError(material)
        return built.passes.get(COLOR) or built.passes[OVERLAY]

    def release(self) -> None:
        self._by_scene.clear()
        self._sweep()

    def _sweep(self) -> None:
        """Frees the programs, textures and meshes that no living scene uses."""
        living, resources = list(self), self._resources
        release_all(*(render_scene for render_scene in self._all if render_scene not in living))
        self._all = living
        materials = [material for render_scene in living for material in render_scene.materials.in_use()]
        batches = [batch for render_scene in living for batch in render_scene.table.batches]
        variants = [variant for material in materials for variant in material.variants]
        resources.textures.keep_only(key for material in materials for key in material.texture_keys)
        resources.meshes.keep_only((batch.mesh, batch.deforms) for batch in batches)
        resources.merges.keep_only(batch.mesh for batch in batches)
        self._recorder.keep_only(resources.shaders.keep_only(variants) | resources.internal_shaders.keep_only(variants))
