"""FBX skins. Assimp renumbers vertices, so each is matched to the file's control point at its position."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.core.arrays import Floats, Ints, run_starts
from engine.formats.limits import MAX_JOINTS, is_placeable
from engine.formats.models.fbx.animation import Mounting
from engine.formats.models.fbx.document import FbxObject
from engine.formats.models.model import Primitive, Skin


def skinned(
    node: FbxObject, primitives: Sequence[Primitive], mountings: Mapping[FbxObject, Mounting]
) -> tuple[tuple[Primitive, ...], Skin] | None:
    """The primitives with joints and weights, and their skin. Raises ValueError for a corrupt one."""
    geometry = next(iter(node.connected("Geometry")), node)
    clusters = [
        (cluster, mountings[bone])
        for skin in geometry.connected("Deformer", "Skin")[:1]
        for cluster in skin.connected("Deformer")[: MAX_JOINTS - 1]
        for bone in cluster.connected("Model")[:1]
        if bone in mountings
    ]
    if not clusters or not primitives:
        return None
    from scipy.spatial import KDTree

    points = geometry.record.child("Vertices").array().reshape(-1, 3)
    joints, weights = _influences([cluster for cluster, _ in clusters], len(points))
    binds = []
    for cluster, bone in clusters:
        to_bone = cluster.record.child("Transform").array().reshape(4, 4)
        binds.append(mountings[node].before @ to_bone @ np.linalg.pinv(bone.before))
    matrices = np.array([*binds, np.eye(4)])  # vertices with no weight stay with the mesh's own node
    matrices[:, :, 3] = 0, 0, 0, 1
    if not len(points) or not is_placeable(matrices):
        raise ValueError(f"the skin of '{node.name[:80]}' has NaN values")
    tree = KDTree(points)
    nearest = [tree.query(primitive.positions)[1] for primitive in primitives]
    parts = (
        replace(part, joints=joints[rows], weights=weights[rows])
        for part, rows in zip(primitives, nearest, strict=True)
    )
    return tuple(parts), Skin((*(bone.place for _, bone in clusters), mountings[node].place), matrices)


def _influences(clusters: list[FbxObject], count: int) -> tuple[Ints, Floats]:
    """The four strongest joints of each control point."""
    listed = [(item.record.child("Indexes").array(), item.record.child("Weights").array()) for item in clusters]
    points, strengths = (np.concatenate(arrays) for arrays in zip(*listed, strict=True))
    if len(points) != len(strengths) or not ((points >= 0) & (points < count) & (np.abs(strengths) < 1e9)).all():
        raise ValueError("a skin has a vertex that is out of range, or a weight that is NaN")
    owners = np.repeat(np.arange(len(listed)), [len(indices) for indices, _ in listed])
    order = np.lexsort((-strengths, points))
    starts = run_starts(points[order])
    ranks = np.arange(len(order)) - np.repeat(starts, np.diff(starts, append=len(order)))
    kept, ranks = order[ranks < 4], ranks[ranks < 4]
    joints, weights = np.zeros((count, 4), np.uint16), np.zeros((count, 4), np.float32)
    joints[points[kept].astype(int), ranks], weights[points[kept].astype(int), ranks] = (
        owners[kept],
        strengths[kept].clip(0),
    )
    loose = ~weights.any(axis=1)
    joints[loose, 0], weights[loose, 0] = len(clusters), 1
    return joints, weights / weights.sum(axis=1, keepdims=True)
