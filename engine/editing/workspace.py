"""A level's two editable files under one history: following them, saving them, and discarding the edits."""

import html
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from engine.core.diagnostics import Diagnostic, InputError
from engine.core.folders import base_name, folded
from engine.editing.document import Document, Version, unused_name
from engine.editing.history import Command, History, described, inverted
from engine.editing.layers import Layers
from engine.editing.level_nodes import clashes
from engine.editing.matching import twin_of
from engine.editing.merge import Lineage, reverting
from engine.editing.xml_tree import Node
from engine.formats.level.models import UpAxis
from engine.formats.level.schema import ELEMENTS, VERSION
from engine.loading.records import Drafts

OUTSIDE_CHANGE = "the outside change"  # the label of the step in which a file overruled some edits
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NEW_TABLE = _DECLARATION + "<matlist>\n</matlist>\n"
_NEW_LEVEL = _DECLARATION + f'<level version="{VERSION}">{{}}\n</level>\n'

Readings = list[tuple[Document, Version | InputError | None]]


class Draft(NamedTuple):
    """Another window's edits: they turned `base` into `data`. Where there was no file, they began at `template`."""

    base: bytes | None
    data: bytes
    template: str | None
    lineage: Lineage | None


class Workspace:
    """The level document and the material table of one level.

    A bare model gets a level document that only names it. Its file is first read or written when it is saved.
    `revision` counts the changes to either document, and `errors` holds what is malformed in the files now.
    """

    def __init__(self, path: Path, up: UpAxis = "y", on_change: Callable[[Command], None] = lambda _: None) -> None:
        self.history = History(self._changed)
        self.revision = 0
        self.look: str | None = None  # that edits go into
        self.errors: dict[Document, tuple[Diagnostic, ...]] = {}
        self._path, self._on_change = path, on_change
        self._is_bare = path.suffix.lower() != ".xml"
        axis = f' up="{up}"' * (up != "y")
        model = f'\n  <model file="{html.escape(path.name)}"{axis}/>' * self._is_bare
        stem = "level" if folded(path.stem) == "material" else path.stem
        level_path = path.with_name(f"{stem}.xml") if self._is_bare else path
        self.level = Document(level_path, "level", _NEW_LEVEL.format(model), self.history)
        self.table = Document(path.with_name("material.xml"), "matlist", _NEW_TABLE, self.history)
        self._knows_table = False
        self._edited: tuple[int, tuple[Document, ...]] = (0, ())

    @property
    def has_level_file(self) -> bool:
        return not self._is_bare or self.level.saved_data is not None

    @property
    def layers(self) -> Layers:
        return Layers.of(self.level.root, self.look)

    def container(self) -> Node:
        """The level or the look, to take new elements. A look that only a model has is added, so call it in a step."""
        root = self.level.root
        return (self.layers.look or self.level.add(root, "look", {"name": self.look})) if self.look else root

    @property
    def followed(self) -> list[Document]:
        return [self.level] * self.has_level_file + [self.table] * self._knows_table

    @property
    def edited(self) -> tuple[Document, ...]:
        """The documents with unsaved edits. A drag does not compare their texts again at every move."""
        revision, documents = self._edited
        if revision != self.revision and not (self.history.is_in_drag and documents):
            self._edited = self.revision, tuple(filter(lambda document: document.is_edited, (self.level, self.table)))
        return self._edited[1]

    def find_table(self, path: Path) -> bool:
        """Where material.xml is, or would be made, is known only after a load. Returns whether that is news."""
        is_news = not self._knows_table or path != self.table.path
        self._knows_table = True
        self.table.move_to(path)
        return is_news

    def drafts(self) -> Drafts:
        """A malformed file is replaced by its last good version, so that it holds up no other file."""
        level = self.level.saved_data is not None or self.level.is_edited
        table = self.table.is_edited or (self.table in self.errors and self.table.saved_data is not None)
        return Drafts(self.level.text() if level else None, self.table.text() if table else None)

    def read(self) -> Readings:
        """Read and parse the files that changed. It changes nothing, so any thread may call it."""
        readings: Readings = []
        for document in self.followed:
            try:
                version = document.read()
                if version and version.data is None and document is self.level:
                    raise InputError(document.path, None, "no such file")
                readings.append((document, version))
            except InputError as error:
                readings.append((document, error))
        return readings

    def follow(self, readings: Readings) -> list[str]:
        """Merge in what `read` gave. Returns the edits that the files overruled, which one undo brings back."""
        conflicts = self._merge(readings)
        self.history.record(OUTSIDE_CHANGE, conflicts)
        return described(conflicts)

    def follow_for_saving(self) -> list[str]:
        """As `follow`, for the files as they are now, a bare model's level file included."""
        readings = self.read()
        if not self.has_level_file and self.level.is_edited:
            readings.append((self.level, self._earlier_level()))
        return self.follow(readings)

    def save(self, on_saved: Callable[[], None] = lambda: None) -> list[Path]:
        """Write the edited files, after `follow_for_saving`. Raises InputError, and keeps the edits, if it cannot.

        `on_saved` is called straight after each file.
        """
        documents = [document for document in (self.level, self.table) if document.is_edited]
        for document in documents:
            if document in self.errors and document.path.exists():
                raise InputError.of(self.errors[document])
        for document in documents:
            document.save()
            self.revision += 1
            on_saved()
        return [document.path for document in documents]

    def discard(self) -> None:
        with self.history.step("discarding the edits"):
            for command in [*reverting(self.level.top), *reverting(self.table.top)]:
                self.history.run(command)

    def restore(self, drafts: Mapping[Document, Draft]) -> list[str]:
        """Put another window's edits on top of today's files, which must have none. Returns as `follow` does."""
        versions = {
            each: (each.parse(draft.base, draft.template), each.parse(draft.data)) for each, draft in drafts.items()
        }
        try:
            for document, (base, edited) in versions.items():
                document.follow(base)
                document.take_draft(edited, drafts[document].lineage)
        finally:
            self.revision += 1
            conflicts = self._merge(self.read())
        # The history gets two steps, as if the edits had been made here before the files changed.
        for command in inverted(conflicts):
            command.apply()
        self.history.record("restoring the edits", inverted([*reverting(self.level.top), *reverting(self.table.top)]))
        for command in conflicts:
            command.apply()
        self.history.record(OUTSIDE_CHANGE, conflicts)
        return described(conflicts)

    def _merge(self, readings: Readings) -> list[Command]:
        self.errors = {document: found.diagnostics for document, found in readings if isinstance(found, InputError)}
        conflicts: list[Command] = []
        for document, found in readings:
            if isinstance(found, Version):
                conflicts += document.follow(found)
                self.revision += 1
                if document is self.level and document.is_edited:
                    for command in clashes(document.root):
                        command.apply()
                        conflicts.append(command)
                    self._rename_twins()
        return conflicts

    def _rename_twins(self) -> None:
        """The file may have gained a viewpoint or a look with a name that was given here."""
        root = self.level.root
        for node in root.children:
            is_unique = node.tag in ELEMENTS and ELEMENTS[node.tag].has_unique_name
            if is_unique and node.present and node.is_edited("name") and twin_of(node):
                taken = {each.get("name") for each in root.all(node.tag)}
                with self.history.amending():
                    self.level.set(node, "name", unused_name(node.get("name") or "", taken))

    def _earlier_level(self) -> Version | None:
        """A level file that was saved for this model before, and that the edits must not replace."""
        version = self.level.read()
        models = version.tree.children[0].all("model") if version else []
        if version and folded(self._path.name) not in (folded(base_name(model.get("file") or "")) for model in models):
            cause = f"this level does not use {self._path.name}, so the edits were not saved into it; rename it"
            raise InputError(self.level.path, None, cause)
        return version

    def _changed(self, command: Command) -> None:
        self.revision += 1
        self._on_change(command)
