"""The list of materials, and the inspector of the chosen one."""

from slimgui import imgui

from engine.core.diagnostics import InputError
from engine.core.folders import folded
from engine.loading.level import Level
from engine.scene.material import Material
from engine.viewer import theme
from engine.viewer.panels.editors import MaterialEditor
from engine.viewer.panels.widgets import em, list_row, paragraph, rows_in_view, shortened_paths
from engine.viewer.session import Session

_LIST_ROWS = 8
_OPEN = imgui.TreeNodeFlags.DEFAULT_OPEN


class MaterialsPage:
    def __init__(self) -> None:
        self._search = ""

    def draw(self, session: Session) -> None:
        if (level := session.live.level) is None:
            paragraph("There are no materials.", theme.MUTED)
            return
        imgui.set_next_item_open("list" in session.panels.shown)
        session.panels.show("list", imgui.collapsing_header(f"All materials ({len(level.provenance):,})###all")[0])
        if "list" in session.panels.shown:
            self._list(session, level)
        if session.selection.material:
            _inspect(session, level, session.selection.material)
        else:
            paragraph("Click a surface, or a name in the list.", theme.MUTED)

    def _list(self, session: Session, level: Level) -> None:
        imgui.set_next_item_width(-1)
        _, self._search = imgui.input_text_with_hint("##search", "Search", self._search)
        words = folded(self._search).split()
        found = [
            (material, provenance)
            for material, provenance in level.provenance.items()
            if all(word in folded(f"{provenance.name} {provenance.model_name}") for word in words)
        ]
        found.sort(key=lambda pair: folded(pair[1].name))
        rows = min(len(level.provenance), _LIST_ROWS + 0.5)
        imgui.begin_child("names", (0, max(rows, 1) * imgui.get_text_line_height_with_spacing()))
        for number in rows_in_view(len(found)):
            material, provenance = found[number]
            is_edited = any(setting.belongs_to(provenance) for setting in session.live.edits.pending)
            color = theme.ERROR if material.broken else theme.EDITED if is_edited else theme.TEXT
            if list_row(number, provenance.name, material is session.selection.material, color):
                session.selection.choose(material)
            notes = [provenance.model_name] * (provenance.model_name != provenance.name) + [
                "listed"
            ] * provenance.listed
            if notes:
                imgui.same_line(spacing=em(0.7))
                paragraph(", ".join(notes), theme.MUTED, -1)
        imgui.end_child()


def _inspect(session: Session, level: Level, material: Material) -> None:
    provenance = level.provenance[material]
    imgui.push_font(None, theme.FONT_SIZE * 1.3)
    paragraph(provenance.name, theme.ERROR if material.broken else theme.TEXT)
    imgui.pop_font()
    if spot := session.selection.spot:
        where = ", ".join(f"{value + 0.0:.4g}" for value in spot.point.round(4))
        detail = f"LOD {spot.level}" + f" of 0 to {spot.levels - 1}" * (spot.levels > 1)
        paragraph(f"Object {spot.object_name or '(unnamed)'}, {detail}, at {where}", theme.MUTED)
    if folded(provenance.name) == "default":
        paragraph("The 'default' entry also serves every material that does not say otherwise.", theme.WARNING)

    editor = MaterialEditor(session.live, material, provenance)
    if editor.uniform_names and imgui.collapsing_header("Uniforms", flags=_OPEN)[0]:
        editor.uniforms()
    if imgui.collapsing_header("Surface", flags=_OPEN)[0]:
        editor.surface()
    if imgui.collapsing_header("Why it looks so", flags=_OPEN)[0]:
        for sentence in provenance.sentences:
            paragraph(shortened_paths(sentence, level.root))
        if not provenance.listed:
            paragraph(f"To give it a shader, list it and write shaders/{provenance.name}.fs.", theme.MUTED)
        _variant(session, material)
    if imgui.collapsing_header("More attributes")[0]:
        editor.rarer_attributes()


def _variant(session: Session, material: Material) -> None:
    try:
        defines = session.renderer.variant(session.live.scene, material).defines
    except (InputError, KeyError, ValueError):
        paragraph("Nothing is drawn with it.", theme.MUTED)
        return
    paragraph(f"Defines: {' '.join(defines) or 'none'}", theme.MUTED)
    if imgui.button("Assembled source"):
        session.panels.show("source")
