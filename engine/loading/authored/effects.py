"""From an `<effect>` to a PostEffect. A fault in one is reported, and leaves the picture without it."""

from pathlib import Path
from typing import Any

from engine.core.diagnostics import InputError, did_you_mean
from engine.core.paths import EFFECT_SHADERS
from engine.formats.level.reader import Entry, LevelFile
from engine.formats.level.schema import MAX_EFFECTS
from engine.formats.material_xml import SAMPLER_TYPES, UniformEntry, parse_uniform
from engine.formats.text.xml_document import shortened
from engine.loading.assets.images import Images
from engine.loading.context import Context
from engine.loading.materials.uniforms import declaration, resolve_uniform
from engine.scene.post.effect import PostEffect, bundled_effects
from engine.scene.shader import Shader
from engine.shading.effects import EFFECT_UNIFORMS, load_effect
from engine.shading.stage import UserStage


class LevelEffects:
    """A load reads the effects' files. After it, an edit that only changes numbers or the order needs none."""

    def __init__(self) -> None:
        self._loaded: dict[Entry, PostEffect | None] = {}

    def of(self, file: LevelFile, context: Context | None) -> tuple[list[PostEffect | None], bool]:
        """None for a broken one. Also whether they are what a load would give. `context` is None after the load."""
        entries = file.all("effect")
        if len(entries) > MAX_EFFECTS:
            raise InputError(file.path, entries[MAX_EFFECTS].line, f"a level has at most {MAX_EFFECTS} effects")
        if context:
            self._loaded = {entry: _read(entry, file.path, context) for entry in entries}
        found = [self._loaded[entry] if entry in self._loaded else self._edited(entry) for entry in entries]
        is_exact = all(effect or entry in self._loaded for entry, effect in zip(entries, found, strict=True))
        return found, is_exact

    def _edited(self, entry: Entry) -> PostEffect | None:
        alike = (pair for pair in self._loaded.items() if pair[0].values["shader"] == entry.values["shader"])
        return next(filter(None, (effect and _with_numbers(effect, before, entry) for before, effect in alike)), None)


def _read(entry: Entry, level: Path, context: Context) -> PostEffect | None:
    try:
        stage = _stage(_find(entry, level, context), context)
        return PostEffect(stage, _uniforms(entry, stage, level, context), entry.values.get("stage", "finished"))
    except InputError as error:
        (context.errors if context.tolerant else context.report).extend(error.diagnostics)
        return None


def _with_numbers(loaded: PostEffect, before: Entry, entry: Entry) -> PostEffect | None:
    """The effect of `before` with the numbers of `entry`, or None where only a load can tell what those mean."""
    texts, uniforms = {each.values["name"]: each.values for each in before.children}, {}
    for written in (child.values for child in entry.children):
        name = written["name"]
        if texts.get(name) == written and name in loaded.uniforms:
            uniforms[name] = loaded.uniforms[name]
        elif (declared := loaded.shader.uniforms.get(name)) and declared.type not in SAMPLER_TYPES:
            uniforms[name] = parse_uniform(written["value"], declared.type, declared.array_size or 1)
        if uniforms.get(name) is None:
            return None
    return PostEffect(loaded.shader, uniforms, entry.values.get("stage", "finished"))


def _find(entry: Entry, level: Path, context: Context) -> Path:
    written, search = entry.values["shader"], context.search
    stem = written[:-3] if written.lower().endswith(".fs") else written
    name = f"{stem}.fs"
    own = search.file(name, level) or search.shader(name) or search.shader(f"effects/{name}")
    if found := own or search.folders.find(EFFECT_SHADERS, name):
        return found
    known = (*bundled_effects(), *(path.stem for folder in search.shader_folders for path in folder.glob("*.fs")))
    hint = did_you_mean(stem, known) or f"; put it in '{search.shader_folders[0]}'"
    raise InputError(level, entry.line, f"there is no {shortened(name)}, so the effect is left out{hint}")


def _stage(path: Path, context: Context) -> UserStage:
    folders = context.search.shader_folders

    def read(_: object, others: set[Path]) -> UserStage | InputError:
        """A fault is a reading too, or the cache would give the last good one in its place."""
        try:
            return load_effect(path, folders, others)
        except InputError as error:
            return InputError.of(error.diagnostics)

    stage = context.cache.read(("effect", folders), path, context.report, read)
    if isinstance(stage, InputError):
        raise InputError.of(stage.diagnostics)
    return stage


def _uniforms(entry: Entry, stage: UserStage, level: Path, context: Context) -> dict[str, Any]:
    shader, images, found = Shader(fragment=stage), Images(context), dict[str, Any]()
    for child in entry.children:
        written: dict[str, Any] = {**child.values, "type": None}
        uniform = UniformEntry(**written, path=level, line=child.line or 1)
        name = uniform.name
        if name in EFFECT_UNIFORMS:
            context.report.warn(level, child.line, f"the engine sets '{name}'; give yours another name")
        elif name in found:
            context.report.warn(level, child.line, f"'{name}' is set twice; the first is used")
        elif declaration(shader, name) is None:
            hint = did_you_mean(name, stage.uniforms) or "; declare it there, or remove this line"
            context.report.warn(
                level, child.line, f"there is no uniform '{shortened(name)}' in {stage.path.name}{hint}"
            )
        elif (value := resolve_uniform(uniform, "entry", shader, images, context)[0]) is not None:
            found[name] = value
    return found
