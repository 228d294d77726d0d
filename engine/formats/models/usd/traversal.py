"""Walks a composed stage, and makes a `Model` of what it draws."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from pxr import Sdf, Tf, Usd, UsdGeom

from engine.core.arrays import Floats, srgb_to_linear
from engine.core.diagnostics import InputError
from engine.formats.limits import MAX_HIERARCHY_DEPTH, MAX_PLACED_PRIMITIVES, MAX_USD_PRIMS, is_placeable
from engine.formats.models.keys.visibility import Blinks
from engine.formats.models.model import Model
from engine.formats.models.usd.drafts import Draft, Drafts, affine, sample_times
from engine.formats.models.usd.geometry.gprims import GPRIMS, Gprims
from engine.formats.models.usd.geometry.skins import Deformers
from engine.formats.models.usd.lamps import DOMES, LAMPS, Lights, read_camera
from engine.formats.models.usd.layers import layer_files
from engine.formats.models.usd.names import custom_properties, takes_parents_name
from engine.formats.models.usd.primvars import integers
from engine.formats.models.usd.source import Prim, Source, UnusableError

_NOT_DRAWN = frozenset({"Material", "Shader", "NodeGraph", "GeomSubset", "SkelAnimation", "BlendShape"})
_NOT_READ = re.compile(r"Nurbs\w+|HermiteCurves|TetMesh|Volume|ParticleField\w*|(Geometry|Plugin)Light")
# The children of an `over` count as undefined, and prototypes are often kept under one.
_CHILDREN = Usd.TraverseInstanceProxies(Usd.PrimIsActive & Usd.PrimHasDefiningSpecifier)
_MOST_INSTANCED_LAMPS = 10_000


class _Place(NamedTuple):
    """Where the walk stands. Below a point instancer no node is made but for what is drawn."""

    parent: Draft
    world: Floats  # the parent prim's, in metres and in the saved pose
    depth: int = 0
    copies: Floats | None = None  # from the parent prim's space to that of `parent`, which is the instancer
    instancers: tuple[Any, ...] = ()
    is_hidden: bool = False
    name: str | None = None  # which the prim takes from its parent


def model_of(source: Source) -> Model:
    return _Walk(source).model()


class _Walk:
    def __init__(self, source: Source) -> None:
        self._source, self._drafts = source, Drafts(source)
        self._gprims, self._deformers, self._lights = Gprims(source), Deformers(source, self._drafts), Lights(source)
        self._lamps: list[tuple[Prim, str, Floats, list[Draft]]] = []
        self._domes: list[tuple[Prim, Floats]] = []
        self._placed = 0

    def model(self) -> Model:
        source, top = self._source, _Place(self._drafts.root, self._source.to_metres)
        pending = [(prim, top) for prim in reversed(_children(source.stage.GetPseudoRoot()))]
        for _ in range(MAX_USD_PRIMS):
            if not pending:
                break
            prim, place = pending.pop()
            if place.depth > MAX_HIERARCHY_DEPTH:
                cause = f"prims are nested deeper than the limit of {MAX_HIERARCHY_DEPTH:,}"
                raise InputError(source.path, None, cause)
            try:
                pending += reversed(self._visit(prim, place))
            except (UnusableError, Tf.ErrorException, TypeError, ValueError) as error:
                source.warn(prim, f"{_cause(error)}, and is left out")
        if pending:
            cause = f"the stage has over {MAX_USD_PRIMS:,} prims, instances included; use a point instancer for crowds"
            raise InputError(source.path, None, cause)
        self._deformers.finish()
        for lamp in self._lamps:
            self._add_lamp(*lamp)
        settings = {"sky": self._lights.sky(*self._domes[0])} if self._domes else {}
        for prim, _ in self._domes[1:]:
            source.warn(prim, "is left out, since a level has one sky")
        meshes, materials = tuple(self._gprims.meshes), self._gprims.materials.used
        return self._drafts.finish(Model(source.path, (), meshes, materials, layer_files(source), settings=settings))

    def _visit(self, prim: Prim, place: _Place) -> list[tuple[Prim, _Place]]:
        """Returns the prims to walk next."""
        source, kind, children = self._source, prim.GetTypeName(), _children(prim)
        if (purpose := source.get(prim, "purpose")) == "proxy" or prim.GetName().startswith("OmniverseKit_"):
            return []
        shown = self._drafts.times(sample_times([prim.GetAttribute("visibility")])) if place.copies is None else ()
        seen = [source.get(prim, "visibility", time=time) != "invisible" for time in shown]
        is_hidden = (
            place.is_hidden or purpose == "guide" or (source.get(prim, "visibility") == "invisible" and not any(seen))
        )
        xformable, name = UsdGeom.Xformable(prim), place.name or prim.GetName()
        operations = xformable.GetOrderedXformOps() if xformable else []
        local = affine(xformable.GetLocalTransformation(operations, source.start)) if operations else None
        if xformable and xformable.GetResetXformStack() and place.copies is None:
            place = place._replace(parent=self._drafts.root, world=source.to_metres)
        world = place.world if local is None else local @ place.world
        if not is_placeable(world):
            raise UnusableError("has a transform that is huge")
        times = self._drafts.times(sample_times(each.GetAttr() for each in operations), every_frame=True)

        if place.copies is None:
            # A prim that takes its parent's name takes its node too.
            draft = place.parent if place.name else self._drafts.add(name, place.parent, hidden=is_hidden)
            if any(seen) and not all(seen):
                draft.blinks = Blinks(np.asarray(shown), np.array(seen))
            if properties := custom_properties(source, prim):
                draft.fields["extras"] = {**draft.fields.get("extras", {}), **properties}
            if local is not None:
                self._drafts.place(draft, local)
            if len(times):
                matrices = [xformable.GetLocalTransformation(operations, time) for time in times.tolist()]
                self._drafts.move(draft, times, affine(matrices))
            draft.is_wanted |= kind == "Xform" and not prim.GetAllChildrenNames() and not _has_arcs(prim)  # a marker
            self._deformers.visit(prim, kind, draft)
            inner = _Place(draft, world, place.depth + 1, is_hidden=is_hidden)
        else:
            copies = place.copies if local is None else local @ place.copies
            inner = _Place(place.parent, world, place.depth + 1, copies, place.instancers, is_hidden)
            if len(times):
                source.warn(prim, "moves inside a point instancer, and is drawn as in the first frame")
        if kind == "PointInstancer":
            return list(self._prototypes(prim, inner))
        try:
            self._add_content(prim, kind, name, inner)
        except UnusableError as error:
            source.warn(prim, f"{error}, and is left out")
        if len(children) == 1 and takes_parents_name(children[0], prim, is_placed=bool(operations) or _has_arcs(prim)):
            inner = inner._replace(name=name)
        return [(child, inner) for child in children]

    def _add_content(self, prim: Prim, kind: str, name: str, place: _Place) -> None:
        draft, copies = place.parent, place.copies
        if kind in GPRIMS:
            at_points = self._deformers.arrays(prim, draft) if kind == "Mesh" and copies is None else {}
            try:
                mesh = self._gprims.mesh_of(prim, kind, at_points)
            finally:
                weights = draft.fields.pop("weights", ())
            if mesh is not None:
                if copies is not None:
                    draft = self._drafts.add(name, draft, instances=copies, hidden=place.is_hidden)
                draft.fields |= {"mesh": mesh, "weights": weights}
                draft.is_wanted = True
                self._count(len(self._gprims.meshes[mesh]) * (1 if copies is None else len(copies)))
        elif kind in LAMPS:
            own = () if copies is None else copies[:_MOST_INSTANCED_LAMPS]
            drafts = [self._drafts.add(name, draft, transform=matrix, hidden=place.is_hidden) for matrix in own]
            self._lamps.append((prim, kind, place.world, drafts or [draft]))
        elif kind in DOMES and not place.is_hidden:
            self._lights.note(prim, kind)
            self._domes.append((prim, place.world))
        elif kind == "Camera" and copies is None:
            draft.fields["camera"], draft.is_wanted = read_camera(self._source, prim), True
            if len(times := self._drafts.times(sample_times([prim.GetAttribute("focalLength")]), every_frame=True)):
                fovs = [read_camera(self._source, prim, time).fov or 0 for time in times.tolist()]
                self._drafts.key(draft, "camera.fov", times, fovs)
        elif _NOT_READ.fullmatch(kind) and not place.is_hidden:
            raise UnusableError(f"is a {kind}, which is not read")

    def _add_lamp(self, prim: Prim, kind: str, world: Floats, drafts: list[Draft]) -> None:
        lamp = self._lights.lamp(prim, kind, world)
        for draft in drafts:
            draft.fields["lamp"], draft.is_wanted = lamp, True
        attributes = [prim.GetAttribute(f"inputs:{name}") for name in ("intensity", "exposure", "color")]
        if len(drafts) == 1 and len(times := self._drafts.times(sample_times(attributes), every_frame=True)):
            lamps = [self._lights.lamp(prim, kind, world, time) for time in times.tolist()]
            self._drafts.key(drafts[0], "lamp.intensity", times, [own.intensity for own in lamps])
            self._drafts.key(drafts[0], "lamp.color", times, srgb_to_linear([own.color for own in lamps]))

    def _prototypes(self, prim: Prim, place: _Place) -> Iterator[tuple[Prim, _Place]]:
        source, instancer = self._source, UsdGeom.PointInstancer(prim)
        if prim.GetPath() in place.instancers:
            raise UnusableError("is among its own prototypes, which is a cycle")
        if not len(choices := integers(source, prim, "protoIndices")):
            return
        positions = prim.GetAttribute("positions")
        if len(self._drafts.times(samples := sample_times([positions, prim.GetAttribute("orientations")]))):
            source.warn(prim, "moves its instances, which are drawn as in the first frame")
        time = source.start if source.range else Usd.TimeCode(min(samples)) if samples else Usd.TimeCode.Default()
        found = instancer.ComputeInstanceTransformsAtTime(time, time, instancer.ExcludeProtoXform, instancer.IgnoreMask)
        if len(found) != len(choices):
            raise UnusableError("has positions, scales, orientations or prototypes that do not fit its protoIndices")
        matrices = affine(found)
        if len(mask := instancer.ComputeMaskAtTime(time)):
            choices = np.where(mask, choices, -1)
        for number, path in enumerate(instancer.GetPrototypesRel().GetForwardedTargets()):
            if len(copies := matrices[choices == number]) and (prototype := source.stage.GetPrimAtPath(path)):
                if place.copies is not None:
                    self._count(len(copies) * len(place.copies), keep=False)
                    copies = (copies[None] @ place.copies[:, None]).reshape(-1, 4, 4)
                yield prototype, place._replace(copies=copies, instancers=(*place.instancers, prim.GetPath()))

    def _count(self, primitives: int, *, keep: bool = True) -> None:
        if self._placed + primitives > MAX_PLACED_PRIMITIVES:
            cause = f"the stage places over {MAX_PLACED_PRIMITIVES:,} primitives, which is the limit; thin it out"
            raise InputError(self._source.path, None, cause)
        self._placed += primitives * keep


def _children(prim: Prim) -> list[Prim]:
    found = prim.GetFilteredChildren(_CHILDREN)
    return [each for each in found if each.GetTypeName() not in _NOT_DRAWN and each.GetSpecifier() == Sdf.SpecifierDef]


def _has_arcs(prim: Prim) -> bool:
    return bool(prim.HasAuthoredReferences() or prim.HasAuthoredPayloads())


def _cause(error: Exception) -> str:
    if isinstance(error, UnusableError):
        return str(error)
    detail = error.args[0].commentary if isinstance(error, Tf.ErrorException) else str(error)
    return f"has a value of the wrong kind ({' '.join(detail.split())[:120]})"
