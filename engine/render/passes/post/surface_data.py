"""Drawing the surfaces' normals for users' effects, or the pass that replaces the picture."""

import contextlib
import hashlib
from collections import Counter
from collections.abc import Iterator

import numpy as np

from engine.core.arrays import Floats
from engine.gpu.drawing.stream import FADE
from engine.gpu.targets import RGBA16F, RGBA32F, Target
from engine.render.drawing.draw_lists import ALL_QUEUES
from engine.render.frame import Frame, Pass
from engine.render.geometry.instance_table import InstanceTable
from engine.render.materials.mesh_pass import SURFACE_DATA
from engine.render.passes.occlusion_culling import OcclusionCulling
from engine.render.visibility.cull import FADE_STEPS
from engine.scene.instances import InstanceGroup

NO_DEPTH = 1e10  # the sky's, as in Blender
_IDS = (1 << 24) - 1  # all that a float holds exactly, but for 0
_ID_STRIDE = 0x9E3779  # shares no factor with _IDS, so the objects of one group all differ


class SurfaceData(Pass[Target | None]):
    """It has one sample a pixel, since a mean of depths or of ids belongs to no surface. Alpha is 1 on a surface."""

    name = "surface data"

    def run(self, frame: Frame) -> Target | None:
        if not frame.render_scene.has_surface_data:
            return None
        submitter, output, viewport = self.submitter, frame.settings.output, frame.viewport
        format = RGBA32F if frame.settings.is_surface_output else RGBA16F
        target = viewport.targets.get(("surface data", format), viewport.size, format, depth=True)
        submitter.use_target(target)
        submitter.clear(*[NO_DEPTH if output == "depth" else 0] * 3)
        submitter.use_view(frame.camera)
        with self._with_ids(frame) if output == "id" else contextlib.nullcontext():
            submitter.draw(submitter.lists.runs(0, *ALL_QUEUES), SURFACE_DATA)
        return target

    @contextlib.contextmanager
    def _with_ids(self, frame: Frame) -> Iterator[None]:
        """Sends the instances again, each with its id in the place of its fade."""
        lists, instances, visible = self.submitter.lists, frame.table.instances, frame.of(OcclusionCulling).visible
        if visible is None:
            yield
            return
        if visible.fades is not None:
            visible = visible.take((visible.fades < FADE_STEPS).nonzero()[0])._replace(fades=None)
        instances.records[:, FADE] = _object_ids(instances, frame.scene.objects)
        try:
            lists.forget()
            lists.build(frame.table, frame.render_scene.buckets, visible, {}, by_polygon=False)
            yield
        finally:
            instances.records[:, FADE] = 1


def _object_ids(instances: InstanceTable, groups: tuple[InstanceGroup, ...]) -> Floats:
    """For each row. An id follows from the object's name and its place among its namesakes, so an edit keeps it."""
    namesakes, seeds = Counter[str](), {}
    for group in groups:
        namesakes[group.name] += 1
        text = f"{group.name} {namesakes[group.name]}".encode(errors="replace")
        seeds[group] = int.from_bytes(hashlib.sha256(text).digest()[:3])
    ids = np.zeros(len(instances), np.float32)
    for drawn, rows in instances.rows.items():
        ids[rows] = (seeds.get(drawn.source, 0) + np.arange(rows.stop - rows.start) * _ID_STRIDE) % _IDS + 1
    return ids
