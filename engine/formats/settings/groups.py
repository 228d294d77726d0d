"""The two kinds of settings that a level uses, LOD radii and texture animations, from a `.dat` or its INI source."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from engine.core.diagnostics import InputError, Report
from engine.core.files import read_bytes
from engine.formats.settings.dat import FIXED_ONE, INT32, MARKER, MAX_DAT_BYTES, DatGroup, group_spans, to_fixed
from engine.formats.settings.ini import IniGroup, IniValue, pack_ini, parse_ini, parse_integer, read_ini
from engine.formats.text.decoding import decode_text

# A delay may be stored as an int32 or as text. Three digits and their NUL, read as an int32, are above this.
MAX_INTEGER_DELAY = 3_000_000
_SLIGHTEST_RADIUS = 0.02  # what an integer of about 1,300 reads as


@dataclass(frozen=True)
class LodGroup:
    """`radii` are as written, not sorted. A record has a `line` if it came from INI text, else a byte `offset`."""

    pattern: str
    radii: tuple[float, ...]
    path: Path
    line: int | None
    offset: int | None = None


@dataclass(frozen=True)
class AnimationFrame:
    image: str
    delay_ms: int
    line: int | None
    offset: int | None = None


@dataclass(frozen=True)
class AnimationGroup:
    """There is at least one frame. A delay may be 0."""

    name: str
    frames: tuple[AnimationFrame, ...]
    path: Path
    line: int | None
    offset: int | None = None


@dataclass(frozen=True)
class _Place:
    path: Path
    line: int | None = None
    offset: int | None = None

    def locate(self, message: str) -> str:
        return message if self.offset is None else f"byte {self.offset}: {message}"

    def error(self, message: str) -> InputError:
        return InputError(self.path, self.line, self.locate(message))


def read_lod_groups(path: Path, report: Report) -> tuple[LodGroup, ...]:
    """The groups in order. Of two with one name, the first is kept."""
    groups = []
    for group, place, _ in _distinct_groups(path, report):
        stored = _source_radii(group, path) if isinstance(group, IniGroup) else _compiled_radii(group, path)
        radii = []
        for fixed, at in stored:
            if fixed < 0:
                raise at.error(f"[{group.name}] has the negative radius {fixed / FIXED_ONE:g}; use 0 for no limit")
            radii.append(fixed / FIXED_ONE)
        if place.offset is not None and 0 < max(radii, default=0) < _SLIGHTEST_RADIUS:
            cause = f"the largest radius of [{group.name}] is only {max(radii):.2g}"
            report.warn(path, None, place.locate(f"{cause}; if its source has i_ values, write f_ and compile again"))
        groups.append(LodGroup(group.name, tuple(radii), path, place.line, place.offset))
    return tuple(groups)


def read_animation_groups(path: Path, report: Report) -> tuple[AnimationGroup, ...]:
    """The animations in order. Of two with one name, the first is kept."""
    groups = []
    for group, place, data in _distinct_groups(path, report):
        stored = _source_frames(group, path) if isinstance(group, IniGroup) else _compiled_frames(group, data, path)
        frames = []
        for image, at, delay, delay_at in stored:
            if not image:
                raise at.error(f"a frame of [{group.name}] has no image name; name one, or remove the frame")
            frames.append(AnimationFrame(image, _milliseconds(delay, image, delay_at), at.line, at.offset))
        if frames:
            groups.append(AnimationGroup(group.name, tuple(frames), path, place.line, place.offset))
        else:
            report.warn(path, place.line, place.locate(f"[{group.name}] has no frames and is ignored"))
    return tuple(groups)


def dat_matches_source(dat_path: Path, ini_path: Path) -> bool:
    """Whether compiling the source gives the `.dat`, with its strings in UTF-8 or, as old ones are, Windows-1252."""
    groups = read_ini(ini_path)
    try:
        data = read_bytes(dat_path, MAX_DAT_BYTES)
        if data == pack_ini(groups):
            return True
        compiled = [DatGroup(data, start, end, dat_path) for start, end in group_spans(data, dat_path)]
        return len(compiled) == len(groups) and all(map(_same_group, compiled, groups))
    except InputError:
        return False


def read_delay(group: DatGroup, data: bytes) -> int | str:
    """The next value of an animation, which files hold as an int32 or as decimal text. `data` is the whole file."""
    if group.remaining >= INT32.size:
        number = INT32.unpack_from(data, group.offset)[0]
        is_text = re.compile(rb"[+-]?[0-9][\x20-\x7e]*\0").match(data, group.offset, group.offset + group.remaining)
        if 0 <= number <= MAX_INTEGER_DELAY or not is_text:
            return group.read_int()
    return group.read_string()


def _distinct_groups(path: Path, report: Report) -> Iterator[tuple[IniGroup | DatGroup, _Place, bytes]]:
    data = read_bytes(path, MAX_DAT_BYTES)
    groups: list[tuple[IniGroup | DatGroup, _Place]]
    if data.startswith(MARKER) or path.suffix.lower() == ".dat":
        groups = [(DatGroup(data, a, b, path), _Place(path, offset=a)) for a, b in group_spans(data, path)]
    else:
        groups = [(group, _Place(path, group.line)) for group in parse_ini(decode_text(data, path), path)]
    if not groups:
        report.warn(path, None, "the file has no groups")
    seen = set()
    for group, place in groups:
        if group.name in seen:
            report.warn(path, place.line, place.locate(f"[{group.name}] is repeated; the first one is used"))
        else:
            seen.add(group.name)
            yield group, place, data


def _same_group(compiled: DatGroup, source: IniGroup) -> bool:
    values = ((compiled.read_string() if v.kind == "s" else compiled.read_int()) == v.stored for v in source.values)
    return compiled.name == source.name and all(values) and not compiled.remaining


def _compiled_radii(group: DatGroup, path: Path) -> Iterator[tuple[int, _Place]]:
    while group.remaining:
        place = _Place(path, offset=group.offset)
        yield group.read_int(), place


def _source_radii(group: IniGroup, path: Path) -> Iterator[tuple[int, _Place]]:
    for value in group.values:
        place = _Place(path, value.line)
        # A dump spells with i_ the 16.16 values that no float32 gives. Any other i_ is a slip: 10 would mean 0.00015.
        if isinstance(value.stored, str) or (value.kind == "i" and to_fixed(value.stored / FIXED_ONE) == value.stored):
            raise place.error(f"a radius is a float; write f_{value.key[2:]}")
        yield value.stored, place


_StoredFrame = tuple[str, _Place, int | str, _Place]


def _compiled_frames(group: DatGroup, data: bytes, path: Path) -> Iterator[_StoredFrame]:
    while group.remaining:
        place = _Place(path, offset=group.offset)
        image = group.read_string()
        delay_place = _Place(path, offset=group.offset)
        if not group.remaining:
            raise delay_place.error(_no_delay(image))
        yield image, place, read_delay(group, data), delay_place


def _source_frames(group: IniGroup, path: Path) -> Iterator[_StoredFrame]:
    values: Iterator[IniValue] = iter(group.values)
    for image in values:
        place, delay = _Place(path, image.line), next(values, None)
        if not isinstance(image.stored, str):
            raise place.error("an image's name (s_) belongs here; each frame is a name and then a delay")
        if delay is None:
            raise place.error(_no_delay(image.stored))
        if delay.kind == "f":
            raise InputError(path, delay.line, f"a delay is whole milliseconds; write i_{delay.key[2:]}")
        yield image.stored, place, delay.stored, _Place(path, delay.line)


def _no_delay(image: str) -> str:
    return f"the frame '{image[:80]}' has no delay; each frame is a name and then a delay in milliseconds"


def _milliseconds(stored: int | str, image: str, place: _Place) -> int:
    delay = parse_integer(stored.strip()) if isinstance(stored, str) else stored
    subject = f"the delay of '{image[:80]}'"
    if delay is None:
        raise place.error(f"{subject} is '{str(stored)[:80]}'; write whole milliseconds after each image's name")
    if delay < 0:
        raise place.error(f"{subject} is negative ({delay}); write the milliseconds for which the frame shows")
    limit = 2**31 - 1 if isinstance(stored, str) else MAX_INTEGER_DELAY
    if delay > limit:
        raise place.error(f"{subject} is {delay} ms, over the limit of {limit}; repeat the frame to show it longer")
    return delay
