"""What is kept for a view from one frame to the next."""

from engine.gpu.context import Device
from engine.gpu.stream import DrawStream
from engine.gpu.targets import RGBA8, Size, Target, TargetPool
from engine.render.lighting.light_tiles import LightTiles
from engine.render.lighting.sun_shadows import SunShadows
from engine.render.materials.mesh_pass import OCCLUDER_DEPTH, SHADOW, MeshPass
from engine.render.passes.occlusion import OcclusionCuller
from engine.render.passes.peeling import Peeler
from engine.render.render_list import RenderList
from engine.render.settings import Quality
from engine.render.view_uniforms import ViewUniforms

_HIGH_QUALITY_SAMPLES = 4


class RenderTargets:
    """A view's colour and depth, and the other targets whose size follows theirs."""

    def __init__(self, device: Device, size: Size, samples: int) -> None:
        self.scene = Target(device, size, color=RGBA8, depth=True, samples=samples)
        self.pool = TargetPool(device)
        self.peeler = Peeler(self.pool, size)

    def release(self) -> None:
        self.scene.release()
        self.pool.release()


class ViewState:
    """A view's targets, lists, uniforms and shadows. Views that are drawn in turn each keep their own."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self.targets = RenderTargets(device, (1, 1), 0)
        self.uniforms = ViewUniforms(device.ctx)
        self.light_tiles = LightTiles(device)
        self.culler = OcclusionCuller(device.profile)
        self.sun_shadows: SunShadows | None = None
        self.occluders, self.solid, self.blended = (RenderList(device) for _ in range(3))

    @property
    def lists(self) -> list[RenderList]:
        return [self.occluders, self.solid, self.blended, *(self.sun_shadows.lists if self.sun_shadows else ())]

    def fit(self, size: Size, quality: Quality, has_shadows: bool) -> None:
        """Make the targets that the next frame needs."""
        most = min(self._device.ctx.max_samples, self._device.limits["GL_MAX_DEPTH_TEXTURE_SAMPLES"])
        samples = min(_HIGH_QUALITY_SAMPLES, most) if quality == "high" and most > 1 else 0
        if (self.targets.scene.size, self.targets.scene.samples) != (size, samples):
            old, self.targets = self.targets, RenderTargets(self._device, size, samples)
            self._retire(old)
        if has_shadows and (self.sun_shadows is None or self.sun_shadows.quality != quality):
            stale, self.sun_shadows = self.sun_shadows, SunShadows(self._device, quality)
            self._retire(stale)

    def _retire(self, old: RenderTargets | SunShadows | None) -> None:
        self.targets.scene.framebuffer.use()  # moderngl rebinds the last framebuffer, so that one must stay alive
        if old:
            old.release()

    def target_of(self, mesh_pass: MeshPass) -> Target:
        if mesh_pass.target == "shadow":
            assert self.sun_shadows
            return self.sun_shadows.target
        return self.targets.peeler.layer(0) if mesh_pass.target == "layer" else self.targets.scene

    def streams_of(self, mesh_pass: MeshPass, blended: bool) -> list[DrawStream]:
        """Those that a batch can be drawn from in a pass."""
        if mesh_pass is SHADOW:
            return [casters.stream for casters in self.sun_shadows.lists] if self.sun_shadows else []
        return [(self.occluders if mesh_pass is OCCLUDER_DEPTH else self.blended if blended else self.solid).stream]

    def forget(self) -> None:
        """Let go of the last frame's batches."""
        for render_list in self.lists:
            render_list.forget()
        if self.sun_shadows:
            self.sun_shadows.forget()

    def release(self) -> None:
        for part in (self.targets, self.uniforms, self.light_tiles, *self.lists[:3], self.sun_shadows):
            if part:
                part.release()
