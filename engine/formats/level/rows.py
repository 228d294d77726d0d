"""What a row of the level's schema is, and how it reads an element."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from engine.core.diagnostics import Report
from engine.formats.text.decoding import parse_numbers
from engine.formats.text.xml_document import MAX_NUMBER, Element

Values = Mapping[str, Any]  # the attributes that were written
Kind = Literal[
    "number", "integer", "numbers", "range", "point", "direction", "color", "switch", "choice", "text", "file",
    "exposure",
]  # fmt: skip


@dataclass(frozen=True)
class FileName:
    name: str
    line: int | None = None


@dataclass(frozen=True)
class AttributeRow:
    name: str
    kind: Kind
    low: float = -MAX_NUMBER
    high: float = MAX_NUMBER
    required: bool = False
    counts: tuple[int, ...] = ()  # how many `numbers` it may hold
    choices: tuple[str, ...] = ()
    meaning: str = ""  # of a direction, for the message that refuses a zero
    may_be_empty: bool = False  # an empty value then counts as unwritten, as it always does for text and files
    slider: tuple[float, float, str] | None = None  # the ends and the format of its slider in the window
    first: Any = None  # where the window starts a value that is automatic while it is unwritten

    def read(self, element: Element) -> Any:
        """Returns None for an empty value. Raises InputError for one that does not fit."""
        name, text = self.name, element.attributes[self.name]
        if not text and (self.may_be_empty or self.kind in ("text", "file")):
            return None
        match self.kind:
            case "point":
                return element.vec3(name)
            case "numbers":
                return element.numbers(name, *self.counts, low=self.low, high=self.high)
            case "number":
                return element.number(name, self.low, self.high)
            case "integer":
                return element.integer(name, int(self.low), int(self.high))
            case "range":  # LOW HIGH, or one number for both
                ends = element.numbers(name, 2, 1, low=self.low, high=self.high) or ()
                if ends[0] > ends[-1]:
                    raise element.unfit(name, "is a range, so the smaller number comes first and a space follows it")
                return ends[0], ends[-1]
            case "direction":
                if not any(direction := element.vec3(name) or ()):
                    raise element.unfit(name, f"must not be zero; it points {self.meaning}")
                return direction
            case "color":
                return element.color(name)
            case "switch":
                return element.boolean(name)
            case "choice":
                return element.choice(name, self.choices)
            case "file":
                return FileName(text, element.line_of(name))
            case "exposure":
                if text.lower() != "auto" and not parse_numbers(text, 1):
                    raise element.unfit(name, "must be auto, or a number of stops")
                return "auto" if text.lower() == "auto" else element.number(name, self.low, self.high)
        return text


@dataclass(frozen=True)
class ElementRow:
    """Each of `keys` is some attributes that tell an element from its siblings in a merge. The surest is first."""

    tag: str
    attributes: tuple[AttributeRow, ...]
    children: tuple["ElementRow", ...] = ()
    is_single: bool = False
    keys: tuple[tuple[str, ...], ...] = ()
    has_unique_name: bool = False
    check: Callable[[Element, Values], None] | None = field(default=None, repr=False)  # of the values together

    @cached_property
    def by_name(self) -> Mapping[str, AttributeRow]:
        return {row.name: row for row in self.attributes}

    @cached_property
    def _required(self) -> tuple[str, ...]:
        return tuple(row.name for row in self.attributes if row.required)

    def read(self, element: Element, report: Report) -> dict[str, Any]:
        """Returns the element's own values. Unknown attributes and children are warnings."""
        rows = self.by_name
        element.require(*self._required)
        element.expect(rows, [child.tag for child in self.children], report)
        written = ((name, rows[name].read(element)) for name in element.attributes if name in rows)
        values = {name: value for name, value in written if value is not None}
        if self.check:
            self.check(element, values)
        return values

    def walk(self) -> Iterator["ElementRow"]:
        yield self
        for child in self.children:
            yield from child.walk()
