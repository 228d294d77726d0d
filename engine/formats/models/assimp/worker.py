"""Run as `worker.py MODEL OUTPUT MAX_BYTES`, and never imported. It writes a line of JSON, then the arrays it lists."""

import contextlib
import json
import sys
from pathlib import Path
from typing import Any

import assimp_py


def limit_memory(size: int) -> None:
    if sys.platform == "linux":  # macOS ignores this limit, and Windows lacks it
        import resource

        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_AS, (size, size))


def write_scene(scene: Any, output: Path) -> None:
    nodes, pending = list[Any](), [(scene.root_node, None)]
    while pending:
        node, parent = pending.pop()
        pending += [(child, len(nodes)) for child in reversed(node.children or ())]  # type: ignore[misc]
        nodes.append((node.name, parent, node.transformation, list(node.mesh_indices or ())))
    meshes, arrays = [], list[memoryview]()
    for mesh in scene.meshes:
        named = {"triangles": mesh.indices, "positions": mesh.vertices, "normals": mesh.normals}
        named |= zip(("uvs", "uvs2"), mesh.texcoords or (), strict=False)
        named |= zip(("colors",), mesh.colors or (), strict=False)
        is_triangles = mesh.num_faces and mesh.num_indices == 3 * mesh.num_faces
        named = {name: array for name, array in named.items() if array is not None and is_triangles}
        meshes.append((mesh.material_index, mesh.num_vertices, {name: array.nbytes for name, array in named.items()}))
        arrays += named.values()
    with output.open("wb") as file:
        description = {"nodes": nodes, "meshes": meshes, "materials": scene.materials}
        file.write(json.dumps(description, default=lambda _: None).encode() + b"\n")
        file.writelines(arrays)


if __name__ == "__main__":
    limit_memory(int(sys.argv[3]))
    # Not GlobalScale: it shrinks vertices first, and triangulation then drops small triangles as having no area.
    steps = ("Triangulate", "SortByPType", "JoinIdenticalVertices")
    try:
        imported = assimp_py.import_file(sys.argv[1], sum(getattr(assimp_py, f"Process_{step}") for step in steps))
        write_scene(imported, Path(sys.argv[2]))
    except Exception as error:
        cause = " ".join(str(error).rpartition("': ")[2].split()) or "no mesh in it can be read"
        sys.stdout.buffer.write(f"\nRefused: {cause}\n".encode("utf-8", "replace"))
        sys.exit(1)
