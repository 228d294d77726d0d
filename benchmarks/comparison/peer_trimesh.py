"""An OBJ file read by trimesh, as far as the arrays that a renderer would upload."""

from time import perf_counter

import numpy as np
import trimesh

from comparison.remote import serve


class Trimesh:
    def load(self, path: str) -> float:
        """Milliseconds. Its clean-up of the mesh is switched off, and the file's own normals are kept."""
        started = perf_counter()
        self._mesh = trimesh.load(path, process=False)
        return 1000 * (perf_counter() - started)

    def save(self, path: str) -> None:
        mesh = self._mesh
        np.savez(path, positions=mesh.vertices, triangles=mesh.faces, normals=mesh.vertex_normals, uvs=mesh.visual.uv)


if __name__ == "__main__":
    serve(Trimesh)
