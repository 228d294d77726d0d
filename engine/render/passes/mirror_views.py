"""Choosing the planar mirrors of a frame, and the view through each."""

from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats
from engine.gpu.program import PASS_UNITS
from engine.gpu.targets import RGBA16F, Target
from engine.render.drawing.submit import Submitter
from engine.render.frame import Frame, Pass
from engine.render.view import View
from engine.render.visibility.cull import Viewer
from engine.render.visibility.mirrors import MOST_MIRRORS, Mirror

_BLUR_LODS = 4
_SMALLEST_RADIUS = 1.5  # pixels, of what a mirror shows


class MirrorView(NamedTuple):
    mirror: Mirror
    view: View
    planes: Floats  # round the part of the view that the mirror shows
    draw_list: int


class MirrorViews(Pass[list[MirrorView]]):
    name = "mirror views"

    def run(self, frame: Frame) -> list[MirrorView]:
        if (faces := frame.render_scene.mirror_faces()) is None:
            return []
        if (atlas := mirror_atlas(frame)).is_blank:
            self.submitter.clear_if_blank(atlas, 0)
            blur_mirrors(frame, self.submitter)
            atlas.is_blank = False
        atlas.bind_color(PASS_UNITS["sw_mirror"])
        camera, (width, height), found = frame.camera, mirror_size(frame), []
        mirrors = faces.in_view(camera)
        if frame.is_rehearsal:
            mirrors = [Mirror(np.append(-camera.forward, camera.forward @ camera.stand_in + 1), 1, (-1, -1, 1, 1))]
        for mirror in mirrors:
            view = camera.mirrored(mirror.plane, (width, height), camera.lod_scale * height / camera.size[1] / 2)
            left, bottom, right, top = mirror.window
            planes = view.window_planes(-right, bottom, -left, top)
            smallest = _SMALLEST_RADIUS / (view.projection[1, 1] * height / 2 * (view.lod_distance or 1))
            x, y, z = view.eye.tolist()
            viewer = Viewer(x, y, z, view.lod_scale, smallest=smallest, sorts=True, lod_distance=view.lod_distance)
            found.append(MirrorView(mirror, view, planes, frame.add_view(planes, viewer)))
        return found


def mirror_atlas(frame: Frame) -> Target:
    """The mirrors' pictures, one above the other."""
    width, height = mirror_size(frame)
    return frame.viewport.targets.get(("mirrors", frame.settings.quality), (width, MOST_MIRRORS * height), RGBA16F)


def blur_mirrors(frame: Frame, submitter: Submitter) -> None:
    if frame.settings.quality == "high":
        submitter.build_mipmaps(mirror_atlas(frame), _BLUR_LODS)


def mirror_size(frame: Frame) -> tuple[int, int]:
    (width, height), reduction = frame.viewport.size, 1 if frame.settings.quality == "high" else 2
    return -(-width // reduction), -(-height // reduction)
