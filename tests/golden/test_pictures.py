"""Small pictures of the project's own scenes, which show any change of look. `make golden` renews them."""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.release.released import VERSION_1
from tests.support.levels import picture

PROJECT = Path(__file__).parents[2]
PICTURES, FAILURES = Path(__file__).with_name("pictures"), PROJECT / "build" / "golden"
ISLAND, YARD = PROJECT / "data" / "island.xml", VERSION_1 / "level.xml"
SHOTS = {
    "harbour": (ISLAND, "--quality", "fast"),
    "campfire": (ISLAND, "--quality", "fast", "--viewpoint", "campfire"),
    "samplers": (ISLAND, "--quality", "fast", "--viewpoint", "samplers"),
    "harbour_high": (ISLAND, "--quality", "high"),
    "tavern_high": (ISLAND, "--quality", "high", "--viewpoint", "tavern"),
    "yard_fast": (YARD, "--quality", "fast"),
    "yard_high": (YARD, "--quality", "high"),
    "yard_above": (YARD, "--quality", "high", "--viewpoint", "above", "--transparency", "sorted"),
    "yard_unlit": (YARD, "--quality", "fast", "--unlit", "--background", "0.2,0.2,0.2"),
    "yard_lod": (YARD, "--quality", "fast", "--debug", "lod"),
    "yard_wireframe": (YARD, "--quality", "fast", "--debug", "wireframe"),
    "yard_normals": (YARD, "--quality", "fast", "--debug", "normals"),
}
# Room for another driver's rounding, and for the odd pixel on an edge.
MEAN_BYTES, CHANGED_BYTES, CHANGED_SHARE = 0.5, 24, 0.004
# Each kind of CPU ends a few rays differently, which gives a bake other noise. Between Embree's code paths, these
# two differ by up to 1.1 and 0.45.
NOISY_MEAN_BYTES = {"tavern_high": 2.0, "samplers": 0.9}


@pytest.mark.parametrize("name", SHOTS)
def test_the_picture_is_unchanged(cli, tmp_path, monkeypatch, name):
    monkeypatch.setenv("SHADEWRIGHT_DRIVER", "software")  # a GPU's profile filters textures in another way
    golden = PICTURES / f"{name}.png"
    drawn = golden if os.environ.get("RENEW_GOLDEN") else tmp_path / "drawn.png"
    finished = cli("render", *SHOTS[name], "-o", drawn, "--size", "192x108", "--time", "1.3")
    assert finished.status == 0, finished.stderr

    before, now = picture(golden), picture(drawn)
    difference = np.abs(now - before)
    mean, changed = difference.mean(), (difference.max(axis=2) > CHANGED_BYTES).mean()
    if mean > NOISY_MEAN_BYTES.get(name, MEAN_BYTES) or changed > CHANGED_SHARE:
        FAILURES.mkdir(parents=True, exist_ok=True)
        sheet = np.hstack([before, now, 8 * difference]).clip(0, 255).astype(np.uint8)
        Image.fromarray(sheet).save(FAILURES / golden.name)
        pytest.fail(f"mean difference {mean:.2f}, {changed:.1%} of the pixels changed; see {FAILURES / golden.name}")
