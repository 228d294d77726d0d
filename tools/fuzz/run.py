"""Fuzz one parser with atheris (`pip install atheris`; Linux and macOS).

    python -m tools.fuzz.run TARGET [libFuzzer options, such as -max_total_time=120]

An input that raises anything but `InputError`, makes numpy warn, or takes over ten seconds is saved in the current
folder as `TARGET-crash-...` or `TARGET-timeout-...`. Name that file after the target to run it again.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import atheris


def main() -> None:
    with atheris.instrument_imports(include=["engine"]):
        from tools.fuzz.targets import TARGETS

    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")
    name, options = sys.argv[1], sys.argv[2:]
    target = TARGETS[name]
    warnings.simplefilter("error", RuntimeWarning)
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch, "corpus")
        corpus.mkdir()
        for number, seed in enumerate(target.seeds):
            (corpus / str(number)).write_bytes(seed)
        inputs = [] if any(not option.startswith("-") for option in options) else [str(corpus)]
        defaults = ["-timeout=10", "-rss_limit_mb=4096", "-max_len=8192", f"-artifact_prefix={name}-"]
        atheris.Setup([sys.argv[0], *defaults, *options, *inputs], lambda data: target.run(data, Path(scratch)))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
