"""The four materials of a Battlefield 2 navmesh, and the names that modelling programs turn them into."""

import re

from engine.core.arrays import Vec3

KINDS = ("ground", "ladder", "water", "deepwater")  # in the editor's order
UNKNOWN = len(KINDS)
LADDER = KINDS.index("ladder")
LIBRARY_NAME = "materials.mtl"
COLORS: tuple[Vec3, ...] = ((0.1, 0.65, 0.1), (0.85, 0.1, 0.1), (0.95, 0.9, 0.1), (0.1, 0.2, 0.9))


def exact_kind(name: str) -> int:
    return KINDS.index(name) if name in KINDS else UNKNOWN


def guessed_kind(name: str) -> int:
    """The one kind that a name such as `water.001`, `Infantry_deepwater` or `Deep Water` mentions."""
    words = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower().replace("deep water", "deepwater")
    mentioned = set(words.split()) & set(KINDS)
    return KINDS.index(mentioned.pop()) if len(mentioned) == 1 else UNKNOWN


def library_bytes() -> bytes:
    """A `materials.mtl` with the four colours."""
    entries = [f"newmtl {kind}\r\nKd {r:g} {g:g} {b:g}\r\n" for kind, (r, g, b) in zip(KINDS, COLORS, strict=True)]
    return "\r\n".join(entries).encode()
