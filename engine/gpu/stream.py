"""What a pass sends to the GPU from frame to frame: its instances, and the commands that draw them."""

import contextlib
from collections.abc import Iterator

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.gpu.context import Device

# An instance is three matrix rows, its LOD fade, and the number of its deformation in the pose table.
FADE, POSE, INSTANCE_FLOATS = 12, 13, 14
INSTANCE_BYTES = 4 * INSTANCE_FLOATS
COMMAND_BYTES = 20
IDENTITY_INSTANCE = (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0)


class DrawStream:
    """A command is a row of GL's indirect layout: indices, instances, first index, 0, first instance."""

    def __init__(self, device: Device) -> None:
        self.instances = device.ctx.buffer(reserve=INSTANCE_BYTES, dynamic=True)
        self.command_buffer = device.ctx.buffer(reserve=COMMAND_BYTES, dynamic=True)
        self.commands: Ints = np.zeros((0, 5), np.uint32)
        self.released = False
        self._gl = device.gl
        with self.writing_instances(0):
            pass

    @contextlib.contextmanager
    def writing_instances(self, count: int) -> Iterator[Floats]:
        """The buffer's own memory, to be written and not read. It follows instance 0, which is always the identity."""
        size = (count + 1) * INSTANCE_BYTES
        if size > self.instances.size:
            self.instances.orphan(size * 3 // 2)
        with self._gl.replacing_buffer(self.instances.glo, size) as memory:
            rows = memory.view(np.float32).reshape(-1, INSTANCE_FLOATS)
            rows[0] = IDENTITY_INSTANCE
            yield rows[1:]

    def send_commands(self, commands: Ints) -> None:
        self.commands = commands
        if commands.size:
            self.command_buffer.orphan(commands.nbytes)  # spares a wait for the draws that read the old ones
            self.command_buffer.write(commands)

    def release(self) -> None:
        self.instances.release()
        self.command_buffer.release()
        self.released = True
