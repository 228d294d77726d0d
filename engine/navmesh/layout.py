"""The layout that BF2Editor writes: producing it, and telling where a file leaves it."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.navmesh.materials import KINDS, LIBRARY_NAME, UNKNOWN, guessed_kind
from engine.navmesh.mesh import DECIMALS, Departure

_ROWS_AT_ONCE = 1 << 16
_LIBRARY_LINE = f"mtllib {LIBRARY_NAME}"

# What a line can do that the editor's never do, and what `fix` does about it.
NUMBERS = ("vertices are not written as three numbers with six decimals", "wrote the vertices with six decimals")
FACES = ("faces are not written as plain 'f a b c'", "wrote the faces as plain 'f a b c'")
ATTRIBUTES = ("the file has UVs or normals", "removed the UVs and normals")
NON_FACES = ("the file has lines or points, which are not walkable", "removed the lines and points")
REMARKS = ("the file has comments or blank lines", "removed the comments and blank lines")
STATEMENTS = ("the file has statements that the editor never writes", "removed the other statements, such as o and s")


def editor_text(positions: Floats, groups: Sequence[tuple[str, Ints]]) -> Iterator[bytes]:
    """The file in pieces, for (material, triangles) pairs. Only the first may have no name."""
    yield f"{_LIBRARY_LINE}\r\n".encode()
    yield from _rows(f"v %.{DECIMALS}f %.{DECIMALS}f %.{DECIMALS}f\r\n", positions)
    for name, triangles in groups:
        if name:
            yield f"g {name}\r\nusemtl {name}\r\n".encode()
        yield from _rows("f %d %d %d\r\n", triangles + 1)


def byte_departures(data: bytes, text: str) -> Iterator[Departure]:
    """Differences in encoding and line ends. `text` is `data` decoded."""
    if data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")) or b"\0" in data[:8]:
        yield Departure(1, "the file has a byte-order mark or is UTF-16", "wrote plain text with no byte-order mark")
        return
    ends = data.count(b"\r\n")
    if ends != text.count("\n") or not data.endswith(b"\r\n"):
        line = 1
        if ends:
            codes = np.frombuffer(data, np.uint8)
            feeds = np.flatnonzero(codes == ord("\n"))
            line = int(np.append(codes[feeds - 1] != ord("\r"), True).argmax()) + 1
        yield Departure(line, "lines do not all end in CRLF", "ended every line with CRLF")


def order_departures(outline: Sequence[tuple[int, str]], last_line: int) -> Iterator[Departure]:
    """`outline` has the mtllib, g and usemtl lines, and "v" or "f" for each run of those."""
    libraries = [(line, text) for line, text in outline if text.lower().startswith("mtllib")]
    if libraries != [outline[0]] or libraries[0][1] != _LIBRARY_LINE:
        line = next((entry[0] for entry in libraries if entry != (outline[0][0], _LIBRARY_LINE)), 1)
        yield Departure(line, f"the one library line must be '{_LIBRARY_LINE}', first", f"named {LIBRARY_NAME} alone")

    expected = ["v", *(f"{keyword} {kind}" for kind in KINDS for keyword in ("g", "usemtl"))]
    change = f"gathered the faces into the groups {', '.join(KINDS)}"
    done = 0
    for line, text in outline[: len(outline) - _unknown_tail(outline)]:
        if text.lower().startswith("mtllib") or (text == "f" and done % 2):
            continue
        if expected[done : done + 1] != [text]:
            found = {"v": "a vertex", "f": "a face"}.get(text, f"'{text[:60]}'")
            wanted = "the vertices" if not done else f"'{expected[done]}'" if done < len(expected) else "no more groups"
            yield Departure(line, f"{found} stands where the editor has {wanted}", change)
            return
        done += 1
    if done < len(expected):
        yield Departure(last_line, f"the file ends without '{expected[done]}'; empty groups are written too", change)


def _unknown_tail(outline: Sequence[tuple[int, str]]) -> int:
    """How many last entries are groups of unknown materials as `fix` keeps them. Another rule speaks of those."""
    texts = [text for _, text in outline]
    names = sorted({text[7:] for text in texts if text.startswith("usemtl ")})
    tail = [text for name in names if guessed_kind(name) == UNKNOWN for text in (f"g {name}", f"usemtl {name}", "f")]
    return len(tail) if texts[len(texts) - len(tail) :] == tail else 0


def _rows(form: str, rows: Floats | Ints) -> Iterator[bytes]:
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        block = rows[start : start + _ROWS_AT_ONCE]
        yield (form * len(block) % tuple(block.ravel().tolist())).encode()
