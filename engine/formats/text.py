"""The one way that every text format is decoded."""

import codecs
from pathlib import Path

from engine.diagnostics import InputError
from engine.files import read_bytes

MAX_TEXT_BYTES = 64 << 20


def detect_encoding(data: bytes) -> str:
    """A codec name that decodes `data` and drops its byte-order mark."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if data.startswith(codecs.BOM_UTF8):
        return "utf-8-sig"
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"


def decode_text(data: bytes, path: Path) -> str:
    """Text with `\\n` line ends. Split it with `split("\\n")`: `splitlines` also breaks at form feeds and the like."""
    encoding = detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(path, line, f"byte {error.start} is not {encoding} text; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    return decode_text(read_bytes(path, limit), path)
