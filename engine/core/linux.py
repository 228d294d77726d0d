"""What only Linux can tell. Elsewhere each function gives an answer that is safe to act on."""

import contextlib
import os
import signal
import sys
from pathlib import Path


def is_open_for_writing(path: str) -> bool:
    """Linux refuses a read lease on such a file."""
    if sys.platform == "linux":
        import fcntl

        with contextlib.suppress(OSError):
            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
            try:
                # A writer that arrives during the lease signals us, and the default signal would end the program.
                fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except BlockingIOError:
                return True
            finally:
                os.close(descriptor)
    return False


def peak_resident_bytes() -> int | None:
    """This process's own. There `getrusage` starts from the parent's peak."""
    if sys.platform == "linux":
        return 1024 * int(Path("/proc/self/status").read_bytes().partition(b"VmHWM:")[2].split()[0])
    return None
