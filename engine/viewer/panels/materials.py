"""The list of materials, and the inspector of the chosen one."""

from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import Any, get_args

from slimgui import imgui

from engine.core.diagnostics import InputError, printable
from engine.core.folders import folded
from engine.core.material_schema import MAPS, Section
from engine.core.paths import SHADERS
from engine.loading.level import Level, MaterialProvenance
from engine.loading.materials.uniforms import declaration
from engine.scene.material import Material
from engine.scene.textures.texture import Image, Texture
from engine.viewer import theme
from engine.viewer.editor import IMAGE_SUFFIXES
from engine.viewer.overlays.drawing import ink
from engine.viewer.panels.editors import Emission, MaterialEditor
from engine.viewer.panels.files import Picker, files_under
from engine.viewer.panels.widgets import em, paragraph, rows_in_view, shortened_paths, title
from engine.viewer.session import Session

_LIST_ROWS = 6
_OPEN = imgui.TreeNodeFlags.DEFAULT_OPEN
_HEADINGS = {"more": "More attributes"}
_UNSET = ("automatic", None)


class MaterialsPanel:
    def __init__(self, thumbnail: Callable[[Image], int], ball: Callable[[Hashable, Material], int]) -> None:
        self._thumbnail, self._ball = thumbnail, ball
        self._emission = Emission()
        self._search = ""
        self._picker: Picker[Any] = Picker()

    def draw_list(self, session: Session, level: Level) -> None:
        imgui.set_next_item_open("list" in session.panels.shown)
        session.panels.show("list", imgui.collapsing_header(f"All materials ({len(level.provenance):,})###all")[0])
        if "list" not in session.panels.shown:
            return
        imgui.set_next_item_width(-1)
        _, self._search = imgui.input_text_with_hint("##search", "Search", self._search)
        words, edited = folded(self._search).split(), session.live.materials.edited_entries()
        found = [
            (material, provenance)
            for material, provenance in level.provenance.items()
            if all(word in folded(f"{provenance.name} {provenance.model_name}") for word in words)
        ]
        found.sort(key=lambda pair: folded(pair[1].name))
        rows, side = min(len(level.provenance), _LIST_ROWS + 0.5), em(2.4)
        pitch = side + imgui.get_style().item_spacing[1]
        imgui.begin_child("names", (0, max(rows, 1) * pitch))
        for number in rows_in_view(len(found), pitch):
            material, provenance = found[number]
            x, y = imgui.get_cursor_screen_pos()
            if imgui.selectable(f"##{number}", material is session.selection.material, size=(0, side))[0]:
                session.selection.choose(material=material)
            canvas = imgui.get_window_draw_list()
            ball = self._ball((provenance.model, provenance.model_name, provenance.name), material)
            canvas.add_image_rounded(ball, (x, y), (x + side, y + side), (0, 1), (1, 0), 0xFFFFFFFF, side / 2)
            color = theme.ERROR if material.broken else theme.EDITED if provenance.entry_name in edited else theme.TEXT
            notes = [provenance.model_name] * (provenance.model_name != provenance.name) + [
                "listed"
            ] * provenance.listed
            top = y + (side - em(2.1 if notes else 1)) / 2
            for line, (text, shade) in enumerate(((provenance.name, color), (", ".join(notes), theme.MUTED))):
                canvas.add_text((x + side + em(0.5), top + em(1.1) * line), ink(shade), printable(text[:200]))
        imgui.end_child()

    def draw_material(self, session: Session, level: Level, material: Material) -> None:
        provenance = level.provenance[material]
        title(provenance.name, theme.ERROR if material.broken else theme.TEXT)
        editor = MaterialEditor(session.editor, session.live.materials, material, provenance, self._emission)
        if editor.uniform_names and imgui.collapsing_header("Uniforms", flags=_OPEN)[0]:
            editor.uniforms()
        first, *others = get_args(Section)
        if imgui.collapsing_header(first.title(), flags=_OPEN)[0]:
            editor.section(first)
        if imgui.collapsing_header("Shader and images", flags=_OPEN)[0]:
            self._files(editor, level, material, provenance)
        for section in others:
            if imgui.collapsing_header(_HEADINGS.get(section, section.title()))[0]:
                editor.section(section)
        if imgui.collapsing_header("Why it looks so")[0]:
            for sentence in provenance.sentences:
                paragraph(shortened_paths(sentence, level.root))
            if not provenance.listed:
                paragraph(f"To give it a shader, list it and write shaders/{provenance.name}.fs.", theme.MUTED)
            _variant(session, material)

    def _files(self, editor: MaterialEditor, level: Level, material: Material, provenance: MaterialProvenance) -> None:
        def pick(
            name: str, current: str, options: Callable[[], list[tuple[str, Any]]], is_uniform: bool = False
        ) -> None:
            with editor.row(name, is_uniform=is_uniform):
                chosen = self._picker.draw("##", current, lambda: [_UNSET, *options()])
            if chosen:
                editor.change(name, chosen[0], is_uniform=is_uniform)

        own = [path.stem for path in reversed(provenance.shader) if path.stem != "default"]
        pick("shader", own[0] if own else "default", lambda: _shaders(level.root))
        pick("animation", provenance.animation or "none", lambda: _animations(level))
        textures = {name: getattr(material, name) for name in ("texture", *MAPS)}
        for name in editor.sampler_names:
            kind: Any = declared.type if (declared := declaration(material.shader, name)) else "sampler2D"
            textures[name] = material.uniforms.texture(name, kind) if name in material.uniforms else None
        unused = [name for name in MAPS if textures[name] is None]
        images = partial(files_under, level.root, IMAGE_SUFFIXES)
        for name, texture in textures.items():
            if name not in unused:
                pick(name, _file_name(texture), images, name not in MAPS)
            if texture:
                self._preview(texture.image)
        if unused and imgui.tree_node("Other maps", imgui.TreeNodeFlags.NO_TREE_PUSH_ON_OPEN):
            for name in unused:
                pick(name, "none", images)

    def _preview(self, image: Image) -> None:
        layers, height, width = image.shape
        side = em(3.5) / max(width, height)
        imgui.set_cursor_pos_x(em(8))
        imgui.image(self._thumbnail(image), (max(width * side, em(0.5)), max(height * side, em(0.5))))
        imgui.same_line()
        paragraph(f"{width} x {height}" + f" x {layers}" * (layers > 1), theme.MUTED)


def _file_name(texture: Texture | None) -> str:
    return "none" if texture is None else texture.image.path.name if texture.image.path else "generated"


def _shaders(root: Path) -> list[tuple[str, str]]:
    names = (path.stem for folder in (root / "shaders", root, SHADERS) for path in sorted(folder.glob("*.[vf]s")))
    return [(name, name) for name in dict.fromkeys(names)]


def _animations(level: Level) -> list[tuple[str, str]]:
    played = {provenance.animation for provenance in level.provenance.values() if provenance.animation}
    return [(name, name) for name in sorted(played | {group.name for group in level.leftovers.animations})]


def _variant(session: Session, material: Material) -> None:
    try:
        defines = session.renderer.variant(session.live.scene, material).defines
    except (InputError, KeyError, ValueError):
        paragraph("Nothing is drawn with it.", theme.MUTED)
        return
    paragraph(f"Defines: {' '.join(defines) or 'none'}", theme.MUTED)
    if imgui.button("Assembled source"):
        session.panels.show("source")
