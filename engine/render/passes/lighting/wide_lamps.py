"""Which lamps' soft shadows matter most to a view."""

import numpy as np

from engine.render.frame import Frame
from engine.render.passes.lighting.lamp_shadows import LampShadows

_FADE = 4  # a lamp's share rises from 0 to 1 over a quarter more than it needs for a place
_LEAST_LAMP = 0.02  # of the picture's height. A lamp that looks smaller than this casts only narrow penumbrae


def widest_lamps(frame: Frame, count: int) -> list[tuple[int, float]]:
    """Those whose soft shadows show most, each with a share that falls to 0 before it loses its place."""
    shadowed = frame.of(LampShadows)
    lamps, camera, mapped = shadowed.lamps, frame.camera, (shadowed.codes > 0).nonzero()[0]
    shapes, ranges = lamps.shapes[mapped], lamps.ranges[mapped]
    radii = np.linalg.norm(shapes[..., :3], axis=2).max(axis=1) + shapes[:, 0, 3]
    away = np.linalg.norm(lamps.positions[mapped] - camera.stand_in, axis=1) + 1e-9
    widths = radii * camera.projection[1, 1] / (1 if frame.lens.ortho else np.maximum(away - ranges, 0.1 * away))
    shares = (_FADE * (widths / _LEAST_LAMP - 1)).clip(0, 1)
    shown = shares * radii * lamps.colors[mapped].max(axis=1) / (away + 0.1 * ranges) ** 3
    ranked = np.argsort(-shown, kind="stable")[: np.count_nonzero(shown)]
    if len(ranked) > count:
        shares *= (_FADE * (shown / shown[ranked[count]] - 1)).clip(0, 1)
    return [(int(mapped[index]), shares[index]) for index in ranked[:count]]
