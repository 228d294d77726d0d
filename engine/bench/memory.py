"""The process's peak memory, which each system tells in its own way."""

import os
import subprocess
import sys

from engine.core.linux import peak_resident_bytes


def peak_megabytes() -> float | None:
    """The most that was resident at once, in units of 2 ** 20 bytes. None where the system does not say."""
    try:
        return (peak_resident_bytes() or _peak_bytes()) / 2**20
    except (OSError, ValueError, IndexError, subprocess.SubprocessError):
        return None


def _peak_bytes() -> int:
    if sys.platform == "win32":
        query = ["powershell", "-NoProfile", "-Command", f"(Get-Process -Id {os.getpid()}).PeakWorkingSet64"]
        return int(subprocess.run(query, capture_output=True, check=True, timeout=30).stdout)
    else:  # noqa: RET505  # mypy follows only the whole chain
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
