"""A scene's batches in drawing order, grouped into buckets whose members share a draw."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

import numpy as np

from engine.core.arrays import Bools, Ints
from engine.gpu.drawing.meshes import GpuMesh, MeshCache
from engine.gpu.drawing.recording import Command, Pipeline
from engine.gpu.raw import GL
from engine.gpu.state import state_bindings
from engine.render.geometry.batches import Batch
from engine.render.geometry.coplanar.layers import NO_LAYER
from engine.render.geometry.item_table import ItemTable
from engine.render.materials.debug import debug_bindings
from engine.render.materials.flags import MaterialFlags, Queue
from engine.render.materials.gpu_material import GpuMaterial
from engine.render.materials.mesh_pass import LAMP_SHADOW, LAMP_TINT, SHADOW, TINT, MeshPass
from engine.render.materials.pages import MaterialPages
from engine.scene.material import Material
from engine.shading.features import CASTS_SHADOW

# The depth bias of one coplanar layer. Vertices snap to 1/256 of a pixel, and more would show at a face's edges.
_LAYER_PIXELS, _LAYER_DEPTH_STEPS = 1 / 32, 16
_CASTING = SHADOW, LAMP_SHADOW, TINT, LAMP_TINT
_FACTS = np.dtype(
    [
        *((name, np.int64) for name in ("lod", "material", "bucket", "size", "cut_out")),
        ("sort_order", np.float64),
        *((name, np.int64) for name in ("queue", "material_row", "index_count", "first_index", "base_vertex")),
        ("has_faces", np.int64),
    ]
)


@dataclass(frozen=True, eq=False)
class Bucket:
    """Batches that need the same GL state in every pass. They may differ in mesh, and in their materials' values."""

    flags: MaterialFlags
    example: int  # one of its batches
    pipelines: dict[MeshPass, Pipeline] = field(default_factory=dict)


class Buckets:
    """Gives each batch two ranks, for its plain and its mirrored instances, and has one column entry for each rank.

    Ranks run through the queues. Opaque surfaces come before cut-outs, whose discards slow the depth test, and small
    things before large ones, since props stand in front of walls. Buckets 2n and 2n + 1 differ only in their winding.
    """

    def __init__(self, meshes: MeshCache, pages: MaterialPages) -> None:
        self._meshes, self._pages = meshes, pages
        self.buckets: list[Bucket] = []
        self._numbers: dict[Hashable, int] = {}
        self._states: dict[Hashable, int] = {}
        self._materials: dict[Material, tuple[int, int, int]] = {}  # its number, its size and its state's number
        self._pipelines: dict[Hashable, Pipeline] = {}
        self._facts = np.zeros(0, _FACTS)
        pages.clear()
        self._arrange()

    def catch_up(self, table: ItemTable, materials: Mapping[Material, GpuMaterial]) -> None:
        """With the batches that were added to the table."""
        first = len(self._facts)
        if not (new := table.batches[first:]):
            return
        sizes: dict[Material, float] = {}
        for batch, size in zip(new, table.batch_sizes[first:], strict=True):
            if batch.material not in self._materials:
                sizes[batch.material] = max(sizes.get(batch.material, 0), size)
        for material in (each for each in materials if each in sizes) if sizes else ():
            gpu = materials[material]
            size = 0 if gpu.flags.blended else math.frexp(sizes[material])[1]
            self._materials[material] = (
                len(self._materials),
                size,
                self._states.setdefault(gpu.state, len(self._states)),
            )
        for material in sorted(sizes, key=lambda each: self._materials[each][::-1]):  # so that like ones share a page
            self._pages.put(materials[material])
        facts = [self._facts_of(batch, number, materials[batch.material]) for number, batch in enumerate(new, first)]
        raw = f"V{_FACTS.itemsize}"  # joining fields one by one takes ten times as long
        self._facts = np.concatenate([self._facts.view(raw), np.array(facts, _FACTS).view(raw)]).view(_FACTS)
        self._arrange()

    def batches_where(self, chosen: list[bool]) -> Bools:
        """From a choice of buckets."""
        return np.asarray(np.array(chosen, bool).take(2 * self._facts["bucket"]))

    def _facts_of(self, batch: Batch, number: int, material: GpuMaterial) -> tuple[object, ...]:
        flags, mesh, (order, size, state) = material.flags, self._mesh_of(batch), self._materials[batch.material]
        page, row = self._pages.place_of(batch.material)
        casts = CASTS_SHADOW in batch.material.features if batch.cast_shadows is None else batch.cast_shadows
        key = state, page, mesh.page, mesh.morphs, mesh.commands, batch.layer, casts, flags.shows_level and batch.lod
        if key not in self._numbers:
            self._numbers[key] = len(self._numbers)
            self.buckets += (self._bucket(batch, number, material, page, casts, face) for face in (GL.CCW, GL.CW))
        sorting = batch.lod, order, self._numbers[key], size, flags.alpha != "opaque", flags.sort_order, flags.queue
        command = 0 if batch.is_chunked else len(mesh.indices), mesh.indices.start, mesh.vertices.start
        return *sorting, row, *command, batch.mesh.corners == 3

    def _mesh_of(self, batch: Batch) -> GpuMesh:
        return self._meshes.get(batch.mesh, batch.deforms)

    def _bucket(self, batch: Batch, number: int, material: GpuMaterial, page: int, casts: bool, face: GL) -> Bucket:
        bucket, mesh = Bucket(material.flags, number), self._mesh_of(batch)
        shared: dict[Hashable, tuple[Command, ...]] = {
            "vertices": (("BindVertexArray", mesh.page.vertex_array),),
            "materials": self._pages.commands(page),
            "primitive": mesh.commands,
            "front face": (("FrontFace", face),),
            **({"morphs": mesh.morphs.commands} if mesh.morphs else {}),
        }
        for mesh_pass, own in material.passes.items():
            # An occluder is drawn as bare triangles.
            is_exact = not batch.deforms and batch.layer == NO_LAYER and batch.mesh.corners == 3
            if (mesh_pass in _CASTING and not casts) or (mesh_pass.is_occluder and not is_exact):
                continue
            state, (bias, front_only) = own.state, batch.layer
            if mesh_pass.target != "depth":
                slope, steps = state.depth_bias
                depth_bias = slope + bias * _LAYER_PIXELS, steps + bias * _LAYER_DEPTH_STEPS
                state = state._replace(cull_back=state.cull_back or front_only, depth_bias=depth_bias)
            bindings = {**own.bindings, **state_bindings(state), **shared}
            bindings |= debug_bindings(own.program, material, mesh_pass, batch.lod)
            if corners := own.program.values.get("sw_corners"):
                bindings[corners.uniform] = ((corners.uniform.write, np.int32(batch.mesh.corners).tobytes()),)
            signature = own.signature, state, mesh.page.layout, batch.mesh.corners
            pipeline = Pipeline(bindings, signature, own.program)
            bucket.pipelines[mesh_pass] = self._pipelines.setdefault((signature, *bindings.items()), pipeline)
        return bucket

    def _arrange(self) -> None:
        facts = self._facts.repeat(2)
        facts["bucket"] = 2 * facts["bucket"] + np.arange(len(facts)) % 2
        order = np.lexsort([facts[name] for name in (_FACTS.names or ())[:7]])  # the last decides first
        self.rank_of: Ints = np.empty(len(order), np.int64)  # by twice the batch, plus 1 when mirrored
        self.rank_of[order] = np.arange(len(order))
        self.batch_of: Ints = order // 2
        self.bucket_of, self.lod_of, self.sort_order_of = (
            facts[n].take(order) for n in ("bucket", "lod", "sort_order")
        )
        self.material_row_of = facts["material_row"].take(order).astype(np.float32)
        self.has_faces_of: Ints = facts["has_faces"].take(order)
        self.first_blended = int(np.count_nonzero(facts["queue"] < Queue.BLENDED))
        self.commands = np.zeros((len(order), 5), np.int32)  # with no instances yet
        self.commands.T[[0, 2, 3]] = [facts[name].take(order) for name in ("index_count", "first_index", "base_vertex")]
        self.version = object()
        self.batch_indices: Ints = self._facts["index_count"]
