"""A view's colour and depth, and the other targets whose size follows theirs."""

from engine.gpu.context import Device
from engine.gpu.targets import RGBA8, Size, Target, TargetPool


class RenderTargets:
    def __init__(self, device: Device, size: Size, samples: int) -> None:
        self.size, self.samples = size, samples
        self.scene = Target(device, size, color=RGBA8, depth=True, samples=samples)
        self.pool = TargetPool(device)

    def like_scene(self, name: str, size: Size) -> Target:
        """Of the scene target's format, so that drawing materials into it compiles nothing."""
        return self.pool.get(name, size, RGBA8, depth=True, samples=self.samples)

    def release(self) -> None:
        self.pool.release()
        self.scene.release()
