"""The statements of an MTL material library. mtl_shading.py says what they mean."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from engine.core.diagnostics import Report
from engine.formats.models.model import ImageReference
from engine.formats.models.obj.statements import statement_name
from engine.formats.text.decoding import parse_bool, parse_decimal, parse_numbers, read_text

_COLORS = ("kd", "ks", "ke", "tf")
_SCALARS = ("d", "tr", "ns", "ni", "pr", "pm", "illum")
_MAPS = ("map_kd", "map_d", "map_ke", "map_pr", "map_pm", "bump", "norm")
_SYNONYMS = {
    **{"kt": "tf", "map_bump": "bump", "map_kn": "norm", "map_norm": "norm", "map_normal": "norm"},
    **{"map_opacity": "map_d", "map_emissive": "map_ke"},
}
_BLENDER_SYNONYMS = {"map_ns": "map_pr", "map_refl": "map_pm", "refl": "map_pm"}
# The most numbers that each option takes; the others take one word.
_NUMBER_OPTIONS = {"-o": 3, "-s": 3, "-t": 3, "-mm": 2, "-bm": 1, "-boost": 1, "-texres": 1}
_WORD_OPTIONS = ("-clamp", "-blendu", "-blendv", "-cc", "-imfchan", "-type", "-colorspace")


@dataclass
class Definition:
    """One `newmtl`. Keys are keywords in lower case."""

    name: str
    path: Path
    from_blender: bool = False
    colors: dict[str, tuple[float, float, float]] = field(default_factory=dict)
    scalars: dict[str, float] = field(default_factory=dict)
    maps: dict[str, ImageReference] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)


def read_mtl(path: Path, report: Report) -> dict[str, Definition]:
    text = read_text(path)
    from_blender = text.startswith("# Blender")
    synonyms = _SYNONYMS | _BLENDER_SYNONYMS if from_blender else _SYNONYMS
    definitions: dict[str, Definition] = {}
    current = None
    for line, statement in _statements(text):
        written, rest, *_ = *statement.split(None, 1), "", ""
        keyword = synonyms.get(written.lower(), written.lower())
        if keyword == "newmtl":
            current = Definition(statement_name(rest), path, from_blender)
            if definitions.setdefault(current.name, current) is not current:
                report.warn(path, line, f"material '{current.name}' is defined again; the first one is used")
        elif keyword in _COLORS + _SCALARS + _MAPS:
            if current is None:
                report.warn(path, line, f"'{written}' comes before any 'newmtl', and is ignored")
            elif _read_value(current, keyword, rest, line):
                current.lines[keyword] = line
            else:
                expected = "one or three numbers" if keyword in _COLORS else "a number"
                report.warn(path, line, f"'{written}' needs {expected}, not '{rest.strip()[:60]}'; it is ignored")
    return definitions


def _statements(text: str) -> list[tuple[int, str]]:
    """Wrapped lines are joined, under the number of their first."""
    statements: list[tuple[int, list[str]]] = []
    wrapped = False
    for line, content in enumerate(text.replace("\ufeff", "").replace("\0", " ").split("\n"), 1):
        content = content.strip()
        keyword = content.split(None, 1)[0].lower() if wrapped and content else ""
        if not wrapped or keyword in ("newmtl", *_COLORS, *_SCALARS, *_MAPS):
            statements.append((line, []))
        wrapped = content.endswith("\\") and not content.startswith("#")
        statements[-1][1].append(content.removesuffix("\\").rstrip())
    return [(line, " ".join(pieces)) for line, pieces in statements]


def _read_value(definition: Definition, keyword: str, text: str, line: int) -> bool:
    if keyword in _MAPS:
        _read_map(definition, keyword, text, line)
        return True
    text = text.partition("#")[0] if ".#" not in text else text
    words = [word for word in text.split() if word.lower() not in ("-halo", "xyz")]
    numbers = [number for word in words if (number := parse_decimal(word.rstrip(",;"))) is not None]
    if len(numbers) != len(words):
        numbers = list(parse_numbers(text, 3) or ())
    numbers = [min(max(number, 0.0), 1e6) for number in numbers]
    if keyword in _SCALARS and numbers:
        definition.scalars[keyword] = numbers[0]
    elif keyword in _COLORS and len(numbers) in (1, 3, 4):
        red, green, blue = (numbers * 3)[:3]
        definition.colors[keyword] = (red, green, blue)
    else:
        return False
    return True


def _read_map(definition: Definition, keyword: str, text: str, line: int) -> None:
    """Options stand before or after the file's name, which may hold spaces."""
    words = list(re.finditer(r'"[^"]+"|\S+', statement_name(text) if '"' not in text else text))
    numbers: dict[str, list[float]] = {}
    name: list[re.Match[str]] = []
    clamp, index = False, 0
    while index < len(words) and words[index][0] != "#":
        option = words[index][0].lower()
        index += 1
        if option in _NUMBER_OPTIONS:
            values = numbers[option] = []
            while len(values) < _NUMBER_OPTIONS[option] and index < len(words) - (not name):
                if (value := parse_decimal(words[index][0])) is None:
                    break
                values.append(min(max(value, -1e9), 1e9))
                index += 1
        elif option in _WORD_OPTIONS and index < len(words):
            clamp = bool(parse_bool(words[index][0])) if option == "-clamp" else clamp
            index += 1
        else:
            name.append(words[index - 1])
    written = name[0].string[name[0].start() : name[-1].end()].strip('"') if name else ""
    if not written.strip("./\\"):  # exporters write an empty slot as nothing, or as a dot
        return
    scale_u, scale_v = [*numbers.get("-s", ()), 1.0, 1.0][:2]
    offset_u, offset_v = [*numbers.get("-o", ()), 0.0, 0.0][:2]
    transform = (scale_u, 0.0, offset_u, 0.0, scale_v, offset_v)
    definition.maps[keyword] = ImageReference(
        written, definition.path, line, wrap=("clamp", "clamp") if clamp else None, transform=transform
    )
    if keyword in ("bump", "norm") and numbers.get("-bm"):
        definition.scalars["-bm"] = numbers["-bm"][0]
