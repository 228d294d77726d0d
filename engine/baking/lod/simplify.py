"""Simpler versions of an object's meshes, each with its error."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.baking.cache import Arrays, cached, code_digest, digest
from engine.baking.lod.cells import compacted
from engine.baking.lod.collapse import collapse
from engine.baking.lod.fitting import NORMAL_SHARE, PAINT_SHARE, fit
from engine.baking.lod.surface import Surface
from engine.core.arrays import Floats, Ints
from engine.core.vertex_attributes import VERTEX_ATTRIBUTES
from engine.scene.mesh import Mesh

_KEPT_SHARE = 0.35  # of the triangles, from one level to the next
WORTHWHILE_SHARE = 0.8
_FEWEST_TRIANGLES = 16

Advance = Callable[[float], None]  # told what share of a bake is done; it may raise to stop the bake


class Simplified(NamedTuple):
    meshes: tuple[Mesh | None, ...]  # one for each of the source's; None where that is unchanged
    error: float  # how far its surface, or what is painted on it, may lie from the source's
    spacing: float  # the usual distance between its vertices


def simplified(meshes: Sequence[Mesh], advance: Advance = lambda _: None) -> list[Simplified]:
    """Ever coarser, and none when the meshes do not simplify.

    Seams, hard edges and the borders between the meshes shorten only along themselves. Open borders do not change at
    all, so whatever meets the surface there still does: another piece of it, or the next tile.
    """
    key = digest("meshes", code_digest(Path(__file__).parent), list(map(content_of, meshes)))
    arrays = cached(key, lambda: _bake(meshes, advance))
    return [
        Simplified(tuple(_restored(mesh, arrays, f"{lod}.{part}.") for part, mesh in enumerate(meshes)), *measures)
        for lod, measures in enumerate(arrays["measures"].tolist())
    ]


def content_of(mesh: Mesh) -> list[object]:
    """All of a mesh, for a digest."""
    names = ("triangles", "morph_positions", *(attribute.name for attribute in VERTEX_ATTRIBUTES))
    return [getattr(mesh, name) for name in names]


def _restored(mesh: Mesh, arrays: Arrays, prefix: str) -> Mesh | None:
    if prefix + "vertices" not in arrays:
        return None
    fitted = {name: arrays[prefix + name] for name in ("normals", "colors") if prefix + name in arrays}
    return mesh.subset(arrays[prefix + "vertices"], arrays[prefix + "triangles"], **fitted)


def _bake(meshes: Sequence[Mesh], advance: Advance) -> Arrays:
    surface = Surface(meshes)
    triangles, normals, colors = surface.triangles, surface.normals, surface.colors
    merged_into: Ints = surface.vertices
    arrays: dict[str, Floats | Ints] = {}
    measures: list[tuple[float, float]] = []
    stored, slides, floor = len(triangles), slides_of(surface), surface.fewest_triangles
    while _FEWEST_TRIANGLES <= (wanted := floor + int(_KEPT_SHARE * (stored - floor))) < WORTHWHILE_SHARE * stored:
        attributes = priced_attributes(surface, triangles, normals, colors, slides, _KEPT_SHARE)
        triangles, step = collapse(surface, attributes, triangles, wanted, int(0.7 * stored))
        if len(triangles) > WORTHWHILE_SHARE * stored:
            break
        stored, merged_into = len(triangles), step[merged_into]
        normals, colors, error = fit(surface, triangles, merged_into)
        for part, mesh in enumerate(meshes):
            prefix = f"{len(measures)}.{part}."
            if len(own := triangles[surface.owners[triangles[:, 0]] == part]) == len(mesh.triangles):
                continue
            vertices, corners = compacted(own)
            arrays[prefix + "triangles"] = corners.astype(np.uint32)
            arrays[prefix + "vertices"] = (vertices - surface.starts[part]).astype(np.uint32)
            arrays[prefix + "normals"] = normals[vertices]
            if mesh.colors is not None:
                arrays[prefix + "colors"] = colors[vertices, : mesh.colors.shape[1]]
        measures.append((error, surface.spacing(triangles)))
        advance(1 - stored / len(surface.triangles))
    return {**arrays, "measures": surface.unit * np.array(measures).reshape(-1, 2)}


def priced_attributes(
    surface: Surface, triangles: Ints, normals: Floats, colors: Floats, slides: Floats, kept_share: float
) -> Floats:
    """For `collapse`, in units of length."""
    spacing = surface.spacing(triangles) / kept_share**0.5
    shades = spacing * np.column_stack([NORMAL_SHARE * normals, PAINT_SHARE * colors, PAINT_SHARE * surface.skin])
    return np.column_stack([shades, slides])


def slides_of(surface: Surface) -> Floats:
    """The attributes whose error is a distance over the surface."""
    columns, widths = [surface.morph], surface.widths(surface.triangles)
    for uvs in surface.uv_sets:
        a, b, c = (uvs[corners] for corners in surface.triangles.T)
        (au, av), (bu, bv) = (b - a).T, (c - a).T
        uv_widths = np.sqrt(np.abs(au * bv - av * bu))
        # Each mesh has a texture of its own. One whose UVs have no area takes flat colours from a palette.
        scales = np.zeros(len(surface.starts))
        for part in np.unique(owners := surface.owners[surface.triangles[:, 0]][uv_widths > 0]):
            scales[part] = np.median((widths[uv_widths > 0] / uv_widths[uv_widths > 0])[owners == part])
        columns.append(uvs * scales[surface.owners, None])
    return np.column_stack(columns)
