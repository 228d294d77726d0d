"""Reading regular files within a size limit, and writing them whole or not at all."""

import contextlib
import os
import secrets
import shutil
import stat
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from engine.core.diagnostics import InputError

_SECOND_NS = 10**9


class FileStamp(NamedTuple):
    """What `stat` says of a file. It changes with each save, unless two saves fall within one clock tick."""

    modified_ns: int
    changed_ns: int
    size: int
    inode: int

    @property
    def tick_ns(self) -> int:
        """An upper bound on the file system's clock tick. FAT counts in steps of two seconds."""
        return _SECOND_NS // 50 if self.modified_ns % _SECOND_NS or self.changed_ns % _SECOND_NS else 2 * _SECOND_NS

    def may_be_newer_than(self, moment_ns: int) -> bool:
        """Whether the file may have been saved between `moment_ns` and now."""
        return any(moment_ns - self.tick_ns < saved < time.time_ns() + self.tick_ns for saved in self[:2])


def file_stamp(path: Path) -> FileStamp | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return FileStamp(status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)


def read_bytes(path: Path, limit: int) -> bytes:
    """The content of a regular file of at most `limit` bytes."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError(path, None, "this is a folder; name a file")
        if not stat.S_ISREG(status.st_mode):
            raise InputError(path, None, "this is a device or a pipe; only regular files are read")
        if status.st_size > limit:
            raise InputError(path, None, f"the file has {status.st_size:,} bytes, over the limit of {limit:,}")
        with path.open("rb") as file:
            return file.read(status.st_size)
    except FileNotFoundError:
        raise InputError(path, None, "no such file") from None
    except (OSError, ValueError) as error:
        raise InputError(path, None, f"cannot read the file: {_reason(error)}") from None


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write to a temporary name and rename on success, so that a failure leaves the old file whole."""
    real = Path(os.path.realpath(path))  # keeps a symbolic link a link
    if real.exists() and not real.is_file():
        raise InputError(path, None, "cannot write the file: a folder or a device has this name")
    temporary = real.with_name(f".{real.name[:100]}.{secrets.token_hex(4)}.tmp")
    try:
        with temporary.open("xb") as file:
            yield file
        if real.exists():
            shutil.copymode(real, temporary)
        temporary.replace(real)
    except OSError as error:
        reason = _reason(error) if real.parent.is_dir() else f"the folder '{path.parent}' does not exist"
        raise InputError(path, None, f"cannot write the file: {reason}") from None
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def _reason(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).lower()
