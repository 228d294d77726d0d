"""A `.dat` as INI text that compiles back to the same bytes."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from engine.core.diagnostics import InputError, Report
from engine.core.files import read_bytes
from engine.formats.settings.dat import FIXED_ONE, MAX_DAT_BYTES, DatGroup, group_spans, to_fixed
from engine.formats.settings.groups import read_delay
from engine.formats.settings.ini import why_unwritable

# For each named layout: the types, which repeat, and the key for each. `d` is a delay, stored either way.
LAYOUTS = {"lod": ("f", ("radius",)), "animation": ("sd", ("image", "delay"))}


def is_layout(layout: str) -> bool:
    return layout in LAYOUTS or (bool(layout) and set(layout) <= set("sif"))


def dump_dat(path: Path, layout: str, report: Report) -> str:
    """`layout` is a key of `LAYOUTS`, or type letters such as `iffs`, which repeat until each group ends."""
    data = read_bytes(path, MAX_DAT_BYTES)
    blocks = []
    for start, end in group_spans(data, path):
        group = DatGroup(data, start, end, path)
        _check_text(group.name, data[start + 8 : group.offset], start + 8, path, report, group_name=True)
        blocks.append("\n".join([f"[{group.name}]", *_value_lines(group, data, layout, path, report), ""]))
    return "\n".join(blocks)


def fixed_text(fixed: int) -> str | None:
    """The shortest decimal that compiles to this 16.16 value. Past 256 a float32 skips some, which gives None."""
    if to_fixed(fixed / FIXED_ONE) != fixed:
        return None
    for digits in itertools.count():  # ends by 16 digits, where the decimal is exact
        below = abs(fixed) * 10**digits // FIXED_ONE
        for scaled in sorted((below, below + 1), key=lambda n: abs(n * FIXED_ONE - abs(fixed) * 10**digits)):
            whole, fraction = divmod(scaled, 10**digits)
            text = ("-" if fixed < 0 else "") + (f"{whole}.{fraction:0{digits}}" if digits else str(whole))
            if to_fixed(float(text)) == fixed:
                return text
    raise AssertionError("unreachable")


def _value_lines(group: DatGroup, data: bytes, layout: str, path: Path, report: Report) -> Iterator[str]:
    types, names = LAYOUTS.get(layout, (layout, ()))
    for index, kind in enumerate(itertools.cycle(types)):
        if not group.remaining:
            if index % len(types):
                cause = f"[{group.name}] ends after {index} value(s), part way through '{layout}'; check --as"
                report.warn(path, None, f"byte {group.offset}: {cause}")
            return
        key = f"{names[index % len(names)]}_{index // len(names) + 1}" if names else f"value_{index + 1}"
        start = group.offset
        value = read_delay(group, data) if kind == "d" else group.read_string() if kind == "s" else group.read_int()
        if isinstance(value, str):
            _check_text(value, data[start : group.offset], start, path, report, group_name=False)
            yield f"s_{key}={value}"
        elif kind != "f":
            yield f"i_{key}={value}"
        elif text := fixed_text(value):
            yield f"f_{key}={text}"
        else:
            yield f"i_{key}={value} // {value / FIXED_ONE:.5f} in 16.16, which is finer than any f_ value compiles to"


def _check_text(text: str, stored: bytes, offset: int, path: Path, report: Report, *, group_name: bool) -> None:
    subject = f"byte {offset}: the {'group name' if group_name else 'string'} '{text[:60]}'"
    if cause := why_unwritable(text, group_name=group_name):
        remedy = "read the file with DatReader in Python" if group_name else "check that --as gives the right types"
        raise InputError(path, None, f"{subject} {cause}, which INI text cannot express; {remedy}")
    if text.encode() + b"\0" != stored:
        report.warn(path, None, f"{subject} is Windows-1252; it compiles back to the same text in UTF-8, other bytes")
