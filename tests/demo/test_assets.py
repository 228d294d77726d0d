"""The committed showcase is what its sources make."""

import io

import numpy as np
import pytest
from PIL import Image

from engine.core.paths import ASSETS, DATA
from tools.showcase.catalog import ROOT, catalog

CATALOG = catalog()
SOURCES = {"material.xml", "level.xml", "radii.ini", "animations.ini", "cottage.ini", ".gitattributes"}


def shipped_files():
    return [path for folder in (ASSETS, DATA) for path in folder.rglob("*") if path.is_file()]


def same_image(a, b):
    """Pillow's versions draw edges and letters a little differently."""
    a, b = (np.asarray(Image.open(io.BytesIO(data)), int) for data in (a, b))
    return a.shape == b.shape and np.abs(a - b).mean() < 1 and (np.abs(a - b) > 8).mean() < 0.02


def corners(data):
    """An OBJ file's statements, and the numbers of each corner, however its vertices happen to be shared."""
    tables, statements, numbers = {"v": [[]], "vt": [[]], "vn": [[]]}, [], []
    for keyword, *words in map(str.split, data.decode().splitlines()):
        if keyword in tables:
            tables[keyword].append([float(word) for word in words])
        elif keyword == "f":
            for word in words:
                for table, index in zip(tables.values(), word.split("/"), strict=False):
                    numbers += table[int(index or 0)]
        else:
            statements.append((keyword, words, len(numbers)))
    return statements, np.array(numbers)


def same_model(a, b):
    """Another machine's sine may round a last digit the other way."""
    (statements, a), (others, b) = corners(a), corners(b)
    return statements == others and a.shape == b.shape and np.abs(a - b).max() < 0.011


COMPARISONS = {".png": same_image, ".rgb": same_image, ".obj": same_model}


@pytest.mark.parametrize("name", CATALOG)
def test_a_generated_file_is_up_to_date(name):
    path = ROOT / name
    made, committed = CATALOG[name](), path.read_bytes()
    same = made == committed or COMPARISONS.get(path.suffix, bytes.__eq__)(made, committed)
    assert same, f"{name} is stale: run python tools/make_assets.py"


def test_the_comparisons_allow_rounding_and_notice_a_change():
    crate = (ASSETS / "models/crate.obj").read_bytes()
    assert same_model(crate, crate.replace(b"v 0.5 ", b"v 0.501 ", 1))
    assert not same_model(crate, crate.replace(b"v 0.5 ", b"v 0.55 ", 1))
    assert not same_model(crate, crate.replace(b"usemtl crate", b"usemtl paint"))
    assert not same_image(*((ASSETS / f"images/fire{frame}.png").read_bytes() for frame in (0, 1)))


def test_every_shipped_file_has_a_source():
    unlisted = {path for path in shipped_files() if path.name not in SOURCES} - {ROOT / name for name in CATALOG}
    assert not unlisted


def test_the_showcase_stays_small():
    assert sum(path.stat().st_size for path in shipped_files()) < 10_000_000
    assert (ROOT / "docs/images/showcase.jpg").stat().st_size < 400_000
