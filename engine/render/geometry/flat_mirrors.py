"""Which materials are plain mirrors, and so get a true mirror image without asking for one."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

import numpy as np

from engine.core.arrays import Floats, normalized
from engine.scene.material import Material
from engine.scene.mesh import Mesh
from engine.shading.features import LIT

_LEAST_METALLIC, _MOST_ROUGHNESS = 0.9, 0.1
_LEAST_FACE = 0.2  # of its mesh's area. A cube's six are less, and it shows more of them than a view has mirrors for
_LEAST_FLAT = 0.7  # of a material's area, which leaves room for a bevel and a rim
_PARALLEL = 0.9995
_areas: WeakKeyDictionary[Mesh, Floats] = WeakKeyDictionary()


def is_silvered(material: Material) -> bool:
    """Whether it is polished metal all over, and leaves the choice of its reflection open."""
    is_polished = material.metallic >= _LEAST_METALLIC and material.roughness <= _MOST_ROUGHNESS
    if not is_polished or material.reflection or material.metallic_roughness_map or material.normal_map:
        return False
    return LIT in material.features and material.alpha_mode == "opaque" and not material.shader.stages


def are_flat(meshes: Iterable[Mesh]) -> bool:
    flat, whole = sum(map(_flat_and_whole_area, meshes), np.zeros(2))
    return bool(flat > _LEAST_FLAT * whole)


def _flat_and_whole_area(mesh: Mesh) -> Floats:
    if mesh not in _areas:
        _areas[mesh] = _measured(mesh) if mesh.corners == 3 else np.zeros(2)
    return _areas[mesh]


def _measured(mesh: Mesh) -> Floats:
    corners = mesh.positions[mesh.triangles].astype(np.float64)
    crossed = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals, areas = normalized(crossed), np.linalg.norm(crossed, axis=1)
    _, facing = np.unique(np.rint(normals * 201).astype(np.int64) @ (1, 512, 512**2), return_inverse=True)
    is_large = np.bincount(facing, areas)[facing] > _LEAST_FACE * areas.sum()
    is_even = (np.abs(np.einsum("tck,tk->tc", mesh.normals[mesh.triangles], normals)) > _PARALLEL).all(axis=1)
    return np.array([areas[is_large & is_even].sum(), areas.sum()])
