"""The opaque and cut-out surfaces of the camera's view."""

from engine.render.drawing.draw_lists import ALL_QUEUES
from engine.render.frame import Frame, Pass
from engine.render.materials.flags import Queue
from engine.render.materials.mesh_pass import COLOR, WIREFRAME
from engine.render.passes.sort import Sort


class LitSurfaces(Pass[None]):
    """Automatic exposure meters what this draws, so mirrors are then drawn too, as yet with no mirror image."""

    name = "lit surfaces"

    def run(self, frame: Frame) -> None:
        queues = (Queue.LIT, Queue.MIRROR) if frame.render_scene.auto_exposure else (Queue.LIT,)
        self.submitter.use_target(frame.picture)
        self.submitter.use_view(frame.camera)
        self.submitter.draw(frame.of(Sort).runs(0, *queues), COLOR)


class UnlitSurfaces(Pass[None]):
    """Their colours must come through tone mapping unchanged, so they are drawn once the exposure is known."""

    name = "unlit surfaces"

    def run(self, frame: Frame) -> None:
        self.submitter.use_target(frame.picture)
        self.submitter.draw(frame.of(Sort).runs(0, Queue.UNLIT), COLOR)
        if frame.settings.debug == "wireframe":
            self.submitter.draw(frame.of(Sort).runs(0, *ALL_QUEUES), WIREFRAME)


class Decals(Pass[None]):
    """They blend onto the solid surfaces, whose triangles they repeat, a layer at a time."""

    name = "decals"

    def run(self, frame: Frame) -> None:
        if runs := frame.of(Sort).runs(0, Queue.DECAL):
            self.submitter.use_target(frame.picture)
            self.submitter.draw(runs, COLOR)
