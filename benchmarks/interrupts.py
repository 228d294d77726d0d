"""Press Ctrl+C at random moments of a cold start, and count the runs that end badly.

Run: python benchmarks/interrupts.py [RUNS] [LEVEL]. A good run exits with 130, prints no traceback, and leaves no
temporary file. The signal goes to the whole process group, as a terminal sends it. POSIX only.
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from engine.core.paths import DATA

WINDOW = 5.0  # seconds: imports, loading and the first shader compiles


def start(level, folder):
    cold = {"SHADEWRIGHT_CACHE": str(folder / "cache"), "MESA_SHADER_CACHE_DISABLE": "true"}
    command = [sys.executable, "-m", "engine", "render", level, "-o", folder / "out.png", "--size", "320x180"]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=os.environ | cold, start_new_session=True, **pipes)


def interrupt(level, delay):
    """What went wrong, if anything, and how long the exit took. None if the run was over first."""
    with tempfile.TemporaryDirectory() as name, start(level, Path(name)) as process:
        time.sleep(delay)
        if process.poll() is not None:
            return None
        began = time.perf_counter()
        os.killpg(process.pid, signal.SIGINT)
        _, errors = process.communicate()
        faults = [f"exit status {process.returncode}"] * (process.returncode not in (130, -signal.SIGINT))
        faults += [errors] * ("Traceback" in errors or "KeyboardInterrupt" in errors or "error:" in errors)
        faults += [f"left {path.name}" for path in Path(name).glob(".*.tmp")]
        return faults, time.perf_counter() - began


def python_start():
    """Until the interpreter has started, no program can handle the signal."""
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import runpy"], check=True)
    return time.perf_counter() - began


def main(runs="30", level=DATA / "island.xml"):
    earliest = 2 * max(python_start() for _ in range(3))
    delays = sorted(earliest + WINDOW * random.random() ** 1.5 for _ in range(int(runs)))
    results = {delay: result for delay in delays if (result := interrupt(level, delay))}
    bad = {delay: faults for delay, (faults, _) in results.items() if faults}
    for delay, faults in bad.items():
        print(f"at {delay:.2f} s: {'; '.join(faults)}")
    slowest = max(seconds for _, seconds in results.values())
    print(f"{len(bad)} of {len(results)} interrupts from {earliest:.2f} s on ended badly; slowest exit {slowest:.2f} s")
    return int(bool(bad))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
