"""Draws the pieces of a page with their materials' own shaders, in texture space."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats
from engine.export.baking.layout import Piece
from engine.export.baking.patches import decal_box
from engine.gpu.targets import Rect
from engine.render.drawing.submit import Submitter
from engine.render.materials.variants import VariantContext
from engine.render.resources import Resources
from engine.render.texture_space.texels import Stroke, TexelPainter, texel_places
from engine.scene.dressing.materials import DerivedMaterial, Ground, derive_decal
from engine.scene.dressing.projection import Projector, Receiver
from engine.scene.material import Material
from engine.scene.mesh import Mesh
from engine.shading.features import LIT, SHADOWED, Option


@dataclass(frozen=True)
class PieceStroke(Stroke):
    piece: Piece
    box: Floats  # round its texels


class Painter(TexelPainter):
    def __init__(self, resources: Resources, submitter: Submitter, context: VariantContext) -> None:
        super().__init__(resources, submitter, context)
        self._projector = Projector()
        self._decals: dict[Hashable, DerivedMaterial] = {}

    def strokes(self, pieces: Sequence[Piece]) -> list[PieceStroke]:
        """The surfaces by material, and then the decals in their order. It frees the last call's meshes."""
        self.free_meshes()
        pieces = sorted(pieces, key=lambda piece: id(piece.patch.part.material))
        surfaces = [_stroke(_flattened(piece), piece.patch.part.material, piece) for piece in pieces]
        return surfaces + [decal for surface in surfaces for decal in self._decals_on(surface)]

    def paint_tile(self, strokes: Sequence[PieceStroke], tile: Rect, origin: Floats) -> None:
        """Into the framebuffer that is bound, whose viewport shows these texels of the page."""
        corner, size = np.array(tile[:2]), np.array(tile[2:])
        strokes = [
            each for each in strokes if (each.box[0] < corner + size + 1).all() and (each.box[1] > corner - 1).all()
        ]
        if strokes:
            self.paint(strokes, tile, origin)

    def _decals_on(self, surface: PieceStroke) -> Iterator[PieceStroke]:
        patch, piece, own = surface.piece.patch, surface.piece, surface.material
        if not patch.decals:
            return
        # The projector carries a second set of UVs along, which here are the texels. It lays a decal on fronts.
        is_back = piece.is_back[piece.triangles[:, :1]]
        normals = surface.mesh.normals * np.where(piece.is_back, -1, 1)[:, None]
        mesh = Mesh(
            surface.mesh.positions,
            np.where(is_back, piece.triangles[:, ::-1], piece.triangles),
            normals,
            uvs2=piece.texels,
        )
        is_two_sided = own.two_sided and Option.BAKES_LIGHT not in self._context.scene_options
        ground = Ground(own.features & (LIT | SHADOWED), own.point_lights)
        for decal in patch.decals:
            box, matrix = decal_box(decal, patch.item)
            cut = self._projector.project(
                box, (*decal.color, decal.opacity), Receiver(mesh, mesh, matrix, is_two_sided, False, 1)
            )
            if cut is None or cut.uvs2 is None or (source := decal.surface) is None:
                continue
            if (source, ground) not in self._decals:
                derive_decal(self._decals.setdefault((source, ground), DerivedMaterial()), source, ground, 0, 0.0)
            places = texel_places(cut.uvs2, np.zeros(len(cut.uvs2), bool))
            yield _stroke(
                cut.subset(np.arange(len(cut.positions)), cut.triangles, **places), self._decals[source, ground], piece
            )


def _flattened(piece: Piece) -> Mesh:
    return piece.patch.posed.subset(piece.vertices, piece.triangles, **texel_places(piece.texels, piece.is_back))


def _stroke(mesh: Mesh, material: Material, piece: Piece) -> PieceStroke:
    assert mesh.weights is not None
    box = np.array([mesh.weights[:, :2].min(axis=0), mesh.weights[:, :2].max(axis=0)])
    return PieceStroke(mesh, material, piece.patch.item.matrix, piece.patch.random, piece, box)
