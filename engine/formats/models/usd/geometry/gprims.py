"""Meshes, shapes, points and curves as a model's meshes. Prims that are alike share one."""

import hashlib
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from pxr import UsdGeom, UsdShade

from engine.core.arrays import Ints
from engine.formats.models.colors import srgb_of, unit
from engine.formats.models.geometry.loose import line_primitive, point_primitive
from engine.formats.models.geometry.polygons import Polygons
from engine.formats.models.model import Primitive
from engine.formats.models.usd.geometry.curves import curve_lines
from engine.formats.models.usd.geometry.shapes import SHAPES, shape_surface
from engine.formats.models.usd.geometry.surfaces import Surface, with_colors
from engine.formats.models.usd.primvars import Level, Primvar, integers, points_of, read_primvar, uv_names
from engine.formats.models.usd.shading.materials import DISPLAY, Look, Materials
from engine.formats.models.usd.source import Prim, Source

GPRIMS = ("Mesh", "Points", "BasisCurves", *SHAPES)
_MOST_COMPARED_CORNERS = 1 << 20  # a larger mesh is not searched for among the others


class Gprims:
    def __init__(self, source: Source) -> None:
        self._source, self.materials = source, Materials(source)
        self.meshes: list[tuple[Primitive, ...]] = []
        self._known: dict[Hashable, int | None] = {}

    def mesh_of(self, prim: Prim, kind: str, at_points: dict[str, Any]) -> int | None:
        """None if it draws nothing. `at_points` has its joints, weights and morph targets."""
        subsets = UsdShade.MaterialBindingAPI(prim).GetMaterialBindSubsets() if kind == "Mesh" else ()
        looks = [self.materials.look_of(each) for each in (prim, *(subset.GetPrim() for subset in subsets))]
        key: Hashable = prim.GetPath()
        if prim.IsInstanceProxy() and not at_points:
            # An instance can change its prototype only by what it binds, and by the primvars that it hands down.
            names = [name for look in looks for name in (look.color_name, look.opacity_name) if name]
            key = prim.GetPrimInPrototype().GetPath(), *map(id, looks), *(_inherited(prim, name) for name in names)
        if key not in self._known:
            if kind in ("Points", "BasisCurves"):
                self._known[key] = self._added(self._loose(prim, kind, looks[0]))
            else:
                self._known[key] = self._surface_mesh(prim, kind, subsets, looks, at_points)
        return self._known[key]

    def _added(self, primitives: Iterator[Primitive]) -> int | None:
        if not (mesh := tuple(primitives)):
            return None
        self.meshes.append(mesh)
        return len(self.meshes) - 1

    def _surface_mesh(self, prim: Prim, kind: str, subsets: Any, looks: list[Look], at_points: Any) -> int | None:
        source = self._source
        surface = self._mesh_surface(prim) if kind == "Mesh" else shape_surface(source, prim, kind)
        owners = np.zeros(len(surface.polygons.sizes), np.int32)  # the look of each face
        for number, subset in enumerate(subsets, 1):
            owners[_within(integers(source, subset.GetPrim(), "indices"), len(owners))] = number
        owners[_within(integers(source, prim, "holeIndices"), len(owners))] = -1
        owners[surface.polygons.sizes < 3] = -1
        parts: list[tuple[int, Ints, dict[str, Primvar]]] = []
        for number, look in enumerate(looks):
            if len(faces := np.flatnonzero(owners == number).astype(np.int32)):
                material, primvars = self._shading(prim, look, surface.counts)
                parts.append((material, faces, ({"uvs": surface.uvs} if surface.uvs else {}) | primvars))
        if not parts:
            return None
        # Exporters write a mesh out again for each of its objects, and references copy it.
        key = _digest(surface, parts) if not at_points and len(surface.polygons.corners) < _MOST_COMPARED_CORNERS else 0
        if not key or key not in self._known:
            normals = surface.normals or surface.made_normals(np.flatnonzero(owners >= 0))
            self._known[key] = self._added(
                surface.primitive(material, faces, primvars | {"normals": normals}, **at_points)
                for material, faces, primvars in parts
            )
        return self._known[key]

    def _mesh_surface(self, prim: Prim) -> Surface:
        source = self._source
        points, corners = points_of(source, prim), integers(source, prim, "faceVertexIndices")
        surface = Surface(Polygons(points, corners, integers(source, prim, "faceVertexCounts")))
        return replace(
            surface,
            normals=read_primvar(source, prim, "normals", 3, surface.counts) if len(corners) else None,
            is_smooth=source.get(prim, "subdivisionScheme") not in ("none", "bilinear"),
            is_left_handed=source.get(prim, "orientation") == "leftHanded",
        )

    def _shading(self, prim: Prim, look: Look, counts: dict[Level, int]) -> tuple[int, dict[str, Primvar]]:
        """The material's number, and the primvars that it reads. One that is constant becomes part of the material."""
        source, material, own_uvs = self._source, look.material, uv_names(prim)
        wanted = [name if name in own_uvs else next(iter(own_uvs), None) for name in look.uv_names or ("",)]
        spare = next((name for name in own_uvs if name not in wanted), None)  # for a light map of material.xml
        names = {
            "uvs": (wanted[0], 2),
            "uvs2": (wanted[1] if len(wanted) > 1 else spare, 2),
            "colors": (look.color_name, 3),
            "opacities": (look.opacity_name, 1),
        }
        found = {key: name and read_primvar(source, prim, name, width, counts) for key, (name, width) in names.items()}
        primvars = {key: primvar for key, primvar in found.items() if primvar}
        if (color := primvars.get("colors")) and color.level == "constant":
            material = replace(material, color=srgb_of(primvars.pop("colors").values[0].clip(0, 1).tolist()))
        elif color:
            material = replace(material, linear_vertex_colors=True)
        if (opacity := primvars.get("opacities")) and opacity.level == "constant":
            value = unit(float(primvars.pop("opacities").values[0, 0]))
            material = replace(material, opacity=value) if value < 1 else material
        if look is DISPLAY and material.color:
            red, green, blue = (round(255 * value) for value in material.color)
            material = replace(material, name=f"displayColor_{red:02x}{green:02x}{blue:02x}")
        # Path tracers and most viewers show both sides, so only a file that says so has its backs culled.
        sides = prim.GetAttribute("doubleSided")
        material = replace(material, two_sided=bool(sides.Get()) or not sides.HasAuthoredValue())
        return self.materials.number(material), primvars

    def _loose(self, prim: Prim, kind: str, look: Look) -> Iterator[Primitive]:
        source, points = self._source, points_of(self._source, prim)
        counts: dict[Level, int] = {"vertex": len(points)}
        rows: dict[Level, Any] = {"vertex": slice(None)}
        pairs = None
        if kind == "BasisCurves":
            sizes = integers(source, prim, "curveVertexCounts")
            points, pairs, rows["vertex"] = curve_lines(source, prim, points, sizes)
            counts["uniform"], rows["uniform"] = len(sizes), np.arange(len(sizes)).repeat(sizes)[rows["vertex"]]
        if not len(points if pairs is None else pairs):
            return
        material, primvars = self._shading(prim, look, counts)
        for name, width in (("normals", 3), ("widths", 1)) if pairs is None else ():
            if primvar := read_primvar(source, prim, name, width, counts):
                primvars[name] = primvar._replace(values=np.abs(primvar.values)) if width == 1 else primvar
        rows["constant"] = np.zeros(len(points), np.int32)
        arrays = with_colors({name: values[rows[level]] for name, (values, level) in primvars.items()})
        yield (
            point_primitive(material, points, **arrays)
            if pairs is None
            else line_primitive(material, points, pairs, **arrays)
        )


def _within(indices: Ints, count: int) -> Ints:
    return indices[(indices >= 0) & (indices < count)]


def _inherited(prim: Prim, name: str) -> Hashable:
    """The value that a primvar has from above, if the prim has none of its own."""
    primvar = UsdGeom.PrimvarsAPI(prim).FindPrimvarWithInheritance(name)
    return str(primvar.Get()) if primvar and primvar.GetAttr().GetPrim() != prim else None


def _digest(surface: Surface, parts: list[tuple[int, Ints, dict[str, Primvar]]]) -> bytes:
    polygons, digest = surface.polygons, hashlib.sha256(bytes([surface.is_smooth, surface.is_left_handed]))
    arrays: list[tuple[object, Any]] = [("", polygons.positions), ("", polygons.corners), ("", polygons.sizes)]
    arrays += [surface.normals[::-1]] if surface.normals else []
    for material, faces, primvars in parts:
        arrays += [(material, faces), *(((name, level), values) for name, (values, level) in primvars.items())]
    for label, values in arrays:
        digest.update(f"{label}{values.shape}".encode())
        digest.update(np.ascontiguousarray(values).data)
    return digest.digest()
