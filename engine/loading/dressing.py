"""The materials of decals and particles, and the limits on how many of them a level has."""

from collections.abc import Sequence
from pathlib import Path

from engine.core.diagnostics import InputError
from engine.formats.level.reader import LevelFile
from engine.formats.level.rows import FileName
from engine.formats.level.schema import MAX_DECALS, MAX_EMITTERS, MAX_PARTICLES
from engine.formats.models.model import ImageReference, ModelMaterial
from engine.loading.assets.images import root_name
from engine.loading.context import Context
from engine.loading.materials.resolve import Materials
from engine.scene.dressing.particles import Particles
from engine.scene.material import Material


def dressing_material(
    materials: Materials, image: FileName | None, name: str, level: Path, line: int | None, context: Context
) -> Material:
    """It is named after its image, as a model's material is after its texture, and so material.xml applies."""
    texture = ImageReference(image.name, level, image.line) if image else None
    described = ModelMaterial(name or (root_name(texture) if texture else ""), texture=texture)
    material = materials.get(described, level, 0, has_vertex_colors=True, has_vertex_alpha=False)
    provenance = materials.provenance[material]
    if name and not provenance.listed:
        context.report.warn(level, line, f"material.xml has no entry '{name}'")
    if provenance.entry and any(not stage.is_hook for stage in material.shader.stages):
        cause = f"decals and particles take a `surface` hook and no whole stage, so '{material.name}' is drawn without"
        context.report.warn(level, line, f"{cause} its shader")
    return material


def check_counts(file: LevelFile, emitters: Sequence[Particles]) -> None:
    """Raises InputError at the element that passes a limit."""
    for tag, what, most in ("decal", "decals", MAX_DECALS), ("particles", "emitters", MAX_EMITTERS):
        if len(entries := file.all(tag)) > most:
            raise InputError(file.path, entries[most].line, f"a level has at most {most:,} {what}; this is one more")
    total = 0
    for entry, emitter in zip(file.all("particles"), emitters, strict=True):
        if (total := total + emitter.emission.count) > MAX_PARTICLES:
            cause = f"this brings the level to {total:,} particles, over the limit of {MAX_PARTICLES:,}"
            raise InputError(file.path, entry.line, f"{cause}; lower a count")
