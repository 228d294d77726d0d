"""Reads a model of any format."""

from pathlib import Path

from engine.core.diagnostics import InputError, Report
from engine.formats.models.model import Model

MODEL_SUFFIXES: tuple[str, ...] = (".obj", ".ac", ".gltf", ".glb")


def read_model(path: Path, report: Report, blender: Path | None = None) -> Model:
    """A file with no faces gives a model with no objects. `blender` is the program that opens a .blend file."""
    suffix = path.suffix.lower()
    if suffix == ".obj":
        from engine.formats.models.obj.reader import read_obj as read
    elif suffix == ".ac":
        from engine.formats.models.ac3d.reader import read_ac3d as read
    elif suffix in (".gltf", ".glb"):
        from engine.formats.models.gltf.reader import read_gltf as read
    else:
        known = ", ".join(MODEL_SUFFIXES)
        raise InputError(path, None, f"'{path.suffix or path.name}' is not a model format; export it as one of {known}")
    try:
        return read(path, report)
    except MemoryError:
        raise InputError(path, None, "there is not enough memory for this model; split it or simplify it") from None
