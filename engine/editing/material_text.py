"""Changes values in material.xml's text, and leaves every other byte as it was."""

import codecs
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from engine.formats.text.decoding import decode_text, decode_word, detect_encoding
from engine.formats.text.xml_document import Element, parse_xml
from engine.loading.assets.names import by_name

NEW_TABLE = b'<?xml version="1.0" encoding="UTF-8"?>\n<matlist>\n</matlist>\n'

_NO_MARKUP = re.compile(r"<!--.*?-->|<\?.*?\?>|<!\[CDATA\[.*?\]\]>", re.DOTALL)
_TAG = re.compile(r"""<(?!!)(/?)([^\s/>]++)(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_ATTRIBUTE = re.compile(r"""(\s++)([^\s=]++)\s*+=\s*+(["'])(.*?)\3""", re.DOTALL)
_LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass
class _Span:
    """Where an element lies. `closing` is None for one that ends in `/>`."""

    element: Element
    opening: re.Match[str]
    closing: re.Match[str] | None
    children: list["_Span"]

    def named(self, tag: str) -> dict[str, "_Span"]:
        """The first of each name, as the loader has it."""
        found: dict[str, _Span] = {}
        for child in self.children:
            if child.element.tag == tag:
                found.setdefault(child.element.attributes.get("name", ""), child)
        return found


class TableText:
    """Raises InputError when the XML is malformed. A value is text, a boolean, a number or a tuple of them."""

    def __init__(self, data: bytes, path: Path) -> None:
        self._path = path
        parse_xml(decode_text(data, path), path, "matlist")
        self._codec = _exact_codec(data)
        self._text = decode_word(data) if self._codec == "cp1252" else data.decode(self._codec)
        line_end = _LINE_END.search(self._text)
        self._line_end = line_end[0] if line_end else "\n"
        # Other programs believe the declaration, so anything but ASCII is written only where all agree on it.
        self._only_ascii = self._codec == "cp1252" or bool(
            re.search(r"""<\?xml[^>]*encoding\s*=\s*["'](?!utf)""", self._text.lower())
        )
        self._scan()

    def encoded(self) -> bytes:
        if self._codec == "cp1252":  # Python's codec lacks five bytes that Windows passes through
            return b"".join(c.encode("cp1252", "ignore") or c.encode("latin-1") for c in self._text)
        return self._text.encode(self._codec)

    def set_attribute(self, material: str, name: str, value: Any) -> None:
        self._set(self._entry(material), name, value)

    def set_uniform(self, material: str, name: str, value: Any, glsl_type: str | None = None) -> None:
        """A `glsl_type` is written too. Without one, the type that is there stays."""
        entry = self._entry(material)
        if name not in entry.named("uniform"):
            self._append(entry, "uniform", {"name": name, "value": ""})
        for attribute, new in {"value": value, "type": glsl_type}.items():
            if new is not None:
                self._set(self._entry(material).named("uniform")[name], attribute, new)

    def _entry(self, name: str) -> _Span:
        if not by_name(self._root.named("material"))(name):
            self._append(self._root, "material", {"name": name})
        return by_name(self._root.named("material"))(name) or self._root.children[-1]

    def _scan(self) -> None:
        self._markup = _NO_MARKUP.sub(lambda aside: " " * len(aside[0]), self._text)
        plain = _LINE_END.sub("\n", self._text).removeprefix("\ufeff").removesuffix("\x1a")
        self._root = _span(parse_xml(plain, self._path, "matlist"), _TAG.finditer(self._markup))

    def _replace(self, start: int, end: int, text: str) -> None:
        self._text = self._text[:start] + text + self._text[end:]
        self._scan()

    def _attributes(self, span: _Span) -> list[re.Match[str]]:
        return list(_ATTRIBUTE.finditer(self._markup, span.opening.end(2), span.opening.end()))

    def _set(self, span: _Span, name: str, value: Any) -> None:
        attributes = self._attributes(span)
        for old in reversed(attributes):
            if old[2].lower() == name:
                self._replace(*old.span(4), self._escaped(_spelled(value, old[4])))
                return
        last = attributes[-1]  # there is always the name
        gap = self._line_end + self._indent(last.start(2)) if _LINE_END.search(last[1]) else " "
        self._replace(last.end(), last.end(), f"{gap}{name}={last[3]}{self._escaped(_spelled(value, ''))}{last[3]}")

    def _append(self, parent: _Span, tag: str, attributes: Mapping[str, str]) -> None:
        """As the last child, laid out like those before it."""
        sample = _ATTRIBUTE.search(self._markup, self._root.opening.end())
        quote = sample[3] if sample else '"'
        written = "".join(f" {name}={quote}{self._escaped(value)}{quote}" for name, value in attributes.items())
        element = f"<{tag}{written}{' />' if ' />' in self._markup else '/>'}"
        outer = self._indent(parent.opening.start())
        entries = self._root.children
        step = (
            self._indent(entries[0].opening.start()).removeprefix(self._indent(self._root.opening.start()))
            if entries
            else ""
        )
        inner = self._indent(parent.children[-1].opening.start()) if parent.children else outer + (step or "  ")
        line = self._line_end + inner + element
        if parent.closing is None:
            end = parent.opening.start() + len(parent.opening[0][:-2].rstrip())
            aside = self._text[end : parent.opening.end() - 2].rstrip()
            self._replace(end, parent.opening.end(), f"{aside}>{line}{self._line_end}{outer}</{parent.opening[2]}>")
            return
        closing = parent.closing.start()
        before = self._text[:closing].rstrip(" \t")
        if before.endswith(("\r", "\n")):
            end = len(before.removesuffix("\n").removesuffix("\r"))
            self._replace(end, end, line)
        else:
            self._replace(closing, closing, element)

    def _indent(self, position: int) -> str:
        line = self._text[max(self._text.rfind(end, 0, position) for end in "\r\n") + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _escaped(self, text: str) -> str:
        text = escape(text, {'"': "&quot;", "'": "&apos;", "\t": "&#9;"})
        return text.encode("ascii", "xmlcharrefreplace").decode() if self._only_ascii else text


def _span(element: Element, tags: Iterator[re.Match[str]]) -> _Span:
    opening = next(tags)
    children = [_span(child, tags) for child in element.children]
    return _Span(element, opening, None if opening[0].endswith("/>") else next(tags), children)


def _exact_codec(data: bytes) -> str:
    """One that keeps the byte-order mark as a character, and so writes the same bytes back."""
    encoding = detect_encoding(data).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        return f"{encoding}-le" if data.startswith(codecs.BOM_UTF16_LE) else f"{encoding}-be"
    return encoding


def _spelled(value: Any, old: str) -> str:
    """In the manner of the value that it replaces."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value + 0.0).removesuffix(".0")
    if not isinstance(value, tuple):
        return str(value)
    if old.startswith("#") and all(0 <= part <= 1 and round(part * 255) / 255 == part for part in value):
        return "#" + bytes(round(part * 255) for part in value).hex()
    separator = ", " if ", " in old else "," if "," in old and " " not in old.strip() else " "
    return separator.join(_spelled(part, "") for part in value)
