"""What is kept for a view from one frame to the next."""

from engine.gpu.context import Device
from engine.gpu.owned import release_all
from engine.gpu.targets import Size
from engine.render.lighting.light_tiles import LightTiles
from engine.render.lighting.sun_shadows import SunShadows
from engine.render.passes.occlusion import OcclusionCuller
from engine.render.passes.peeling import Peeler
from engine.render.passes.side_pass import SidePass
from engine.render.passes.targets import RenderTargets
from engine.render.render_list import RenderList
from engine.render.settings import Quality
from engine.render.view_uniforms import ViewUniforms

_HIGH_QUALITY_SAMPLES = 4


class ViewState:
    """A view's targets, lists, uniforms and shadows. Views that are drawn in turn each keep their own."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self.targets = RenderTargets(device, (1, 1), 0)
        self.uniforms = ViewUniforms(device.ctx)
        self.light_tiles = LightTiles(device)
        self.culler = OcclusionCuller(device.profile)
        self.sun_shadows: SunShadows | None = None
        self.occluders, self.solid, self.reflective, self.blended = self._lists = [RenderList(device) for _ in range(4)]
        # In a mirror's state, `surface` draws the mirror itself into the view that sees it.
        self.prepass, self.meter, self.glow, self.surface = self._sides = [SidePass(device) for _ in range(4)]
        self.mirrors: list[ViewState] = []  # of the views that this one's planar mirrors show
        self.was_shown = False  # of a mirror's view, in the last frame. It decides no pixel

    @property
    def peeler(self) -> Peeler:
        return Peeler(self.targets.pool, self.targets.size)

    @property
    def lists(self) -> list[RenderList]:
        own = *self._lists, *(side.list for side in self._sides)
        mirrored = (render_list for mirror in self.mirrors for render_list in mirror.lists)
        return [*own, *mirrored, *(self.sun_shadows.lists if self.sun_shadows else ())]

    def fit(self, size: Size, quality: Quality, has_shadows: bool = False, mirror_count: int = 0) -> None:
        """Make the targets that the next frame needs."""
        most = min(self._device.ctx.max_samples, self._device.limits["GL_MAX_DEPTH_TEXTURE_SAMPLES"])
        samples = min(_HIGH_QUALITY_SAMPLES, most) if quality == "high" and most > 1 else 0
        if (self.targets.size, self.targets.samples) != (size, samples):
            old, self.targets = self.targets, RenderTargets(self._device, size, samples)
            self._retire(old)
        if has_shadows and (self.sun_shadows is None or self.sun_shadows.quality != quality):
            stale, self.sun_shadows = self.sun_shadows, SunShadows(self._device, quality)
            self._retire(stale)
        self.mirrors += [ViewState(self._device) for _ in range(mirror_count - len(self.mirrors))]
        reduction = 1 if quality == "high" else 2
        for mirror in self.mirrors:
            mirror.fit((-(-size[0] // reduction), -(-size[1] // reduction)), quality)

    def _retire(self, old: RenderTargets | SunShadows | None) -> None:
        self.targets.scene.framebuffer.use()  # moderngl rebinds the last framebuffer, so that one must stay alive
        if old:
            old.release()

    def forget(self) -> None:
        """Let go of the last frame's batches."""
        for render_list in self.lists:
            render_list.forget()
        if self.sun_shadows:
            self.sun_shadows.forget()

    def release(self) -> None:
        release_all(self.targets, self.uniforms, self.light_tiles, self.sun_shadows)
        release_all(*self._lists, *self._sides, *self.mirrors)
