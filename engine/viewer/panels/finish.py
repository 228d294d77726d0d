"""The Picture page: the lens, the grading and the full-screen effects."""

from engine.formats.level.schema import ELEMENTS
from engine.viewer import theme
from engine.viewer.panels.effects import effects_section
from engine.viewer.panels.elements import SingleFields
from engine.viewer.panels.views import lens_rows
from engine.viewer.panels.widgets import paragraph
from engine.viewer.session import Session

GRADING = ("exposure", "bloom", "tone", "lut", "contrast", "saturation")  # of <lighting>. The Light page has the rest


def picture_page(session: Session) -> None:
    if (contents := session.live.contents) is None:
        paragraph("No level is loaded.", theme.MUTED)
        return
    lens_rows(session)
    lighting = session.live.scene.lighting
    values = vars(lighting) | {"exposure": lighting.effective_exposure}
    SingleFields(session, "lighting", "Grading").rows(values, leaving_out=ELEMENTS["lighting"].by_name.keys() - GRADING)
    effects_section(session, contents)
