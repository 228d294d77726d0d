"""The renderer."""

import contextlib
from collections.abc import Iterator
from typing import Any, Self, get_args
from weakref import WeakKeyDictionary

import moderngl
import numpy as np

from engine.core.arrays import Pixels
from engine.core.diagnostics import InputError
from engine.gpu.context import Device
from engine.gpu.state import borrowed_state
from engine.gpu.targets import Size, Target
from engine.render.materials.gpu_material import Pipeline
from engine.render.passes.forward import ForwardPasses, RenderTargets
from engine.render.render_scene import Progress, RenderScene
from engine.render.resources import Resources
from engine.render.settings import DebugView, Quality, Settings, Stats, Transparency
from engine.render.submit import cpu_clock
from engine.render.view import camera_view
from engine.render.warm_up import warm_up
from engine.scene import values
from engine.scene.camera import Camera, framing
from engine.scene.material import Material
from engine.scene.scene import Scene
from engine.shading.assemble import ProgramSource
from engine.shading.variant import Variant


class Renderer:
    """Draws scenes with a moderngl context of OpenGL 3.3 or later, which must be current.

    `quality` defaults to "fast" on a software rasteriser and "high" elsewhere, and `transparency` to "exact" at high
    quality. Every option is an attribute that can be assigned between frames.

    `prepare` and `render` leave their target bound. They put back the enable switches, the depth and blend functions
    and the cull settings. They leave no program or vertex array bound, polygon mode and offset at their defaults, and
    their own objects, with no sampler object, on the first 20 texture units and on uniform block bindings 0 and 1.
    """

    def __init__(
        self,
        ctx: moderngl.Context | Device,
        *,
        quality: Quality | None = None,
        transparency: Transparency | None = None,
        unlit: bool = False,
        debug: DebugView | None = None,
        occlusion_culling: bool = True,
    ) -> None:
        self._device = ctx if isinstance(ctx, Device) else Device(ctx)
        self.ctx, self.name, self.is_software = self._device.ctx, self._device.name, self._device.is_software
        self.quality: Quality = quality or ("fast" if self.is_software else "high")
        self.transparency = transparency
        self.unlit = unlit
        self.debug = debug
        self.occlusion_culling = occlusion_culling
        self._settings()
        self._resources = Resources(self._device)
        self.shaders = self._resources.shaders
        self._passes = ForwardPasses(self._device)
        self._by_scene: WeakKeyDictionary[Scene, RenderScene] = WeakKeyDictionary()
        self._residents: list[RenderScene] = []  # outlive their scenes until the next sweep
        self._picture: Target | None = None  # when headless
        self._last_drawn: moderngl.Framebuffer | None = None
        self._upside_down = np.empty((0, 0, 4), np.uint8)  # kept for `read`: fresh memory costs more than the copy
        self._released = False

    @classmethod
    def headless(cls, width: int, height: int, **options: Any) -> Self:
        """A renderer with a context and a picture of its own. It needs no display."""
        device = Device.headless()
        try:
            renderer = cls(device, **options)
            renderer._picture = Target(device, (int(width), int(height)), color=("f1", 4), depth=False)
        except BaseException:
            device.release()
            raise
        return renderer

    def prepare(
        self, scene: Scene, *, target: moderngl.Framebuffer | None = None, progress: Progress | None = None
    ) -> None:
        """Build and warm everything that any view of the scene can need, so that no later frame compiles.

        The first `render` of a scene does this itself. Call it again after adding materials or changing an option.
        `progress` is called with the steps done and their total. Raises InputError when a shader does not compile.
        """
        with self._drawing(target) as destination:
            self._prepare(scene, self._resident(scene), destination, progress)

    def render(
        self,
        scene: Scene,
        camera: Camera | None = None,
        time: float = 0.0,
        *,
        target: moderngl.Framebuffer | None = None,
    ) -> Stats:
        """Draw the scene as it is `time` seconds in, writing colour and depth to the whole of the target's viewport.

        With no `target` that is the headless picture, or else the screen. With no `camera` it is the scene's own, or
        else one that frames it.
        """
        started = cpu_clock()
        time, submitter, textures = values.number("time", time), self._passes.submitter, self._resources.textures
        with self._drawing(target) as destination:
            resident, settings, size = self._resident(scene), self._settings(), _size_of(destination)
            if not resident.prepared:
                self._prepare(scene, resident, destination, None)
                started = cpu_clock()
            textures_before = textures.uploads
            submitter.draw_calls, submitter.driver_seconds = 0, 0.0
            if resident.sync(scene, settings) or len(self._residents) != len(self._by_scene):
                self._sweep()
            canvas, plan = self._passes.fit(resident, settings, size), resident.plan
            uploads_before = sum(queue.uploads for queue in self._passes.queues)
            camera = camera or scene.camera or framing(scene.outline(), size[0] / size[1])
            view = camera_view(camera, size, plan.bounds, bounds_are_sure=not len(plan.table.unbounded))
            drawn = self._passes.draw(scene, resident, view, time, settings, canvas, self.occlusion_culling)
            self._last_drawn = self._present(canvas, destination)
        return Stats(
            draw_calls=submitter.draw_calls,
            triangles=drawn.triangles,
            objects_drawn=sum(drawn.lod_counts),
            lod_counts=drawn.lod_counts,
            variants_compiled=self.shaders.misses,
            late_compiles=submitter.late_compiles,
            shadow_draw_calls=drawn.shadow_draw_calls,
            objects_occluded=drawn.occluded,
            texture_uploads=textures.uploads - textures_before,
            instance_uploads=sum(queue.uploads for queue in self._passes.queues) - uploads_before,
            cpu_ms=1000 * (cpu_clock() - started - submitter.driver_seconds),
        )

    def read(self) -> Pixels:
        """The last frame, as (height, width, 4) bytes with the top row first."""
        self._activate()
        if (framebuffer := self._last_drawn) is None:
            raise RuntimeError("nothing has been rendered yet")
        width, height = _size_of(framebuffer)
        if self._upside_down.shape != (height, width, 4):
            self._upside_down = np.empty((height, width, 4), np.uint8)
        pixels = self._upside_down
        if framebuffer.glo and not framebuffer.samples:
            framebuffer.read_into(pixels, framebuffer.viewport, components=4)
        else:  # moderngl cannot read the screen without an error, nor GL a multisampled target
            self._passes.read_canvas(pixels)
            framebuffer.use()
        return pixels[::-1].copy()

    def problems(self, scene: Scene) -> list[tuple[Material, InputError]]:
        """Build every variant that the scene needs, and return the materials that fail instead of raising."""
        self._activate()
        found: list[tuple[Material, InputError]] = []
        self._resident(scene).refresh_looks(scene, self._settings(), lambda *problem: found.append(problem))
        return found

    def variant(self, scene: Scene, material: Material) -> Variant:
        """The key of a material's colour pass."""
        return self._color_pipeline(scene, material).variant

    def program_source(self, scene: Scene, material: Material) -> ProgramSource:
        """The assembled source of a material's colour pass."""
        return self._color_pipeline(scene, material).source

    def release(self) -> None:
        """Free every GL object, and a headless renderer's context."""
        if self._released:
            return
        self._activate()
        self._by_scene.clear()
        self._sweep()
        for part in (self._resources, self._passes, self._picture, self._device):
            if part is not None:
                part.release()
        self._released = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def _activate(self) -> None:
        if self._released:
            raise RuntimeError("this renderer has been released")
        self._device.activate()

    def _settings(self) -> Settings:
        quality = values.choice("quality", self.quality, get_args(Quality))
        transparency = self.transparency or ("exact" if quality == "high" else "sorted")
        return Settings(
            quality,
            values.choice("transparency", transparency, get_args(Transparency)),
            bool(self.unlit),
            values.choice("debug", self.debug, (None, *get_args(DebugView))),
        )

    @contextlib.contextmanager
    def _drawing(self, target: moderngl.Framebuffer | None) -> Iterator[moderngl.Framebuffer]:
        self._activate()
        destination = target or (self._picture.framebuffer if self._picture else self.ctx.screen)
        if destination is None:
            raise ValueError("this context has no screen; pass target=, a framebuffer to draw into")
        with borrowed_state(self._device.gl):
            try:
                yield destination
            finally:
                destination.use()

    def _resident(self, scene: Scene) -> RenderScene:
        if scene not in self._by_scene:
            self._by_scene[scene] = RenderScene(self._resources)
            self._residents.append(self._by_scene[scene])
        return self._by_scene[scene]

    def _color_pipeline(self, scene: Scene, material: Material) -> Pipeline:
        for failed, error in self.problems(scene):
            if failed is material:
                raise error
        return self._resident(scene).looks[material].pipelines["color"]

    def _prepare(
        self, scene: Scene, resident: RenderScene, destination: moderngl.Framebuffer, progress: Progress | None
    ) -> None:
        def stage(first: int, last: int) -> Progress | None:
            """Linking is the first fifth of the bar, and the driver's own compiling the rest."""
            if progress is None:
                return None

            def report(done: int, total: int) -> None:
                with borrowed_state(self._device.gl):  # the caller may draw a bar with this very context
                    progress(first + (last - first) * done // total, 100)

            return report

        settings, submitter = self._settings(), self._passes.submitter
        resident.prepared = False
        resident.sync(scene, settings, stage(0, 20))
        self._sweep()
        canvas = self._passes.fit(resident, settings, _size_of(destination))
        submitter.warming = True
        try:
            warm_up(scene, resident, self._passes, canvas, self._resources, stage(20, 100))
            scissor, destination.scissor = destination.scissor, (*destination.viewport[:2], 1, 1)
            self._present(canvas, destination)
            destination.scissor = None if scissor == (0, 0, *destination.size) else scissor  # type: ignore[assignment]
        finally:
            submitter.warming = False
        resident.prepared = True

    def _present(self, canvas: RenderTargets, destination: moderngl.Framebuffer) -> moderngl.Framebuffer:
        """Return the framebuffer that holds the finished picture."""
        if self._picture and destination is self._picture.framebuffer and not canvas.target.samples:
            return canvas.target.framebuffer
        if not canvas.target.samples and _is_like_the_canvas(destination):
            destination.use()  # for its scissor and its masks
            self.ctx.copy_framebuffer(destination, canvas.target.framebuffer)
            return destination
        self._passes.submitter.begin(destination, self._passes.inputs)
        self._passes.screen.resolve(canvas.target, destination)
        return destination

    def _sweep(self) -> None:
        """Free whatever no living scene uses."""
        living, resources = list(self._by_scene.values()), self._resources
        for resident in self._residents:
            if resident not in living:
                resident.release()
        self._residents = living
        looks = [look for resident in living for look in resident.looks.values()]
        meshes = [batch.mesh for resident in living for batch in resident.plan.batches]
        programs = resources.shaders.keep_only(variant for look in looks for variant in look.variants)
        programs |= resources.own_shaders.keep_only(p.variant for look in looks if (p := look.pipelines.get("depth")))
        resources.textures.keep_only(key for look in looks for key in look.texture_keys)
        resources.meshes.keep_only([*meshes, resources.warm_up_mesh], programs)
        resources.merges.keep_only(meshes)
        self._passes.forget()
        warmed = self._passes.submitter.warmed
        for signature in [key for key, program in warmed.items() if program and program not in programs]:
            del warmed[signature]


def _is_like_the_canvas(framebuffer: moderngl.Framebuffer) -> bool:
    """Then a plain copy does, which costs a software rasteriser a tenth of what a shader would."""
    formats = [(color.components, color.dtype) for color in framebuffer.color_attachments or ()]
    return formats == [(4, "f1")] and not framebuffer.samples and framebuffer.viewport == (0, 0, *framebuffer.size)


def _size_of(framebuffer: moderngl.Framebuffer) -> Size:
    _, _, width, height = framebuffer.viewport
    return max(width, 1), max(height, 1)  # a minimised window has no pixels
