"""Opens a stage, says what went wrong in its layers, and lists their files."""

import codecs
import contextlib
import os
import re
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from pxr import Sdf, Tf, Usd

from engine.core.diagnostics import InputError, Report
from engine.formats.limits import MAX_MODEL_BYTES
from engine.formats.models.usd.shading.materialx import materialx_layer
from engine.formats.models.usd.source import Source
from engine.formats.text.decoding import read_text

_MOST_MENDING_ROUNDS, _MOST_ERRORS = 32, 50
_UNREADABLE = "this is no USD file, or it is cut short or corrupt"
_MARKS = (b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")
_PARSE_ERROR = re.compile(r"([^\n]+?):(\d+):\d+: (.*)", re.DOTALL)
_SITE = re.compile(r"@([^@]+)@(?:,@anon:[^@]*@)?(?:<([^>]*)>)?")
_NETWORK = re.compile(r"[a-zA-Z][\w+.-]+:/")


def open_stage(path: Path, report: Report) -> Source:
    """With every payload loaded, and the variants that the layers select."""
    name, stand_ins = os.path.abspath(path), dict[str, Any]()  # noqa: PTH100  # `resolve` would follow a link
    try:
        root = _decoded(name) or Sdf.Layer.FindOrOpen(name)
        stage = Usd.Stage.Open(root) if root else None
        for _ in range(_MOST_MENDING_ROUNDS):
            if not (stage and stage.GetCompositionErrors() and _mend(stage, stand_ins, report)):
                break
            stage = Usd.Stage.Open(root)
    except Tf.ErrorException as error:
        raise _refusal(path, name, error) from None
    if not stage:
        raise InputError(path, None, _UNREADABLE)
    source = Source(path, stage, report, {layer.identifier: Path(file) for file, layer in stand_ins.items() if layer})
    # A layer that is missing for a thousand prims is one fault.
    faults = {
        re.sub(r"(introduced by @[^<]*)<.*", r"\1", text): text
        for text in sorted(map(str, stage.GetCompositionErrors()), reverse=True)
    }
    for fault in sorted(faults.values())[:_MOST_ERRORS]:
        if not any(name in fault for name, layer in stand_ins.items() if layer is None):  # those are reported
            report.warn(*_explained(source, fault))
    return source


def layer_files(source: Source) -> tuple[Path, ...]:
    """Every layer that was read or is named, so that one which is missing or broken is watched too."""
    layers = [layer for layer in source.stage.GetUsedLayers() if layer.realPath or not layer.anonymous]
    names = [layer.identifier for layer in layers] + [name for layer in layers for _, name in _dependencies(layer)]
    files = dict.fromkeys(map(source.file_of, names))
    return tuple(file for file in files if file != source.path and not str(file).startswith("anon:"))


def _dependencies(layer: Any) -> Iterator[tuple[str, str]]:
    """The layers that it names: each as written, and by its full path."""
    for written in filter(None, layer.GetCompositionAssetDependencies()):
        if written.startswith("anon:"):
            yield written, written
        elif not _NETWORK.match(written) and "`" not in written:  # backticks hold an expression
            yield written, str(Path(layer.realPath).parent / layer.ComputeAbsolutePath(written))


def _mend(stage: Any, stand_ins: dict[str, Any], report: Report) -> bool:
    """Makes a layer in memory of each file that the library refused, or says why not. Returns whether it made any."""
    known, faults = sum(map(bool, stand_ins.values())), "".join(set(map(str, stage.GetCompositionErrors())))
    for layer in stage.GetUsedLayers():
        for written, name in list(_dependencies(layer)):
            is_materialx = name.lower().endswith(".mtlx")
            if name not in stand_ins and f"{Path(name).name}@" in faults and Path(name).is_file():
                try:
                    if made := materialx_layer(Path(name)) if is_materialx else _decoded(name):
                        stand_ins[name] = made
                    elif not Sdf.Layer.FindOrOpen(name):
                        raise InputError(Path(name), None, _UNREADABLE)
                except (InputError, Tf.ErrorException) as error:
                    stand_ins[name] = None
                    for fault in _refusal(Path(name), name, error).diagnostics:
                        report.warn(fault.path, fault.line, f"{fault.message}; the layer is left out")
            if is_materialx and stand_ins.get(name):
                layer.UpdateCompositionAssetDependency(written, stand_ins[name].identifier)
    return sum(map(bool, stand_ins.values())) > known


def _decoded(name: str) -> Any:
    """A text layer with a byte-order mark, a code page or bare CRs, which editors write and the library refuses."""
    with contextlib.suppress(OSError), Path(name).open("rb") as file:
        start = file.readline(32)  # a text layer's first line is its version
        if start.startswith(_MARKS) or (start.startswith(b"#usda") and (b"\r" in start[:-2] or not _is_utf8(file))):
            text = read_text(Path(name), MAX_MODEL_BYTES)
            layer = Sdf.Layer.Find(name) or Sdf.Layer.New(Sdf.FileFormat.FindByExtension(name), name)
            layer.ImportFromString(text)
            return layer
    return None


def _is_utf8(file: BinaryIO) -> bool:
    try:
        deque(codecs.iterdecode(iter(partial(file.read, 1 << 20), b""), "utf-8"), maxlen=0)
    except UnicodeDecodeError:
        return False
    return True


def _refusal(path: Path, name: str, error: Exception) -> InputError:
    if isinstance(error, InputError):
        return error
    try:
        text = error.args[0].commentary
    except UnicodeDecodeError as cut:  # it quotes the file, and may stop within a character
        text = cut.object.decode("utf-8", "replace")
    if found := _PARSE_ERROR.search(text):
        return InputError(path, int(found[2]), _parse_cause(found[3]))
    detail = "" if text.startswith("Failed to open") else f" ({' '.join(text.replace(name, path.name).split())[:200]})"
    return InputError(path, None, _UNREADABLE + detail)


def _parse_cause(text: str) -> str:
    found = re.match(r"(?:parse error|Expected) .*? at '(.*?)'(?: in (<.*?>))?", text, re.DOTALL)
    if not found:
        return " ".join(text.split())[:200]
    within = f" in {found[2]}" if found[2] else ""
    return f"cannot read '{found[1].strip()[:60]}'{within}" if found[1].strip() else f"the text is cut short{within}"


def _explained(source: Source, fault: str) -> tuple[Path, int | None, str]:
    """A composition error in our form. The library names its layers between `@` signs, and the guilty one last."""
    sites = _SITE.findall(fault.partition(" -- ")[0])
    is_cycle = fault.startswith("Cycle") and len(sites) > 1
    if len(sites) < 2:
        return source.path, None, " ".join(fault.split())[:300]
    (target, wanted), (layer, prim) = (sites[-1], sites[-2]) if is_cycle else (sites[0], sites[-1])
    file, name = source.file_of(layer), Path(target).name
    line = source.line_of(file, *(f'"{part}"' for part in re.split(r"/|\{.*?\}", prim) if part), f"{name}@")
    if is_cycle or "has cycles" in fault:
        cause = f"a cycle: {prim or 'this layer'} leads back to {wanted or 'itself'} in '{name}'; that step is left out"
    elif fault.startswith("Unresolved"):
        lack = "no default prim" if wanted == "defaultPrim" else f"no prim {wanted}"
        cause = f"{prim} refers to '{name}', which has {lack}; the reference is left out"
    elif not fault.startswith("Could not"):
        cause = _SITE.sub(lambda site: Path(site[1]).name + (site[2] or ""), " ".join(fault.split()))[:300]
    elif re.search(r"(^|/)[a-zA-Z][\w+.-]+:/", target):
        cause = f"'{name}' is at a network address, and only local files are read; download it and name it by its path"
    else:
        shown = (
            Path(target).relative_to(file.absolute().parent)
            if Path(target).is_relative_to(file.absolute().parent)
            else target
        )
        cause = f"cannot find the layer '{shown}', so it is left out"
    return file, line, cause
