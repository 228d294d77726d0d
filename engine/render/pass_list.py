"""The passes of a frame, in order. The warm-up runs the same list."""

from itertools import pairwise
from time import perf_counter
from typing import Any

from engine.gpu.context import Device
from engine.gpu.owned import release_all
from engine.gpu.raw import GL
from engine.gpu.timers import PassTimers
from engine.render.drawing.effect import Effects
from engine.render.drawing.submit import Submitter
from engine.render.frame import Frame, Pass
from engine.render.passes.bloom import Bloom
from engine.render.passes.clear import Clear
from engine.render.passes.cull import Cull
from engine.render.passes.exposure import Exposure
from engine.render.passes.lighting.ambient_occlusion import AmbientOcclusion
from engine.render.passes.lighting.gather import Gather
from engine.render.passes.lighting.lamp_shadows import LampShadows
from engine.render.passes.lighting.lamp_tiles import LampTiles
from engine.render.passes.lighting.level_light import LevelLight
from engine.render.passes.lighting.screen_reflections import ScreenReflections
from engine.render.passes.lighting.shadow_maps import ShadowMaps
from engine.render.passes.lighting.shadow_mask import ShadowMask
from engine.render.passes.lighting.sun_shadows import SunShadows
from engine.render.passes.lighting.volumes import Scattering, SkyHaze, VolumeBoxes
from engine.render.passes.mirror_views import MirrorViews
from engine.render.passes.mirrors import Mirrors
from engine.render.passes.occlusion_culling import OcclusionCulling
from engine.render.passes.output import AntiAlias, FinishedEffects, Present, ToneMap
from engine.render.passes.particles.drawing import FarParticles, NearParticles
from engine.render.passes.particles.roofs import Roofs, RoofViews
from engine.render.passes.post.grading import Grading
from engine.render.passes.post.lens import Lens
from engine.render.passes.post.surface_data import SurfaceData
from engine.render.passes.post.user_effects import LinearEffects
from engine.render.passes.settle import Settle
from engine.render.passes.sky import Sky
from engine.render.passes.sort import Sort
from engine.render.passes.surfaces import Decals, LitSurfaces, UnlitSurfaces
from engine.render.passes.transparency import Transparency
from engine.render.settings import PassTime, PassTimes

PASSES: tuple[type[Pass[Any]], ...] = (
    LevelLight,
    VolumeBoxes,
    Clear,
    # These ask for views, which are then culled and sorted together.
    MirrorViews,
    SunShadows,
    LampShadows,
    RoofViews,
    Cull,
    OcclusionCulling,
    Sort,
    # What lit surfaces read.
    Roofs,
    ShadowMaps,
    LampTiles,
    Scattering,
    Gather,
    AmbientOcclusion,
    ShadowMask,
    # The linear picture.
    LitSurfaces,
    Exposure,
    UnlitSurfaces,
    Mirrors,
    ScreenReflections,
    Decals,
    Sky,
    SkyHaze,
    FarParticles,
    Transparency,
    NearParticles,
    # From that to the screen.
    SurfaceData,
    Grading,
    Lens,
    LinearEffects,
    Bloom,
    ToneMap,
    AntiAlias,
    FinishedEffects,
    Settle,
    Present,
)


class PassList:
    """Holds one of each pass for a renderer, and runs and times them."""

    def __init__(self, device: Device, submitter: Submitter) -> None:
        self._gl, self._submitter, self._effects = device.gl, submitter, Effects(device, submitter)
        self.passes = {kind: kind(device, submitter, self._effects) for kind in PASSES}
        self._timers = PassTimers(device, len(PASSES))

    def run(self, frame: Frame) -> PassTimes:
        (submitter := self._submitter).start_frame()
        stamp, timestamp, starts = self._gl.QueryCounter, int(GL.TIMESTAMP), [perf_counter()]
        first, *queries = self._timers.start_frame()
        stamp(first, timestamp)
        stamped, outputs = [first], frame.outputs
        for (kind, step), query in zip(self.passes.items(), queries, strict=True):
            outputs[kind] = step.run(frame)
            if submitter.has_work:  # most passes have none for the GPU, and a timestamp is not free
                stamp(query, timestamp)
                stamped.append(query)
                submitter.has_work = False
            starts.append(perf_counter())
        timers, number = self._timers, self._timers.frame

        def times() -> list[PassTime]:
            on_gpu = timers.milliseconds(number, stamped)
            return [
                PassTime(kind.name, 1000 * (end - start), None if on_gpu is None else on_gpu.get(query, 0.0))
                for kind, (start, end), query in zip(PASSES, pairwise(starts), queries, strict=True)
            ]

        return times

    def release(self) -> None:
        release_all(*self.passes.values(), self._effects, self._timers)
