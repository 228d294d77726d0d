"""INI source: `[group]` lines, and values whose `s_`, `i_` or `f_` prefix gives their type."""

import os
import re
import warnings
from dataclasses import dataclass, field
from pathlib import Path

from engine.core.diagnostics import Diagnostic, InputError, Report
from engine.core.files import read_bytes
from engine.formats.settings.dat import MARKER, pack_groups, to_fixed
from engine.formats.text.decoding import MAX_TEXT_BYTES, decode_text, parse_number

_MAX_ERRORS = 20
_COMMENT = re.compile(r"(?:^|\s)//")
_GROUP = re.compile(r"\[(.*?)\](?://.*|\s*[;#].*)?")
_INTEGER = re.compile(r"([+-]?)([0-9]+)")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True)
class IniValue:
    key: str
    stored: str | int  # as the .dat holds it: an `f_` value is 16.16
    line: int

    @property
    def kind(self) -> str:
        return self.key[0]


@dataclass(frozen=True)
class IniGroup:
    name: str
    line: int
    values: list[IniValue] = field(default_factory=list)


def compile_ini(source: str | os.PathLike[str]) -> bytes:
    """The `.dat` bytes for INI text (a `str`) or for an INI file (a `pathlib.Path`).

    Mistakes raise `InputError`, with their lines. What `shadewright inicomp` warns of goes to `warnings.warn`.
    """
    report = Report()
    if isinstance(source, str):
        path, groups = None, parse_ini(re.sub(r"\r\n?", "\n", source.removeprefix("\ufeff")), None)
    else:
        path, groups = Path(source), read_ini(Path(source))
    lint_ini(groups, path, report)
    for diagnostic in report:
        warnings.warn(str(diagnostic), stacklevel=2)
    return pack_ini(groups)


def pack_ini(groups: list[IniGroup]) -> bytes:
    return pack_groups((group.name, (value.stored for value in group.values)) for group in groups)


def read_ini(path: Path) -> list[IniGroup]:
    data = read_bytes(path, MAX_TEXT_BYTES)
    if data.startswith(MARKER):
        raise InputError(path, None, "this is a compiled .dat, not INI text; `inicomp --dump` turns it back into text")
    return parse_ini(decode_text(data, path), path)


def parse_ini(text: str, path: Path | None) -> list[IniGroup]:
    """Every group and value in order, repeats included. All the mistakes are raised together."""
    groups: list[IniGroup] = []
    errors: list[Diagnostic] = []
    for number, whole_line in enumerate(text.split("\n"), 1):
        line = _COMMENT.split(whole_line, maxsplit=1)[0].strip()
        if not line or line[0] in ";#":
            continue
        try:
            if line[0] == "[":
                groups.append(IniGroup("", number))  # a bad header must not make errors of its values too
                groups[-1] = IniGroup(_group_name(line), number)
                continue
            value = _value(line, number)
            if not groups:
                raise ValueError(f"'{_short(value.key)}' comes before any group; put a [group] line above it")
            groups[-1].values.append(value)
        except ValueError as error:
            hint = "; to compile a file, pass a pathlib.Path" if path is None and not {"\n", "=", "["} & {*text} else ""
            errors.append(Diagnostic("error", path, number, f"{error}{hint}"))
            if len(errors) == _MAX_ERRORS:
                break
    if errors:
        raise InputError.of(errors)
    return groups


def lint_ini(groups: list[IniGroup], path: Path | None, report: Report) -> None:
    """Warn of what compiles but is probably not meant."""
    if not groups:
        report.warn(path, None, "there is no [group], so the .dat is empty")
    first_lines: dict[str, int] = {}
    for group in groups:
        first = first_lines.setdefault(group.name, group.line)
        if first != group.line:
            cause = f"[{_short(group.name)}] repeats the group on line {first}"
            report.warn(path, group.line, f"{cause}; both are compiled, but a level uses only the first")
        for value in group.values:
            if isinstance(value.stored, str) and "delay" in value.key.lower() and _INTEGER.fullmatch(value.stored):
                cause = f"'{_short(value.key)}' is compiled as text, as its prefix says"
                report.warn(path, value.line, f"{cause}; write i_{_short(value.key[2:])} to store a number")


def why_unwritable(text: str, *, group_name: bool) -> str | None:
    """Why no INI line gives this string, or None if one does. The format has no quoting."""
    if _CONTROL.search(text):
        return "holds a line break or another control character"
    if text != text.strip():
        return "starts or ends with white space"
    if _COMMENT.search(f"={text}"):
        return "holds ' //', which starts a comment"
    if group_name and not (text and _group_name(f"[{text}]") == text):
        return "is empty or holds ']' before a comment sign"
    return None


def parse_integer(text: str) -> int | None:
    """A whole decimal number. One that is far outside int32 comes back shortened, and still outside."""
    match = _INTEGER.fullmatch(text)
    return int(match[1] + (match[2].lstrip("0")[:12] or "0")) if match else None


def _group_name(line: str) -> str:
    match = _GROUP.fullmatch(line)
    if not match:
        raise ValueError(f"'{_short(line)}' is not a group line; write [name] alone on its line")
    if not match[1].strip():
        raise ValueError("the group has no name; write one between [ and ]")
    return _checked_text(match[1].strip())


def _value(line: str, number: int) -> IniValue:
    key, equals, text = (part.strip() for part in line.partition("="))
    if not equals:
        raise ValueError(f"'{_short(line)}' is neither [group] nor name=value; start a comment with //")
    prefix = key[:2]
    if prefix == "s_":
        return IniValue(key, _checked_text(text), number)
    if prefix in ("i_", "f_"):
        return IniValue(key, _integer(text) if prefix == "i_" else _fixed(text), number)
    if prefix.lower() in ("s_", "i_", "f_"):
        raise ValueError(f"the prefix of '{_short(key)}' must be lower case; write {prefix.lower()}{_short(key[2:])}")
    raise ValueError(f"'{_short(key)}' has no type; start the name with s_ (string), i_ (integer) or f_ (float)")


def _integer(text: str) -> int:
    value = parse_integer(text)
    if value is None:
        raise ValueError(_not_a("whole number", text, "write digits alone, or use f_ for a fraction"))
    if not -(2**31) <= value < 2**31:
        raise ValueError(f"{_short(text)} does not fit an integer, which holds -2147483648 to 2147483647")
    return value


def _fixed(text: str) -> int:
    number = parse_number(text)
    if number is None:
        remedy = "write it like 1500 or 1.5" + (": this comma could mean either" if "," in text else "")
        raise ValueError(_not_a("number", text, remedy))
    value = to_fixed(number)
    if value is None:
        raise ValueError(f"{_short(text)} does not fit 16.16 fixed point, which holds -32768 to 32767.998")
    return value


def _not_a(kind: str, text: str, remedy: str) -> str:
    if not text:
        return f"the value is missing; write a {kind} after ="
    if re.search(r"//|[;#]", text):
        remedy = "a comment after a value starts with a space and //"
    return f"'{_short(text)}' is not a {kind}; {remedy}"


def _checked_text(text: str) -> str:
    if control := _CONTROL.search(text):
        raise ValueError(f"the text holds the control character U+{ord(control[0]):04X}; remove it")
    return text


def _short(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:57]}..."
