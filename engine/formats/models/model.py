"""What every model reader returns: plain records, with no file looked up and no image decoded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from engine.core.arrays import Floats, Ints, Vec3
from engine.core.material_schema import AlphaMode as AlphaMode
from engine.core.material_schema import Filter as Filter
from engine.core.material_schema import Wrap as Wrap

# (a, b, c, d, e, f) maps a UV to (a u + b v + c, d u + e v + f).
UvTransform = tuple[float, float, float, float, float, float]
NO_UV_TRANSFORM: UvTransform = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)


@dataclass(frozen=True)
class ImageReference:
    """An image as the file `named_in` gives it: a path as written, or embedded `data` with a name that may be empty."""

    name: str
    named_in: Path
    line: int | None = None
    data: bytes | None = None
    filter: Filter | None = None
    wrap: tuple[Wrap, Wrap] | None = None
    transform: UvTransform = NO_UV_TRANSFORM


@dataclass(frozen=True)
class ModelMaterial:
    """None means that the file does not say, so that the `default` entry of material.xml may. Colours are sRGB."""

    name: str
    color: Vec3 | None = None
    opacity: float | None = None
    alpha: AlphaMode | None = None
    alpha_cutoff: float | None = None
    two_sided: bool | None = None
    lit: bool | None = None
    roughness: float | None = None
    metallic: float | None = None
    specular: float | None = None  # 0 to 1, scales what a non-metal reflects
    sky_reflection: float | None = None  # 0 to 1; 0 keeps highlights and drops the mirrored sky
    emissive: Vec3 | None = None  # may pass 1
    normal_scale: float = 1.0
    occlusion_strength: float = 1.0
    texture: ImageReference | None = None
    opacity_map: ImageReference | None = None  # its alpha, else its grey; only the alpha when it is `texture` itself
    normal_map: ImageReference | None = None
    bump_map: ImageReference | None = None  # heights when grey, else a normal map: exporters write both under one key
    metallic_roughness_map: ImageReference | None = None  # roughness in green, metallic in blue
    roughness_map: ImageReference | None = None
    metallic_map: ImageReference | None = None
    occlusion_map: ImageReference | None = None
    emissive_map: ImageReference | None = None


@dataclass(frozen=True, eq=False)
class Primitive:
    """Counter-clockwise triangles under one material. Every vertex is used, and every position is finite."""

    material: int  # into `Model.materials`
    positions: Floats  # (V, 3) float32
    triangles: Ints  # (T, 3) uint32, T > 0
    normals: Floats  # (V, 3) float32
    uvs: Floats | None = None  # (V, 2) float32, with (0, 0) at an image's bottom left
    colors: Floats | None = None  # (V, 4) float32, sRGB and alpha
    tangents: Floats | None = None  # (V, 4) float32, with the bitangent's sign last


@dataclass(frozen=True, eq=False)
class Node:
    """One place in the model's hierarchy. Nodes with the same `mesh` are instances of it."""

    name: str
    parent: int | None = None  # into `Model.nodes`, always an earlier node
    transform: Floats | None = None  # (4, 4) to the parent's space, translation in [3, :3]; None is the identity
    mesh: int | None = None  # into `Model.meshes`


@dataclass(frozen=True, eq=False)
class ModelObject:
    """A node that has a mesh, placed in model space."""

    name: str
    primitives: tuple[Primitive, ...]
    transform: Floats | None  # may mirror


@dataclass(frozen=True, eq=False)
class Model:
    """The content of one model file, whatever its format."""

    path: Path
    nodes: tuple[Node, ...] = ()
    meshes: tuple[tuple[Primitive, ...], ...] = ()  # none is empty
    materials: tuple[ModelMaterial, ...] = ()  # only those that a face uses
    files: tuple[Path, ...] = ()  # the other files that were read, or that would be if they existed

    @cached_property
    def objects(self) -> tuple[ModelObject, ...]:
        placed = zip(self.nodes, world_transforms(self.nodes), strict=True)
        return tuple(ModelObject(n.name, self.meshes[n.mesh], world) for n, world in placed if n.mesh is not None)


def world_transforms(nodes: Sequence[Node]) -> Iterator[Floats | None]:
    """Each node's transform to model space. None is the identity."""
    found: list[Floats | None] = []
    for node in nodes:
        above, local = None if node.parent is None else found[node.parent], node.transform
        found.append(above if local is None else local if above is None else local @ above)
        yield found[-1]
