"""The depth of the solid surfaces, for the passes that work on the screen before those are lit."""

from engine.gpu.targets import Target
from engine.render.drawing.draw_lists import SOLID_QUEUES
from engine.render.drawing.submit import Submitter
from engine.render.frame import Frame
from engine.render.materials.mesh_pass import PREPASS
from engine.render.passes.sort import Sort


def solid_depths(frame: Frame, submitter: Submitter) -> Target:
    """They are drawn for the first pass of a frame that asks."""
    if not frame.solid_depths:
        frame.solid_depths = frame.viewport.targets.get("prepass", frame.viewport.size, None, depth=True)
        submitter.use_target(frame.solid_depths)
        submitter.clear()
        submitter.use_view(frame.camera)
        submitter.draw(frame.of(Sort).runs(0, *SOLID_QUEUES), PREPASS)
    return frame.solid_depths
