"""A copy of the unsaved edits in the cache folder, so that they outlive a crash."""

import base64
import contextlib
import hashlib
import json
import os
import secrets
import time
from pathlib import Path

from engine.core.diagnostics import InputError
from engine.core.files import read_bytes, write_bytes
from engine.editing.merge import reverting
from engine.editing.workspace import Workspace
from engine.formats.text.decoding import MAX_TEXT_BYTES

_KEPT_SECONDS = 90 * 24 * 3600


class Recovery:
    """Each window writes a file of its own. `found` is the newest one that another window left for this level."""

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self._workspace = workspace
        key = hashlib.sha256(os.fsencode(os.path.realpath(workspace.level.path))).hexdigest()[:24]
        self._path = folder / f"{key}-{secrets.token_hex(4)}.json"
        self._revision = workspace.revision
        self._documents = {"level": workspace.level, "table": workspace.table}
        self.found: Path | None = None
        with contextlib.suppress(OSError):
            for modified, path in sorted((path.stat().st_mtime, path) for path in folder.glob("*.json")):
                if path.name.startswith(key):
                    self.found = path
                elif modified < time.time() - _KEPT_SECONDS:
                    path.unlink()

    def update(self) -> None:
        """Bring the copy up to date, unless a drag is going on. Raises InputError when it cannot be written."""
        workspace = self._workspace
        if self._revision == workspace.revision or workspace.history.is_in_drag:
            return
        self._revision = workspace.revision
        edited = {
            name: {"base": _as_text(document.saved_data), "draft": _as_text(document.encoded())}
            for name, document in self._documents.items()
            if document in workspace.edited
        }
        if not edited:
            self.clear()
            return
        with contextlib.suppress(OSError):  # the write reports it
            self._path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(self._path, json.dumps(edited).encode())

    def clear(self) -> None:
        """Delete this window's copy."""
        self._revision = self._workspace.revision
        with contextlib.suppress(OSError):
            self._path.unlink()

    def restore(self) -> None:
        """Put the found edits on top of the files as they are now, as one step. Raises InputError if it is damaged."""
        if (path := self.found) is None:
            return
        workspace, self.found = self._workspace, None
        try:
            for name, texts in json.loads(read_bytes(path, 8 * MAX_TEXT_BYTES)).items():
                base = None if texts["base"] is None else base64.b64decode(texts["base"])
                workspace.restore(self._documents[name], base, base64.b64decode(texts["draft"]))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(path, None, "this copy of unsaved edits is damaged; delete it") from None
        finally:
            workspace.follow(workspace.read())
        undoing = [*reverting(workspace.level.top), *reverting(workspace.table.top)]
        workspace.history.record("restoring the edits", [command.inverse() for command in reversed(undoing)])
        workspace.history.hold(False)
        self.update()
        self.found = path
        self.decline()

    def decline(self) -> None:
        """Delete the found edits."""
        path, self.found = self.found, None
        with contextlib.suppress(OSError):
            if path:
                path.unlink()


def _as_text(data: bytes | None) -> str | None:
    return None if data is None else base64.b64encode(data).decode()
