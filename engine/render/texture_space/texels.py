"""Draws meshes with their materials' own shaders, in texture space. shaders/pieces/texels/ has the GLSL."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.core.arrays import Bools, Floats, frozen
from engine.gpu.drawing.meshes import MeshCache
from engine.gpu.drawing.recording import Bindings, Pipeline
from engine.gpu.drawing.stream import IDENTITY_INSTANCE, RANDOM, DrawStream
from engine.gpu.raw import GL
from engine.gpu.state import DrawState, state_bindings
from engine.gpu.targets import Rect
from engine.render.drawing.submit import Submitter
from engine.render.geometry.scene_layout import MaterialUse
from engine.render.materials import variants
from engine.render.materials.flags import MaterialFlags, flags_of
from engine.render.materials.gpu_material import GpuMaterial
from engine.render.materials.mesh_pass import MeshPass
from engine.render.materials.pages import MaterialPages
from engine.render.materials.variants import VariantContext
from engine.render.resources import Resources
from engine.scene.dressing.materials import DerivedMaterial
from engine.scene.material import Material
from engine.scene.mesh import Mesh
from engine.shading.features import SHADOWED, Option
from engine.shading.pieces import piece_constant
from engine.shading.variant import NO_OPTIONS, Variant

_COVERING_DRAWS = int(piece_constant("texels/place.vert", "sw_texel_draws")[0])
# What needs a picture round it, or a camera.
_OF_A_VIEW = Option.FOG | Option.BEHIND | Option.TRANSMISSION | Option.ROUGH_TRANSMISSION | Option.PLANAR_MIRROR
_OF_A_VIEW |= Option.LAYER_TEST | Option.SCREEN_REFLECTIONS | Option.AMBIENT_OCCLUSION | Option.ALPHA_BLEND
_OF_GLOSS = Option.SPECULAR | Option.POLISHED | Option.CLEARCOAT | Option.SHEEN | Option.ANISOTROPY | Option.IRIDESCENCE


def _variant(material: Material, flags: MaterialFlags, context: VariantContext) -> Variant:
    """In texture space, ALPHA_MASK only says that the alpha counts."""
    variant = variants.color_variant(material, flags, context)
    options = variant.options & ~_OF_A_VIEW | Option.TEXTURE_SPACE | context.scene_options & Option.BAKES_LIGHT
    options |= Option.ALPHA_MASK if flags.coverage != "opaque" else NO_OPTIONS
    if Option.BAKES_LIGHT in options:
        return replace(variant, options=options & ~_OF_GLOSS)
    return replace(variant, features=variant.features & ~SHADOWED, options=options & ~Option.HIGH_QUALITY)


def _state(material: Material, *_: object) -> DrawState:
    """A decal meets each texel in the very draw that filled it."""
    if isinstance(material, DerivedMaterial):
        return DrawState(blend="paint", depth_write=False, depth_func=GL.EQUAL)
    return DrawState(depth_func=GL.LESS)


TEXELS = MeshPass(lambda *_: True, _variant, _state, "layer")


@dataclass(frozen=True)
class Stroke:
    """One draw. Its mesh has `texel_places`."""

    mesh: Mesh
    material: Material
    matrix: Floats
    random: float


def texel_places(texels: Floats, is_back: Bools) -> dict[str, Any]:
    """The arrays of a mesh that hold each vertex's texel, in place of a skin's."""
    weights = np.column_stack([texels, np.where(is_back, -1, 1), np.zeros(len(texels))]).astype(np.float32)
    joints = np.zeros(weights.shape, np.uint16)
    return {"weights": frozen(weights), "joints": joints, "morph_positions": None, "morph_normals": None}


class TexelPainter:
    """It has buffers of its own, since a frame takes what it sent to be still there."""

    def __init__(self, resources: Resources, submitter: Submitter, context: VariantContext) -> None:
        self._resources, self._submitter, self._context = resources, submitter, context
        self._stream, self._pages = DrawStream(resources.device), MaterialPages(resources.device.ctx)
        self._meshes = MeshCache(resources.device, self._stream)
        self._materials: dict[Hashable, GpuMaterial] = {}
        self._pipelines: dict[Hashable, Pipeline] = {}

    @property
    def built(self) -> list[GpuMaterial]:
        return list(self._materials.values())

    def free_meshes(self) -> None:
        self._meshes.keep_only(())
        self._pipelines.clear()

    def paint(self, strokes: Sequence[Stroke], tile: Rect, origin: Floats, *, covers_edges: bool = True) -> None:
        """Into the framebuffer that is bound, whose viewport shows the tile's texels.

        With `covers_edges`, a triangle also fills the texels that it only touches.
        """
        corner, size, draws = np.array(tile[:2]), np.array(tile[2:]), _COVERING_DRAWS if covers_edges else 1
        materials = [self._material(each) for each in strokes]
        meshes = [self._meshes.get(each.mesh, True) for each in strokes]
        records = np.tile(np.array(IDENTITY_INSTANCE, np.float32), (len(strokes), 1))
        matrices = np.array([each.matrix for each in strokes], np.float64)
        matrices[:, 3, :3] -= origin
        records[:, :12] = matrices[:, :, :3].swapaxes(1, 2).reshape(-1, 12)
        records[:, RANDOM] = [each.random for each in strokes]
        places = [self._pages.place_of(each.material) for each in materials]
        commands = [(len(m.indices), draws, m.indices.start, m.vertices.start, draws * n) for n, m in enumerate(meshes)]
        rows = np.array([row for _, row in places], np.float32).repeat(draws)
        self._stream.send(np.array(commands, np.int32), records, np.arange(len(strokes)).repeat(draws), rows, None)
        self._pages.upload()
        self._submitter.forget_pipeline()
        for number, (material, mesh, (page, _)) in enumerate(zip(materials, meshes, places, strict=True)):
            own = material.passes[TEXELS]
            if (key := (material, mesh.page)) not in self._pipelines:
                shared: Bindings = {
                    "vertices": (("BindVertexArray", mesh.page.vertex_array),),
                    "materials": self._pages.commands(page),
                }
                winding: Bindings = {"front face": (("FrontFace", GL.CCW),)}
                self._pipelines[key] = Pipeline({**own.bindings, **state_bindings(own.state), **shared, **winding})
            self._submitter.use_pipeline(self._pipelines[key])
            own.program.values["sw_tile"].uniform.value = (*(2 / size), *(-2 * corner / size - 1))
            self._stream.draw_each(number, 1)

    def release(self) -> None:
        self._meshes.keep_only(())
        self._stream.release()
        self._pages.release()

    def _material(self, stroke: Stroke) -> GpuMaterial:
        mesh, material = stroke.mesh, stroke.material
        use = MaterialUse(colors=mesh.colors is not None, tangents=mesh.tangents is not None)
        if (material, use) not in self._materials:
            flags, context = flags_of(material, self._context.settings), self._context._replace(use=use)
            built = self._materials[material, use] = GpuMaterial(material, flags, context, self._resources, [TEXELS])
            if built.plays:
                built.advance(0.0)
            self._pages.put(built)
        return self._materials[material, use]
