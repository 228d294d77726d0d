"""Saves edits to material.xml: whole or not at all, with the same picture, and on top of what is in the file now."""

import copy
import dataclasses
import os
import secrets
from pathlib import Path
from typing import Any

import numpy as np

from engine.core.diagnostics import InputError
from engine.core.files import read_bytes, replacing, write_bytes
from engine.editing.material_edits import Edits
from engine.editing.material_text import NEW_TABLE, TableText
from engine.formats.text.decoding import MAX_TEXT_BYTES
from engine.loading.level import Level, LevelLoader, MaterialProvenance
from engine.loading.materials.uniforms import declaration
from engine.scene.material import Material
from engine.scene.texture import Texture

_NOT_SAVED = "nothing was saved"


def save_edits(loader: LevelLoader, edits: Edits) -> Path:
    """Returns the file. When it raises InputError, the file is as it was. `edits` is left alone either way."""
    path = loader.load(tolerant=True).material_file
    original = _content(path)
    text = TableText(NEW_TABLE if original is None else original, path)
    wanted = loader.load(tolerant=True)  # after the reading, so that it is no older than the text
    shown = Edits()
    shown.pending = dict(edits.pending)
    if overtaken := shown.show_in(wanted):
        entry, name, _ = overtaken[0]
        raise InputError(path, None, f"'{name}' of '{entry}' was changed outside meanwhile, so {_NOT_SAVED}")

    for setting, edit in shown.pending.items():
        if setting.is_uniform:
            entry_of = next(filter(setting.belongs_to, wanted.provenance.values())).entry
            old = entry_of.uniforms.get(setting.name) if entry_of else None
            keeps_type = old is not None and old.type in (None, edit.glsl_type)
            text.set_uniform(setting.entry, setting.name, edit.value, None if keeps_type else edit.glsl_type)
        else:
            text.set_attribute(setting.entry, setting.name, edit.value)
    trial = _load_with(loader, path, text)
    if _pin_fallbacks(text, wanted, trial):
        trial = _load_with(loader, path, text)
    _check_same_picture(wanted, trial)

    with replacing(path) as file:
        file.write(text.encoded())
        file.flush()
        if _content(path) != original:
            raise InputError(path, None, f"the file changed while it was being saved, so {_NOT_SAVED}; save again")
    return path


def _content(path: Path) -> bytes | None:
    return read_bytes(path, MAX_TEXT_BYTES) if path.exists() else None


def _load_with(loader: LevelLoader, path: Path, text: TableText) -> Level:
    """The level as it would load after the save. The draft lies beside the file, so every name is found alike."""
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(path, None, f"the file is read-only, so {_NOT_SAVED}; make it writable")
    draft = path.with_name(f".material.{secrets.token_hex(4)}.tmp")
    try:
        write_bytes(draft, text.encoded())
    except InputError as error:
        raise InputError(path, None, error.diagnostics[0].message) from None
    try:
        other = copy.copy(loader)  # it shares what has been read
        other.options = dataclasses.replace(loader.options, materials=draft)
        return other.load(tolerant=True)
    finally:
        draft.unlink()


def _pairs(wanted: Level, trial: Level) -> list[tuple[Material, MaterialProvenance, Material, MaterialProvenance]]:
    if [r.name for r in wanted.provenance.values()] != [r.name for r in trial.provenance.values()]:
        raise InputError(wanted.material_file, None, f"the level changed meanwhile, so {_NOT_SAVED}; save again")
    return [(*one, *other) for one, other in zip(wanted.provenance.items(), trial.provenance.items(), strict=True)]


def _pin_fallbacks(text: TableText, wanted: Level, trial: Level) -> bool:
    """A listed material takes the shader and the image with its name, so a new entry names those that it had."""
    pinned = False
    for _, before, _, after in _pairs(wanted, trial):
        if before.listed or not after.listed:
            continue
        if before.shader != after.shader:
            inherited = before.default_entry and before.default_entry.attributes.get("shader")
            text.set_attribute(before.name, "shader", inherited or "default")
            pinned = True
        if before.texture not in (after.texture, before.model) and before.texture:
            text.set_uniform(before.name, "texture", _relative(before.texture, wanted.material_file.parent))
            pinned = True
    return pinned


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return path.resolve().as_posix()


def _check_same_picture(wanted: Level, trial: Level) -> None:
    for material, before, loaded, after in _pairs(wanted, trial):
        pairs = {
            field.name: (getattr(material, field.name), getattr(loaded, field.name))
            for field in dataclasses.fields(material)
        }
        del pairs["uniforms"]
        for name in {*material.uniforms, *loaded.uniforms}:
            if declaration(material.shader, name):
                pairs[name + " uniform"] = material.uniforms.get(name), loaded.uniforms.get(name)
        if changed := next((name for name, pair in pairs.items() if not _same(*pair)), None):
            if before.texture != after.texture:
                missing = after.texture_source.endswith("default")
                cause = f"listing '{before.name}' would give it the image {after.texture}"
                remedy = "supply its missing image" if missing else "rename that image, or write the entry by hand"
            else:
                cause, remedy = f"saving would change the {changed} of '{before.name}'", "edit the file by hand"
            raise InputError(
                wanted.material_file, after.entry_line if before.listed else None, f"{cause}, so {_NOT_SAVED}; {remedy}"
            )


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, Texture) and isinstance(other, Texture) and one.image is not other.image:
        # One file under two spellings of its path is read twice.
        return (
            np.array_equal(one.image.pixels, other.image.pixels)
            and dataclasses.replace(one, image=other.image) == other
        )
    return bool(one == other)
