"""From an image's name to its pixels. What is missing is a warning, and what is corrupt an error."""

import dataclasses
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from engine.core.diagnostics import InputError
from engine.core.folders import base_name
from engine.core.spool import Spool
from engine.formats.images.reader import IMAGE_SUFFIXES
from engine.formats.models.model import ImageReference
from engine.formats.text.misread_names import encoding_hint
from engine.formats.text.xml_document import shortened
from engine.loading.assets.search import BUNDLED_FALLBACK_IMAGE, suffix_of
from engine.loading.assets.swizzle import swizzled
from engine.loading.context import Context
from engine.scene.textures import tiles
from engine.scene.textures.texture import Image, SamplerKind, Texture

_CUBE_FACES = ("px", "nx", "py", "ny", "pz", "nz")


def root_name(reference: ImageReference) -> str:
    """`images/bricks.rgb` is `bricks`. An embedded image's name may have a dot and no suffix, as `wood.001` has."""
    name = tiles.TILE_MARK.sub("", base_name(reference.name))
    return Path(name).stem if reference.data is None or suffix_of(name) in IMAGE_SUFFIXES else name


class Images:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._found: dict[tuple[str, Path], Path | None] = {}
        self._spool = Spool()

    def find(self, reference: ImageReference) -> Path | None:
        key = (reference.name, reference.named_in)
        if key not in self._found:
            self._found[key] = self._context.search.image(*key)
        return self._found[key]

    def load(self, reference: ImageReference | None, outcome: str = "", *, quiet: bool = False) -> Image | None:
        """`outcome` tells what happens without it, for the warning."""
        if reference is None:
            return None
        if swizzle := reference.swizzle:
            plain = self.load(dataclasses.replace(reference, swizzle=None), outcome, quiet=quiet)
            return plain and self._context.cache.derive((plain, swizzle), partial(swizzled, plain, swizzle))
        if (data := reference.data) is not None:
            path = reference.named_in
            decode = partial(Image.encoded, lambda: data, path, self._spool, embedded=True)
            return self._context.cache.derive(("embedded", path, data), lambda: _named(decode, path, reference))
        if found := self.find(reference):
            return self.read(found, reference)
        if tiles.TILE_MARK.search(reference.name) and (image := self._tiled(reference)):
            return image
        if not quiet:
            self.warn_missing(reference, outcome)
        return None

    def read(self, path: Path, reference: ImageReference) -> Image | None:
        context = self._context
        if not os.path.isfile(path):  # noqa: PTH113
            cause = "is a device or a pipe; only regular files are read" if path.exists() else "is a link to nothing"
            context.report.warn(reference.named_in, reference.line, f"the image '{path}' {cause}")
            return None
        decode = partial(Image.read, path, self._spool)
        return context.cache.read("image", path, context.report, lambda *_: _named(decode, path, reference))

    def warn_missing(self, reference: ImageReference, outcome: str = "") -> None:
        advice = "put it beside this file or in images/, or add its folder with --search"
        advice += encoding_hint(reference.name, reference.named_in)
        cause = f"cannot find the image '{shortened(reference.name)}'" + (f", so {outcome}" if outcome else "")
        self._context.report.warn(reference.named_in, reference.line, f"{cause}; {advice}")

    def fallback(self, reference: ImageReference) -> Image | None:
        """`default.rgb`: the level's own, else the bundled one."""
        return self.read(
            self._context.search.usual_image("default.rgb", reference.named_in) or BUNDLED_FALLBACK_IMAGE, reference
        )

    def cube_from_faces(self, reference: ImageReference) -> Image | None:
        """Six files `NAME_px` to `NAME_nz`. It warns of the missing ones when only some are there."""
        if not (references := self._faces(reference)):
            return None
        faces = tuple(filter(None, [self.load(face, "the cube map is left out") for face in references]))
        if len(faces) < len(references):
            return None
        side = faces[0].size[0]
        for face in faces:
            if face.shape != (1, side, side):
                size = "{}x{}".format(*face.size)
                cause = f"a cube map's six faces must all be {side}x{side}, but '{face.path}' is {size}"
                raise InputError(reference.named_in, reference.line, cause)
        cube = partial(Image.derived, faces, (6, side, side), lambda: np.concatenate([face.pixels for face in faces]))
        return self._context.cache.derive(("cube", faces), cube)

    def load_for(self, kind: SamplerKind, reference: ImageReference, outcome: str = "") -> Image | None:
        if kind == "samplerCube" and reference.data is None and self._faces(reference):
            return self.cube_from_faces(reference)
        return self.load(reference, outcome)

    def _tiled(self, reference: ImageReference) -> Image | None:
        found = {}
        for tile, name in tiles.tile_names(reference.name):
            path = self.find(dataclasses.replace(reference, name=name))
            if path and (image := self.read(path, reference)):
                found[tile] = image
        if not found:
            return None
        if (times := tiles.shrinkage(found)) > 1:
            cause = f"the tiles of '{shortened(reference.name)}' do not fit one texture"
            self._context.report.warn(reference.named_in, reference.line, f"{cause}, so they show at 1/{times} size")
        return self._context.cache.derive(("tiles", *found.items()), lambda: tiles.joined(found))

    def _faces(self, reference: ImageReference) -> list[ImageReference]:
        suffix = reference.name[-len(known) :] if (known := suffix_of(reference.name)) in IMAGE_SUFFIXES else ""
        stem = reference.name.removesuffix(suffix).removesuffix("_px")
        references = [dataclasses.replace(reference, name=f"{stem}_{face}{suffix}") for face in _CUBE_FACES]
        return references if any(map(self.find, references)) else []


def _named(decode: Callable[[], Image], path: Path, reference: ImageReference) -> Image:
    """Gives a fault the place where the image is named."""
    try:
        return decode()
    except InputError as error:
        name = f"image '{path}'" if reference.data is None else f"embedded image '{shortened(reference.name)}'"
        message = f"cannot read the {name}: {error.diagnostics[0].message}"
        raise InputError(reference.named_in, reference.line, message) from None


def texture_of_kind(texture: Texture, kind: SamplerKind, reference: ImageReference) -> Texture:
    try:
        return texture.as_kind(kind)
    except ValueError as error:
        raise InputError(reference.named_in, reference.line, f"'{texture.image.path}' does not fit: {error}") from None
