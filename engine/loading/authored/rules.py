"""Applies `<object>` rules and `--hide` patterns."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from engine.core.diagnostics import Report, Suggestions
from engine.formats.level_xml import ObjectRule
from engine.formats.text.xml_document import shortened


class Settings(NamedTuple):
    """None where no rule says."""

    visible: bool | None = None
    collide: bool | None = None
    cast_shadows: bool | None = None


_UNSET = Settings()


class Rules:
    """The rules of one load. Where several set the same thing, the last one wins."""

    def __init__(self, rules: Sequence[ObjectRule]) -> None:
        self._rules = rules
        self._exact: dict[str, list[int]] = defaultdict(list)
        self._wild: list[tuple[int, re.Pattern[str]]] = []
        for index, rule in enumerate(rules):
            if "*" in rule.pattern or "?" in rule.pattern:
                self._wild.append((index, re.compile(fnmatch.translate(rule.pattern.replace("[", "[[]")))))
            else:
                self._exact[rule.pattern].append(index)
        self._matches: dict[str, list[int]] = {}

    def settings(self, *names: str) -> Settings:
        """For an object, given its own names and those of the nodes and collections above it."""
        if not self._rules:
            return _UNSET
        rules = [self._rules[index] for index in sorted({index for name in names for index in self._match(name)})]
        return Settings(*(_last(getattr(rule, field) for rule in rules) for field in Settings._fields))

    def warn_of_unmatched(self, level: Path, names: Iterable[str], report: Report) -> None:
        """`names` are those in the level that `settings` may not have been asked about."""
        if not self._rules:
            return
        matched = {index for name in (*self._matches, *names) for index in self._match(name)}
        suggest = Suggestions(self._matches)
        for index, rule in enumerate(self._rules):
            if index not in matched:
                subject = "--hide" if rule.line is None else "<object>"
                cause = f"{subject} '{shortened(rule.pattern)}' matches no object, node or collection"
                report.warn(level, rule.line, cause + (suggest(rule.pattern) or "; * and ? are wildcards"))

    def _match(self, name: str) -> list[int]:
        if name not in self._matches:
            wild = (index for index, pattern in self._wild if pattern.match(name))
            self._matches[name] = [*self._exact.get(name, ()), *wild]
        return self._matches[name]


def _last(values: Iterable[bool | None]) -> bool | None:
    return next((value for value in reversed(list(values)) if value is not None), None)
