"""What a pass sends to the GPU from frame to frame: its instances, and the commands that draw them."""

from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.gpu.context import Device

# An instance is three matrix rows and the LOD fade.
INSTANCE_FLOATS = 13
INSTANCE_BYTES = 4 * INSTANCE_FLOATS
COMMAND_BYTES = 20
_IDENTITY_INSTANCE = (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1)


class DrawStream:
    """A command is a row of GL's indirect layout: indices, instances, first index, 0, first instance."""

    def __init__(self, device: Device) -> None:
        self.instances = device.ctx.buffer(reserve=INSTANCE_BYTES, dynamic=True)
        self.command_buffer = device.ctx.buffer(reserve=COMMAND_BYTES, dynamic=True)
        self.commands: Ints = np.zeros((0, 5), np.uint32)
        self._staging = np.array([_IDENTITY_INSTANCE], np.float32)
        # A software driver has read both when a draw returns, and fresh memory would only cost it page faults.
        self._may_be_in_use = not device.is_software
        self.released = False
        self.send_instances(0)

    def staging(self, count: int) -> Floats:
        """Room for the instances to send. They follow instance 0, which is always the identity."""
        if count >= len(self._staging):
            self._staging = np.empty((count * 3 // 2 + 1, INSTANCE_FLOATS), np.float32)
            self._staging[0] = _IDENTITY_INSTANCE
        return self._staging[1 : count + 1]

    def send_instances(self, count: int) -> None:
        self._replace(self.instances, self._staging[: count + 1])

    def send_commands(self, commands: Ints) -> None:
        self.commands = commands
        self._replace(self.command_buffer, commands)

    def _replace(self, buffer: moderngl.Buffer, data: NDArray[Any]) -> None:
        """Orphaning the old storage spares a wait for the draws that still read it."""
        if data.nbytes > buffer.size:
            buffer.orphan(data.nbytes * 3 // 2)
        elif self._may_be_in_use:
            buffer.orphan()
        if data.size:
            buffer.write(data)

    def release(self) -> None:
        self.instances.release()
        self.command_buffer.release()
        self.released = True
