"""A .blend file as the GLB that Blender exports from it. The export is kept until a file that it came from changes."""

import base64
import contextlib
import hashlib
import json
import os
import tempfile
import time
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from engine.core.diagnostics import InputError, Report
from engine.core.files import file_stamp, read_bytes, replacing
from engine.core.user_cache import cache_folder, trim
from engine.formats.limits import (
    BLENDER_SECONDS,
    BLENDER_SILENT_SECONDS,
    MAX_MODEL_BYTES,
    MAX_PLACED_PRIMITIVES,
    is_placeable,
)
from engine.formats.models.blend.program import find_blender
from engine.formats.models.child import run_child
from engine.formats.models.colors import srgb_of
from engine.formats.models.gltf.reader import decode_gltf
from engine.formats.models.model import Model, Node
from engine.formats.text.decoding import parse_number

_SCRIPT = Path(__file__).with_name("export.py")
_SIGNATURES = (b"BLENDER", b"\x1f\x8b", b"\x28\xb5\x2f\xfd")  # plain, gzip and Zstandard
_SUFFIX = ".exported"
_MAX_CACHE_BYTES = 4 << 30

# What the script says of an export: the other `files` that it read, its `warnings`, and `instances` of objects.
Notes = dict[str, Any]


def read_blend(path: Path, report: Report, blender: Path | None = None) -> Model:
    _check_signature(path)
    program = find_blender(blender, path)
    entry = cache_folder("blender") / (hashlib.sha256(os.fsencode(path.absolute())).hexdigest()[:32] + _SUFFIX)
    if not (exported := _load(entry, path, program)):
        began = time.time_ns()
        exported = _export(path, program)
        with contextlib.suppress(OSError, InputError):
            _store(entry, path, program, began, *exported)
    notes, glb = exported
    for warning in notes["warnings"]:
        report.warn(path, None, warning)
    model = decode_gltf(glb, path, report)
    nodes = tuple(_with_instances(_with_collections(node), notes["instances"], path) for node in model.nodes)
    # Only faces with no material have no alpha mode. Blender shows both their sides, in its default grey.
    materials = tuple(
        material if material.alpha else replace(material, color=srgb_of((0.8, 0.8, 0.8)), two_sided=True)
        for material in model.materials
    )
    return replace(model, nodes=nodes, materials=materials, files=tuple(map(Path, notes["files"])))


def _check_signature(path: Path) -> None:
    try:
        if not path.is_file():
            read_bytes(path, 0)  # raises, with the reason
        with path.open("rb") as file:
            start = file.read(32)
    except OSError as error:
        raise InputError(path, None, f"cannot read the file: {str(error.strerror).lower()}") from None
    if not start.startswith(_SIGNATURES):
        is_pointer = start.startswith(b"version https://git-lfs")
        cause = "this is a Git LFS pointer; run 'git lfs pull'" if is_pointer else "this is not a Blender file"
        raise InputError(path, None, cause)


def _with_collections(node: Node) -> Node:
    """The script hands them over as a custom property."""
    extras = dict(node.extras)
    names = extras.pop("shadewright_collections", None)
    return replace(node, extras=extras, collections=tuple(names.split("\n"))) if isinstance(names, str) else node


def _with_instances(node: Node, placed: dict[str, str], path: Path) -> Node:
    if node.name not in placed:
        return node
    matrices = np.frombuffer(base64.b64decode(placed[node.name]), "<f4").reshape(-1, 4, 4).astype(np.float64)
    if len(matrices) > MAX_PLACED_PRIMITIVES or not is_placeable(matrices):
        cause = f"has an instance at NaN, or more than the limit of {MAX_PLACED_PRIMITIVES:,}"
        raise InputError(path, None, f"'{node.name}' {cause}")
    return replace(node, instances=matrices)


def _export(path: Path, program: Path) -> tuple[Notes, bytes]:
    size = (file_stamp(path) or (0, 0, 0))[2]
    patience = parse_number(os.environ.get("SHADEWRIGHT_BLENDER_TIMEOUT", "")) or BLENDER_SILENT_SECONDS + size / 2e6
    # Blender has a Python of its own, which ours must not leak into.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "VIRTUAL_ENV"))}
    if os.name == "posix":  # a Blender that uses the system's Python looks for it on PATH
        environment["PATH"] = os.defpath + os.pathsep + environment.get("PATH", "")
    with _scratch_folder() as name:
        glb, script = Path(name, "scene.glb"), Path(name, _SCRIPT.name)
        script.write_bytes(_SCRIPT.read_bytes())
        command: list[str | Path] = [program, "--background", "--factory-startup", "--disable-autoexec", "-noaudio"]
        command += [path.absolute(), "--python-exit-code", "1", "--python", script, "--", glb]
        try:
            outcome = run_child(command, patience, max(patience, BLENDER_SECONDS), environment)
        except OSError as error:
            raise InputError(path, None, f"cannot start Blender at '{program}': {error.strerror}") from None
        if outcome.status is None:
            advice = "if the scene really takes that long, set SHADEWRIGHT_BLENDER_TIMEOUT to more seconds"
            raise InputError(
                path, None, f"Blender hung, and was stopped (it may be silent for {patience:.0f} s); {advice}"
            )
        if not (notes := glb.with_suffix(".json")).is_file():
            cause = outcome.line_after("Export failed:") or outcome.line_after("Error:")
            ending = "it crashed" if outcome.status not in (0, 1) else f"'{program}' wrote nothing"
            advice = "check that it opens in this Blender, or name another with --blender"
            raise InputError(path, None, f"Blender could not export the file ({cause or ending}); {advice}")
        return json.loads(notes.read_bytes()), read_bytes(glb, MAX_MODEL_BYTES)


def _scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    """In the cache where possible, since a sandboxed Blender has a /tmp of its own."""
    try:
        (parent := cache_folder("blender-scratch").absolute()).mkdir(mode=0o700, parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True)
    except OSError:
        return tempfile.TemporaryDirectory(ignore_cleanup_errors=True)


def _stamps(path: Path, program: Path, notes: Notes) -> list[list[int]]:
    return [list(file_stamp(Path(file)) or ()) for file in (path, program, _SCRIPT, *notes["files"])]


def _load(entry: Path, path: Path, program: Path) -> tuple[Notes, bytes] | None:
    """An entry is a checksum, a line of JSON and the GLB."""
    try:
        with entry.open("rb") as file:
            checksum, line = file.read(4), file.readline()
            notes = json.loads(line)
            if notes["stamps"] != _stamps(path, program, notes):
                return None
            glb = file.read()
        os.utime(entry)
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return (notes, glb) if checksum == _checksum(line, glb) else None


def _store(entry: Path, path: Path, program: Path, began: int, notes: Notes, glb: bytes) -> None:
    line = json.dumps(notes | {"stamps": _stamps(path, program, notes)}).encode() + b"\n"
    if any(stamp.may_be_newer_than(began) for file in (path, *notes["files"]) if (stamp := file_stamp(Path(file)))):
        return  # saved again during the export
    entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(entry) as file:
        file.writelines([_checksum(line, glb), line, glb])
    trim(entry.parent, _SUFFIX, _MAX_CACHE_BYTES)


def _checksum(line: bytes, glb: bytes) -> bytes:
    return zlib.crc32(glb, zlib.crc32(line)).to_bytes(4, "little")
