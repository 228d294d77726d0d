"""Makes the showcase's models, images, level file and .dat files from seeds.

python tools/make_assets.py             everything
python tools/make_assets.py oak shore   only the files with one of these words in their path
"""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tools.showcase.catalog import ROOT, catalog


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*")
    words = parser.parse_args().words or [""]
    chosen = {name: make for name, make in catalog().items() if any(word in name for word in words)}
    if not chosen:
        parser.error("no generated file has such a name")
    changed = 0
    for name, make in chosen.items():
        path, data = ROOT / name, make()
        if not path.exists() or path.read_bytes() != data:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            changed += 1
    print(f"Made {len(chosen)} files, of which {changed} changed")


if __name__ == "__main__":
    main()
