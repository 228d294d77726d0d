"""Skeletons, blend shapes and meshes whose points are sampled over time."""

from typing import Any

import numpy as np
from pxr import Usd, UsdSkel

from engine.core.arrays import Floats
from engine.formats.limits import MAX_JOINTS, MAX_MORPH_TARGETS, MAX_USD_MORPH_BYTES
from engine.formats.models.geometry.indexed import finite
from engine.formats.models.geometry.polygon_mesh import strongest_influences
from engine.formats.models.usd.drafts import Draft, Drafts, affine, sample_times
from engine.formats.models.usd.primvars import integers, points_of
from engine.formats.models.usd.source import Prim, Source, UnusableError


class Deformers:
    def __init__(self, source: Source, drafts: Drafts) -> None:
        self._source, self._drafts, self._cache = source, drafts, UsdSkel.Cache()
        self._has_roots = False
        self._skeletons: dict[Any, Draft] = {}
        self._joints: dict[Any, tuple[Draft, ...]] = {}
        self._skinned: list[tuple[Draft, Any, Floats]] = []  # a mesh, its skeleton's query, and its inverse binds

    def visit(self, prim: Prim, kind: str, draft: Draft) -> None:
        if kind == "SkelRoot":
            self._cache.Populate(UsdSkel.Root(prim), Usd.TraverseInstanceProxies())
            self._has_roots = True
        elif kind == "Skeleton":
            self._skeletons[prim.GetPath()] = draft

    def arrays(self, prim: Prim, draft: Draft) -> dict[str, Any]:
        """What a mesh needs at each point to be deformed. The draft gets the rest."""
        query = self._cache.GetSkinningQuery(prim) if self._has_roots else None
        if not (query and (skeleton := UsdSkel.BindingAPI(prim).GetInheritedSkeleton())):
            return self._point_cache(prim, draft)
        pose, count = self._cache.GetSkelQuery(skeleton), len(points_of(self._source, prim))
        arrays = self._blend_shapes(prim, draft, pose, count) if query.HasBlendShapes() and count else {}
        if query.HasJointInfluences() and count:
            try:
                arrays |= self._influences(query, draft, pose, count)
            except UnusableError as error:
                self._source.warn(prim, f"{error}, so it is drawn without its skin")
        return arrays

    def finish(self) -> None:
        """Makes the joints, now that every skeleton has its node."""
        skins: dict[Any, Any] = {}
        for draft, pose, binds in self._skinned:
            if (path := pose.GetPrim().GetPath()) not in self._joints:
                self._joints[path] = self._joint_drafts(pose, self._skeletons.get(path, self._drafts.root))
            draft.skin = skins.setdefault((path, binds.tobytes()), (self._joints[path], binds))

    def _influences(self, query: Any, draft: Draft, pose: Any, count: int) -> dict[str, Any]:
        names, start = list(pose.GetJointOrder()) if pose else [], self._source.start
        binds = (
            affine(pose.GetSkeleton().GetBindTransformsAttr().Get() or np.zeros((0, 4, 4))) if names else np.zeros(0)
        )
        if not 0 < len(names) == len(binds) <= MAX_JOINTS or not pose.ComputeJointLocalTransforms(start):
            raise UnusableError("has a skeleton that lacks joints, or their bind or rest transforms")
        found = query.ComputeVaryingJointInfluences(count, start)
        if not found or not len(found[0]) or len(found[0]) % count:
            raise UnusableError("has joint weights that do not fit its points")
        joints, weights = np.array(found[0]).reshape(count, -1), finite(np.array(found[1])).reshape(count, -1).clip(0)
        numbers = {name: number for number, name in enumerate(names)}
        table = np.array([*(numbers.get(name, -1) for name in query.GetJointOrder() or names), -1])
        joints = table[np.where((joints >= 0) & (joints < len(table)), joints, -1)]
        weights[joints < 0] = 0
        points = np.arange(count).repeat(joints.shape[1])
        joints, weights = strongest_influences(points, joints.ravel().clip(0), weights.ravel(), count, 0)
        self._skinned.append((draft, pose, affine(query.GetGeomBindTransform(start)) @ np.linalg.pinv(binds)))
        return {"joints": joints, "weights": weights}

    def _joint_drafts(self, pose: Any, skeleton: Draft) -> tuple[Draft, ...]:
        drafts, animation, joints = self._drafts, pose.GetAnimQuery(), list[Draft]()
        times = drafts.times(animation.GetJointTransformTimeSamples() if animation else ())
        poses = [pose.ComputeJointLocalTransforms(time) for time in (self._source.start, *times.tolist())]
        saved, *moving = finite(np.array([each or poses[0] for each in poses])).astype(np.float64)
        keyed = np.array(moving)
        for number, (path, parent) in enumerate(
            zip(pose.GetJointOrder(), pose.GetTopology().GetParentIndices(), strict=True)
        ):
            joints.append(joint := drafts.add(path.rpartition("/")[2], joints[parent] if parent >= 0 else skeleton))
            joint.is_wanted = True
            drafts.place(joint, affine(saved[number]))
            if moving:
                drafts.move(joint, times, keyed[:, number])
        return tuple(joints)

    def _blend_shapes(self, prim: Prim, draft: Draft, pose: Any, count: int) -> dict[str, Any]:
        source, binding = self._source, UsdSkel.BindingAPI(prim)
        shapes = list(
            zip(binding.GetBlendShapesAttr().Get() or (), binding.GetBlendShapeTargetsRel().GetTargets(), strict=False)
        )
        if not shapes or not (animation := pose and pose.GetAnimQuery()) or not self._fits(prim, len(shapes), count):
            return {}
        arrays = {name: np.zeros((len(shapes), count, 3), np.float32) for name in ("offsets", "normalOffsets")}
        for number, (_, path) in enumerate(shapes):
            if not (shape := source.stage.GetPrimAtPath(path)):
                continue
            rows = chosen if len(chosen := integers(source, shape, "pointIndices")) else np.arange(count)
            for name, offsets in arrays.items():
                values = np.reshape(source.get(shape, name, ()), (-1, 3))
                if len(values) == len(rows) and rows.min() >= 0 and rows.max() < count:
                    offsets[number, rows] = finite(values)
                elif len(values) and name == "offsets":
                    source.warn(shape, "has offsets that do not fit its mesh, and is left out")
        order, times = (
            list(animation.GetBlendShapeOrder()),
            self._drafts.times(animation.GetBlendShapeWeightTimeSamples()),
        )
        found = (
            dict(zip(order, animation.ComputeBlendShapeWeights(time) or (), strict=False))
            for time in (source.start, *times)
        )
        weights = finite(np.array([[own.get(name, 0) for name, _ in shapes] for own in found]))
        draft.fields["weights"] = tuple(weights[0].tolist())
        if len(times):
            self._drafts.key(draft, "weights", times, weights[1:])
        normals = {"morph_normals": arrays["normalOffsets"]} if arrays["normalOffsets"].any() else {}
        return {"morph_positions": arrays["offsets"], **normals}

    def _point_cache(self, prim: Prim, draft: Draft) -> dict[str, Any]:
        """Each sample of the points becomes a morph target, and a clip blends from one to the next."""
        source = self._source
        if not len(times := self._drafts.times(sample_times([prim.GetAttribute("points")]))):
            return {}
        first = points_of(source, prim)
        if not self._fits(prim, len(times), len(first)):
            return {}
        frames = [points_of(source, prim, time) for time in times.tolist()]
        if any(frame.shape != first.shape for frame in frames) or self._changes_faces(prim, times):
            source.warn(prim, "changes its faces over time, so it is drawn as in the first frame")
            return {}
        if not (offsets := np.array(frames) - first).any():
            return {}
        draft.fields["weights"] = (0.0,) * len(times)
        self._drafts.key(draft, "weights", times, np.eye(len(times)))
        return {"morph_positions": offsets}

    def _changes_faces(self, prim: Prim, times: Floats) -> bool:
        first = self._source.get(prim, "faceVertexIndices")
        return any(self._source.get(prim, "faceVertexIndices", time=time) != first for time in times.tolist())

    def _fits(self, prim: Prim, targets: int, points: int) -> bool:
        if not (fits := targets <= MAX_MORPH_TARGETS and 12 * targets * points <= MAX_USD_MORPH_BYTES):
            self._source.warn(prim, f"has {targets:,} shapes or samples, too many for its size, and is drawn still")
        return fits
