"""The renderer."""

import copy
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, Self, cast

import moderngl
import numpy as np

from engine.baking.light.inputs import SunLight
from engine.baking.light.live import Moment
from engine.baking.service import Bakes, OnProgress
from engine.core.arrays import Floats, Ints, Pixels, Vec3
from engine.core.diagnostics import InputError
from engine.gpu.context import Device
from engine.gpu.owned import release_all
from engine.gpu.state import borrowed_state
from engine.gpu.targets import RGBA8, Target
from engine.render.destinations import Destinations, size_of
from engine.render.drawing.submit import Submitter
from engine.render.drawing.warm_up import warm_up
from engine.render.frame import Frame
from engine.render.lighting.environment import Environment
from engine.render.materials.scene_materials import Progress
from engine.render.materials.scene_options import running_effects
from engine.render.pass_list import PassList
from engine.render.passes.lighting.shadow_maps import ShadowMaps
from engine.render.passes.occlusion_culling import OcclusionCulling
from engine.render.passes.output import Present
from engine.render.passes.post.user_effects import LinearEffects
from engine.render.resources import Resources
from engine.render.sampling import STILL_SAMPLES, Sample, checked_samples
from engine.render.scenes import RenderScenes
from engine.render.settings import DebugView, Output, PictureTile, Quality, Settings, Stats, Transparency
from engine.render.texture_space.swatches import Swatches
from engine.render.visibility.depth_range import camera_view
from engine.scene import values
from engine.scene.camera import Camera
from engine.scene.material import Material
from engine.scene.origin import render_origin
from engine.scene.scene import Scene
from engine.shading.assemble import ProgramSource
from engine.shading.variant import Variant


class Renderer:
    """Draws scenes with a moderngl context of OpenGL 3.3 or later, which must be current.

    `quality` defaults to "fast" on a software rasteriser and "high" elsewhere, and `transparency` to "exact" at high
    quality. Every option is an attribute that can be assigned between frames.

    `render` waits for bounce light and generated levels of detail, and tells `on_progress` a label and a fraction as it
    does. With `background` it draws at once, and `refining` says whether a later frame will be better.

    `prepare` and `render` leave their target bound. They put back the enable switches, the depth and blend functions
    and the cull settings. They leave no program or vertex array bound, polygon mode and offset at their defaults, and
    their own objects, with no sampler object, on the first 30 texture units and on uniform block bindings 0 and 1.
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
        background: bool = False,
        transparent: bool = False,
        output: Output = "picture",
    ) -> None:
        self._device = ctx if isinstance(ctx, Device) else Device(ctx)
        self.ctx, self.name, self.is_software = self._device.ctx, self._device.name, self._device.profile.is_software
        self.quality: Quality = quality or ("fast" if self.is_software else "high")
        self.transparency = transparency
        self.unlit = unlit
        self.debug = debug
        self.occlusion_culling = occlusion_culling
        self.background = background
        self.transparent, self.output = transparent, output
        self.tile: PictureTile | None = None  # where the target lies in a picture that is drawn in parts
        self.on_progress: OnProgress | None = None
        self.expects_samples = 1  # in every picture; enough of them can stand in for multisampling
        self._settings()
        self._resources = Resources(self._device)
        self.shaders = self._resources.shaders
        self._bakes, self._environment, self._swatches = Bakes(), Environment(), Swatches(self._resources)
        self._submitter = Submitter(self._device, self._resources.stream)
        self._passes = PassList(self._device, self._submitter)
        self._destinations = Destinations(self._device)
        self._scenes = RenderScenes(self._resources, self._bakes, self._submitter.recorder)
        self._is_full = False  # whether the last frame had full light
        self._last_camera: Camera | None = None
        self._released = False

    @classmethod
    def headless(cls, width: int, height: int, **options: Any) -> Self:
        """A renderer with a context and a picture of its own. It needs no display."""
        device = Device.headless()
        try:
            renderer = cls(device, **options)
            renderer._destinations.own = Target(device, (int(width), int(height)), color=RGBA8, depth=False)
        except BaseException:
            device.release()
            raise
        return renderer

    def prepare(
        self,
        scene: Scene,
        camera: Camera | None = None,
        *,
        target: moderngl.Framebuffer | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Build and warm everything that any view of the scene can need, so that no later frame compiles.

        The first `render` of a scene does this itself. Call it again after adding materials or changing an option.
        It covers depth of field if `camera` or one of the scene's has an aperture.
        `progress` is called with the steps done and their total. Raises InputError when a shader does not compile.
        """
        # The first picture waits for the shaders, and not for a bake in the background.
        with self._drawing(target) as destination, self._bakes.light.paused():
            self._prepare(scene, destination, progress, camera)

    def prepare_spare(self, scene: Scene, target: moderngl.Framebuffer) -> None:
        """As `prepare`, for a scene that may be shown later. The light of the one that is shown stays as it is."""
        light, environment, was_full = self._bakes.light, self._environment, self._is_full
        light.is_frozen, self._environment = True, Environment()
        try:
            self.prepare(scene, target=target)
        finally:
            light.is_frozen, self._environment, self._is_full = False, environment, was_full

    def preload(self, scene: Scene) -> Iterator[Callable[[], None] | None]:
        """Lay out and upload a new scene's geometry in short steps, between which other scenes can be drawn.

        A step that gives a function needs it called before the next. Any thread may do so, since it makes no GL call.
        The context must be current for each step, and the scene must not be changed or drawn until the last.
        """
        self._bakes.lods.background = self.background
        return self._scenes.of(scene).preload(scene, self._settings())

    def render(
        self,
        scene: Scene,
        camera: Camera | None = None,
        time: float = 0.0,
        *,
        target: moderngl.Framebuffer | None = None,
        samples: int = 1,
    ) -> Stats:
        """Draw the scene as it is `time` seconds in, writing colour and depth to the whole of the target's viewport.

        With no `target` that is the headless picture, or else the screen. With no `camera` it is the scene's own, or
        else one that frames it. With more `samples` it is all the steps of `settle`, or with `background` the first.
        The statistics are the first step's.
        """
        first = next(steps := self.settle(scene, camera, time, target=target, samples=samples))
        if samples != 1 and not self.background:
            first.passes  # noqa: B018  # read now, since later frames take over its timers
            deque(steps, 0)
        return first

    def settle(
        self,
        scene: Scene,
        camera: Camera | None = None,
        time: float = 0.0,
        *,
        target: moderngl.Framebuffer | None = None,
        samples: int = 8,
    ) -> Iterator[Stats]:
        """Each step draws one more sample, and leaves the mean so far in the target. Begin anew after any change.

        With `background`, it starts over by itself for as long as `refining` promises a better first sample.
        """
        number, total = 0, checked_samples(samples, self._settings()) if samples != 1 else 1
        while number < total:
            yield self._draw(scene, camera, time, target, Sample(number, total))
            number = 0 if self.background and self.refining else number + 1

    def _draw(
        self, scene: Scene, camera: Camera | None, time: float, target: moderngl.Framebuffer | None, sample: Sample
    ) -> Stats:
        submitter, resources = self._submitter, self._resources
        started = submitter.clock()
        values.instance("scene", scene, Scene)
        if camera is not None:
            values.instance("camera", camera, Camera)
        time = values.number("time", time)
        with self._drawing(target) as destination:
            render_scene, lens = self._scenes.of(scene), camera or scene.camera
            render_scene.expects_aperture |= bool(lens and lens.aperture)
            if not render_scene.prepared:
                self._prepare(scene, destination, None, camera)
                started = submitter.clock()
            uploads_before = resources.textures.uploads, resources.stream.uploads
            self._sync(scene)
            if camera is None:
                width, height = size_of(destination)
                camera = scene.camera or scene.framed(width / height)
            camera = camera.at(time)
            if self.background and camera != self._last_camera:
                self._last_camera = copy.copy(camera)
                self._bakes.light.hold()  # a moving camera needs the CPU more than the bake does
            frame = self._frame(scene, camera, time, destination, camera.eye, sample)
            times = self._passes.run(frame)
            self._destinations.last_drawn = frame.of(Present), frame.viewport, destination
        triangles, by_lod = submitter.lists.counts
        return Stats(
            draw_calls=submitter.draw_calls,
            triangles=triangles,
            objects_drawn=sum(by_lod),
            lod_counts=list(by_lod),
            variants_compiled=self.shaders.misses,
            late_compiles=submitter.recorder.late_compiles,
            shadow_draw_calls=frame.of(ShadowMaps),
            objects_occluded=max((frame.of(OcclusionCulling).objects_in_view or 0) - sum(by_lod), 0),
            texture_uploads=resources.textures.uploads - uploads_before[0],
            instance_uploads=resources.stream.uploads - uploads_before[1],
            cpu_ms=1000 * (submitter.clock() - started - submitter.driver_seconds),
            _times=times,
        )

    def draw_draft(self, scene: Scene, camera: Camera | None, target: moderngl.Framebuffer) -> None:
        """One unlit picture, for while the real shaders compile. It compiles only what it shows, and keeps nothing."""
        with Renderer(self.ctx, quality="fast", unlit=True, occlusion_culling=False, background=True) as draft:
            draft.draw_early(scene, camera, target)

    def draw_early(self, scene: Scene, camera: Camera | None, target: moderngl.Framebuffer) -> None:
        """One picture before `prepare`. The driver compiles only what it shows, and no bake of light begins."""
        render_scene, light, recorder = self._scenes.of(scene), self._bakes.light, self._submitter.recorder
        was_prepared = render_scene.prepared
        render_scene.prepared = light.is_frozen = recorder.is_warming = True
        try:
            self.render(scene, camera, target=target)
        finally:
            render_scene.prepared, light.is_frozen, recorder.is_warming = was_prepared, False, False

    @property
    def refining(self) -> tuple[str, float] | None:
        """What is being worked out in the background, and how much of it is done."""
        lods = (render_scene.lods.refining for render_scene in self._scenes)
        return (self._bakes.light.refining if self._is_full else None) or next(filter(None, lods), None)

    @property
    def warning(self) -> str | None:
        """Why the last frame had direct light alone, or textures without their finest mipmaps."""
        warnings = self._bakes.light.warning if self._is_full else None, self._resources.textures.warning
        return ". Also, ".join(filter(None, warnings)) or None

    def read(self) -> Pixels:
        """The last frame, as (height, width, 4) bytes with the top row first."""
        self._activate()
        return self._destinations.read()

    def read_floats(self) -> Floats:
        """The last frame's `output` with nothing rounded or clipped, as (height, width, 4) with the top row first."""
        self._activate()
        return self._destinations.read_floats()

    def effect_errors(self, scene: Scene) -> list[InputError]:
        """Builds the scene's effects. A frame leaves out those that fail, and warns of any that this has not told."""
        self._activate()
        return cast(LinearEffects, self._passes.passes[LinearEffects]).errors(running_effects(scene, self._settings()))

    def problems(self, scene: Scene, *, progress: Progress | None = None) -> list[tuple[Material, InputError]]:
        """Builds every variant that the scene needs, and returns the materials that fail instead of raising."""
        self._activate()
        return self._scenes.problems(scene, self._settings(), progress)

    def variant(self, scene: Scene, material: Material) -> Variant:
        """The key of a material's colour pass."""
        self._activate()
        return self._scenes.color_pass(scene, self._settings(), material).variant

    def program_source(self, scene: Scene, material: Material) -> ProgramSource:
        """The assembled source of a material's colour pass."""
        self._activate()
        return self._scenes.color_pass(scene, self._settings(), material).source

    def release(self) -> None:
        """Free every GL object, and a headless renderer's context."""
        if self._released:
            return
        self._activate()
        self._scenes.release()
        release_all(self._bakes, self._swatches, self._resources, self._passes, self._submitter, self._destinations)
        self._device.release()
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
        return Settings.checked(self.quality, self.transparency, self.unlit, self.debug, self.output, self.transparent)

    def _drawing(self, target: moderngl.Framebuffer | None) -> AbstractContextManager[moderngl.Framebuffer]:
        self._activate()
        return self._destinations.drawing(target)

    def _sync(self, scene: Scene, progress: Progress | None = None, *, sweep: bool = False) -> None:
        self._bakes.lods.background = self.background
        self._scenes.sync(scene, self._settings(), progress, self.on_progress, sweep)

    def _frame(
        self,
        scene: Scene,
        camera: Camera,
        time: float,
        destination: moderngl.Framebuffer,
        eye: Vec3 | None,
        sample: Sample,
        rehearsed: Ints | None = None,
    ) -> Frame:
        """For a scene that has been synced. `eye` is where the level is seen from, if that is known."""
        render_scene, settings, environment = self._scenes.of(scene), self._settings(), self._environment
        if rehearsed is None:
            render_scene.advance(time, render_origin(camera.eye, camera.target))
        render_scene.upload()
        environment.follow(scene, settings, render_scene.auto_exposure)
        self._is_full, light = render_scene.is_full, self._bakes.light
        if self._is_full:
            sun = SunLight(environment.sun_direction, environment.sun_color, environment.sun_spread)
            hooks = partial(self._swatches.of, scene, environment)
            light.update(scene, Moment(sun, environment.sky_light, eye, time, hooks), self.background, self.on_progress)
        viewport = self._destinations.viewports.of(destination)
        is_supersampled = checked_samples(self.expects_samples, settings) >= STILL_SAMPLES
        viewport.fit(size_of(destination), settings, is_supersampled)
        return Frame(
            scene,
            render_scene,
            render_scene.table,
            settings,
            time,
            environment,
            light.baked if self._is_full else None,
            viewport,
            None if self._destinations.is_own(destination) else destination,
            camera_view(camera, viewport.size, render_scene.table, scene.auto_lod),
            camera,
            self.tile or PictureTile(0, 0, *viewport.size),
            fits_near=camera.near is None,
            culls_occluded=self.occlusion_culling and settings.debug != "overdraw",
            passes=self._passes.passes,
            light=light,
            on_progress=None if self.background else self.on_progress or (lambda *_: None),
            sample=sample,
            rehearsed=rehearsed,
        )

    def _prepare(
        self, scene: Scene, destination: moderngl.Framebuffer, progress: Progress | None, first: Camera | None
    ) -> None:
        def stage(start: int, end: int) -> Progress | None:
            """Linking is the first fifth of the bar, and the driver's own compiling the rest."""
            if progress is None:
                return None

            def report(done: int, total: int) -> None:
                with borrowed_state(self._device.gl):  # the caller may draw a bar with this very context
                    progress(start + (end - start) * done // total, 100)

            return report

        render_scene, cameras = self._scenes.of(scene), (first, scene.camera, *scene.viewpoints.values())
        render_scene.expects_aperture |= any(each and each.aperture for each in cameras)
        self._sync(scene, stage(0, 20), sweep=True)
        origin = render_scene.table.instances.origin
        camera = Camera(origin.tolist(), (origin - np.eye(3)[2]).tolist(), aperture=render_scene.expects_aperture)
        eye = next((each.eye for each in (first, scene.camera) if each), None)

        def rehearse(batches: Ints) -> None:
            with self._drawing(destination):  # again, since `progress` may have drawn with this context
                self._passes.run(self._frame(scene, camera, 0.0, destination, eye, Sample(), batches))

        warm_up(render_scene.buckets, self._submitter, rehearse, stage(20, 100))
        render_scene.prepared = True
