"""Detailed scenes with no levels of their own, each as one GLB file that any viewer can open."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from engine import Camera, Mesh
from engine.bench import nature

_ROCK, _GRASS, _BARK = (150, 132, 124), (98, 128, 70), (96, 72, 50)


class Landscape(NamedTuple):
    path: Path
    camera: Camera


def rocks(folder: Path, count: int = 2_000) -> Landscape:
    """Boulders of four shapes, 20,000 triangles each, seen from the edge of their plain."""
    places, half = nature.scattered(count, 5.0, (0.6, 1.6)), 2.5 * count**0.5
    stone = nature.mottled(_ROCK)
    things = [([(nature.rock(20_000, seed), stone)], places[seed::4]) for seed in range(4)]
    camera = Camera(eye=(0, 5, half + 4), target=(0, 0, half - 30))
    return Landscape(_write(folder / "rocks.glb", [*things, _plain(half)]), camera)


def trees(folder: Path, count: int = 2_000) -> Landscape:
    """Trees of two shapes, 2,000 leaf cards each, seen from just above their tops at the edge of the wood."""
    places, half = nature.scattered(count, 8.0, (0.8, 1.25)), 4 * count**0.5
    textures = nature.mottled(_BARK), nature.leaf_texture()
    things = [(list(zip(nature.tree(2_000, seed), textures, strict=True)), places[seed::2]) for seed in range(2)]
    camera = Camera(eye=(0, 14, half + 10), target=(0, 6, half - 50))
    return Landscape(_write(folder / "trees.glb", [*things, _plain(half)]), camera)


def terrain(folder: Path, triangles: int = 1_000_000) -> Landscape:
    """One mesh, a kilometre wide, seen from its edge."""
    hills = nature.terrain(triangles)
    height = float(hills.positions[np.hypot(hills.positions[:, 0], hills.positions[:, 2] - 495).argmin(), 1])
    camera = Camera(eye=(0, height + 30, 495), target=(0, height, 300))
    return Landscape(_write(folder / "terrain.glb", [([(hills, nature.mottled(_GRASS))], np.eye(4)[None])]), camera)


def _plain(half: float) -> tuple[list[tuple[Mesh, np.ndarray]], np.ndarray]:
    corners = (half + 20) * np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)])
    return [(Mesh(corners, [0, 1, 2, 0, 2, 3], uvs=corners[:, ::2] / 20), nature.mottled(_GRASS))], np.eye(4)[None]


def _write(path: Path, things: list[tuple[list[tuple[Mesh, np.ndarray]], np.ndarray]]) -> Path:
    """A thing is its meshes with their textures, and its matrices. Its copies are nodes that share one glTF mesh."""
    import trimesh

    scene, sizes = trimesh.Scene(), []
    for parts, _ in things:
        sizes.append(len(parts))
        for mesh, pixels in parts:
            cut_out = {"alphaMode": "MASK", "doubleSided": True} if pixels.shape[2] == 4 else {}
            material = trimesh.visual.material.PBRMaterial(
                baseColorTexture=Image.fromarray(pixels), metallicFactor=0, roughnessFactor=1, **cut_out
            )
            visual = trimesh.visual.TextureVisuals(mesh.uvs, material)
            arrays = {"vertices": mesh.positions, "faces": mesh.triangles, "vertex_normals": mesh.normals}
            scene.add_geometry(trimesh.Trimesh(**arrays, visual=visual, process=False))

    def place(document: dict) -> None:
        primitives = iter([mesh["primitives"][0] for mesh in document["meshes"]])
        document["meshes"] = [{"primitives": [next(primitives) for _ in range(size)]} for size in sizes]
        document["nodes"] = [
            {"name": f"thing{index}.{copy}", "mesh": index, "matrix": matrix}
            for index, (_, matrices) in enumerate(things)
            for copy, matrix in enumerate(matrices.reshape(-1, 16).tolist())
        ]
        document["scenes"] = [{"nodes": list(range(len(document["nodes"])))}]

    path.write_bytes(trimesh.exchange.gltf.export_glb(scene, include_normals=True, tree_postprocessor=place))
    return path
