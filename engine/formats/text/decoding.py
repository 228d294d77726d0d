"""The one way that every text format is decoded, and that its numbers and booleans are read."""

import codecs
import math
import re
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from engine.core.files import read_bytes

MAX_TEXT_BYTES = 64 << 20

# By preference. Latin-1 takes any bytes, so a comment in another code page does not refuse the file.
_NARROW = ["utf_8", "utf_16", "cp1252", "latin_1"]
_WIDE = ["utf_16", "utf_32", "utf_16_le", "utf_16_be", "latin_1"]
# Windows reads the five bytes that its code page leaves undefined as control characters, where Python's codec fails.
_WINDOWS_1252 = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_NUMBER = re.compile(r"([+-]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?)[fF]?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")


def is_wide(data: bytes) -> bool:
    """Whether text that starts with `data` is UTF-16 or UTF-32."""
    return b"\0" in data[:8]


def detect_encoding(data: bytes) -> str:
    """Python's name for the codec of `data`. Windows-1252 includes the five bytes that Python's codec lacks."""
    return codecs.lookup(_best_match(data).encoding.replace("latin_1", "cp1252")).name


def decode_text(data: bytes, path: Path) -> str:
    """Text with `\\n` line ends. Split it with `split("\\n")`: `splitlines` also breaks at form feeds and the like."""
    # DOS tools end a file with Ctrl-Z.
    return str(_best_match(data)).replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    return decode_text(read_bytes(path, limit), path)


def decode_word(data: bytes) -> str:
    """One name inside a binary or streamed file: UTF-8 where that fits, else Windows-1252."""
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("latin-1").translate(_WINDOWS_1252)


def parse_bool(text: str) -> bool | None:
    """true/false, yes/no, on/off or 1/0, in any letter case."""
    return _BOOLEANS.get(text.strip().casefold())


def parse_number(text: str) -> float | None:
    """One finite number, which may end in `f`. `0,5` is a half; `1,500` could be two things, and gives None."""
    text = text.strip()
    return None if _MAYBE_THOUSANDS.fullmatch(text) else parse_decimal(text)


def parse_decimal(word: str) -> float | None:
    """As `parse_number`, for what a program wrote: it groups no thousands, so a comma is a decimal comma."""
    match = _NUMBER.fullmatch(word.replace("\N{MINUS SIGN}", "-"))
    value = float(match[1].replace(",", ".")) if match else math.inf
    return value if math.isfinite(value) else None


def parse_numbers(text: str, count: int | None = None) -> tuple[float, ...] | None:
    """Numbers separated by commas, semicolons or spaces; exactly `count` of them where it is given.

    A comma between digits is a decimal comma when only that reading gives `count` numbers or, with no count, when
    something else does the separating: `0,5 1` and `0,5, 1,5` are two numbers each, and so is `1,2`.
    """
    text = text.strip()
    if count == 1:
        number = parse_number(text)
        return None if number is None else (number,)
    readings = [re.split(r"\s*[,;]\s*|\s+", " ".join(text.split()))]
    words = re.split(r" ?; ?| ?, | ", " ".join(text.split()))
    if "." not in text and len(words) > 1:
        commas_separate = bool(re.search(r",\s|\s,", text))
        if not commas_separate or all("," in word for word in words):
            readings.insert(0, words)
        else:
            readings.append(words)
    for reading in readings:
        numbers = tuple(number for word in reading if (number := parse_decimal(word)) is not None)
        if len(numbers) == len(reading) and count in (None, len(numbers)):
            return numbers
    return None


def _best_match(data: bytes) -> CharsetMatch:
    wide = is_wide(data)
    matches = from_bytes(data, cp_isolation=_WIDE if wide else _NARROW, threshold=math.inf, preemptive_behaviour=False)
    # Left to choose by how the text looks, the library takes UTF-8 with rare characters for Windows-1252.
    return matches[0] if wide else min(matches, key=lambda match: _NARROW.index(match.encoding))
