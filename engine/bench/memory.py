"""The process's peak memory, which each system tells in its own way."""

import os
import subprocess
import sys
from pathlib import Path


def peak_megabytes() -> float | None:
    """The most that was resident at once, in units of 2 ** 20 bytes. None where the system does not say."""
    try:
        return _peak_bytes() / 2**20
    except (OSError, ValueError, IndexError, subprocess.SubprocessError):
        return None


def _peak_bytes() -> int:
    if sys.platform == "linux":  # where getrusage starts from the parent's peak
        return 1024 * int(Path("/proc/self/status").read_bytes().partition(b"VmHWM:")[2].split()[0])
    elif sys.platform == "win32":  # noqa: RET505  # mypy follows only the whole chain
        query = ["powershell", "-NoProfile", "-Command", f"(Get-Process -Id {os.getpid()}).PeakWorkingSet64"]
        return int(subprocess.run(query, capture_output=True, check=True, timeout=30).stdout)
    else:
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
