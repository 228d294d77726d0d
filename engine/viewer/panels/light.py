"""The Light page: the sun, the sky, the fog and the kind of light, under the names that the level file uses."""

import dataclasses
import math

from engine.editing.level_edits import rounded
from engine.formats.level.looks import SWITCH
from engine.formats.level.schema import LEVEL
from engine.scene.environment import Sun
from engine.viewer import theme
from engine.viewer.panels import fields
from engine.viewer.panels.elements import SingleFields
from engine.viewer.panels.finish import GRADING
from engine.viewer.panels.widgets import paragraph
from engine.viewer.session import Session


def light_page(session: Session) -> None:
    if session.live.level is None:
        paragraph("No level is loaded.", theme.MUTED)
        return
    scene = session.live.scene
    _sun(session)
    idle = ("zenith", "horizon", "ground", "clouds") if scene.sky.image else ("rotation",)
    SingleFields(session, "sky").rows(vars(scene.sky), leaving_out=idle)
    _fog(session)
    SingleFields(session, "lighting").rows(vars(scene.lighting), leaving_out=GRADING)
    SingleFields(session, "level").rows({name: getattr(scene, name) for name in LEVEL.by_name if name != "version"})


def _sun(session: Session) -> None:
    element, layers = SingleFields(session, "sun"), session.live.workspace.layers
    # A sun of intensity 0 is not in the scene, but its other values are still in the file.
    written = layers.values(element.node) if element.node else {}
    inherits = {"inherit": written.pop("inherit")} if "inherit" in written else {}
    sun = session.live.scene.effective_sun or dataclasses.replace(Sun(**written), intensity=0)
    x, y, z = sun.direction
    bearing, height = math.degrees(math.atan2(x, z)), math.degrees(math.atan2(y, math.hypot(x, z)))
    turned = fields.slider(element.named("bearing", "direction"), bearing, -180, 180, "%.0f")
    raised = fields.slider(element.named("height", "direction"), height, -20, 89, "%.0f")
    if turned is not None or raised is not None:
        bearing, height = (
            math.radians(bearing if turned is None else turned),
            math.radians(height if raised is None else raised),
        )
        level = math.cos(height)
        element.set({"direction": rounded((math.sin(bearing) * level, math.sin(height), math.cos(bearing) * level))})
    element.rows(vars(sun) | ({} if layers.look else inherits), leaving_out=("direction",))


def _fog(session: Session) -> None:
    element, fog, editor = SingleFields(session, "fog"), session.live.scene.fog, session.editor
    if fields.switch(element.named("on", "end"), fog is not None) is not None:
        with editor.attempt():
            if element.node and fog:
                editor.edits.remove(element.node, "removing the fog")
            elif element.node:
                editor.edits.reset(element.node, SWITCH)
            else:
                editor.edits.set_surroundings("fog", {"end": float(f"{2 * session.controls.level_size:.2g}")})
    elif fog:
        element.rows(vars(fog), limits={"start": (0, fog.end * 0.99), "end": (fog.start * 1.01 + 1e-3, fields.LARGEST)})
