"""Rehearsing frames of one pixel, since drivers finish compiling a shader only when it is first drawn with."""

from collections.abc import Callable

import numpy as np

from engine.core.arrays import Ints
from engine.render.drawing.buckets import Buckets
from engine.render.drawing.submit import Submitter
from engine.render.materials.scene_materials import Progress


def warm_up(
    buckets: Buckets, submitter: Submitter, rehearse: Callable[[Ints], None], progress: Progress | None
) -> None:
    """`rehearse` runs the pass list with some batches in every view, so each meets its real targets and textures."""
    cold: list[int] = []
    signatures: set[object] = set()
    for bucket in buckets.buckets[::2]:
        new = {each.signature for each in bucket.pipelines.values() if not submitter.recorder.is_warm(each)}
        if not new <= signatures:
            cold.append(bucket.example)
            signatures |= new
    submitter.is_rehearsal = submitter.recorder.is_warming = True
    try:
        for done, batches in enumerate([*([batch] for batch in cold), []], 1):  # the last warms the effects alone
            rehearse(np.array(batches, np.int32))
            if progress:
                progress(done, len(cold) + 1)
    finally:
        submitter.is_rehearsal = submitter.recorder.is_warming = False
