"""Deciding what is worth generating for a shape, and turning the results into chains."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from engine.baking.lod.pieces import cut
from engine.baking.lod.simplify import Advance, Simplified, simplified
from engine.render.lod.baker import Bake, LodBaker
from engine.render.lod.chains import LodChain, chain_of
from engine.scene.instances import Part
from engine.scene.mesh import Mesh

Shape = tuple[Part, ...]

FEWEST_TRIANGLES = 128  # of a shape
_FEWEST_PLACED_TRIANGLES = 2_000  # of all its copies
# Pieces keep their borders, so a whole mesh ends coarser. That counts for more where there are many copies.
_CUT_FROM, _MOST_CUT_COPIES, _ALWAYS_CUT_FROM = 50_000, 8, 400_000


class Recipe(NamedTuple):
    """The indices are of the shape's parts. Equal recipes give equal chains."""

    joined: tuple[int, ...]  # simplified as one surface
    cut: tuple[int, ...]  # each cut into pieces
    sways: tuple[float, ...]  # how far each part's vertex shader moves it


def recipe_for(shape: Shape, copies: int, deforms: bool) -> Recipe | None:
    """None where the shape is best drawn as it is."""
    if copies * triangles_in(shape) < _FEWEST_PLACED_TRIANGLES:
        return None
    able = [index for index, part in enumerate(shape) if _can_be_simplified(part)]
    cut_from = _CUT_FROM if copies <= _MOST_CUT_COPIES else _ALWAYS_CUT_FROM
    large = tuple(index for index in able if not deforms and len(shape[index].mesh.triangles) >= cut_from)
    joined = tuple(index for index in able if index not in large)
    if triangles_in([shape[index] for index in joined]) < FEWEST_TRIANGLES:
        joined = ()
    sways = tuple((material.bounds_padding or 0) if material.shader.vertex else 0 for _, material in shape)
    return Recipe(joined, large, sways) if joined or large else None


def triangles_in(parts: Sequence[Part]) -> int:
    return sum(len(part.mesh.triangles) for part in parts)


def _can_be_simplified(part: Part) -> bool:
    """A vertex shader may put things anywhere, unless it says how far. It may also unfold triangles of no area."""
    if not part.material.shader.vertex:
        return True
    a, b, c = part.mesh.positions[part.mesh.triangles[:16].T]
    return part.material.bounds_padding is not None and bool(np.cross(b - a, c - a).any())


class Order:
    """The bakes that a recipe needs for a shape."""

    def __init__(self, shape: Shape, recipe: Recipe, baker: LodBaker) -> None:
        self.shape, self.recipe = shape, recipe
        meshes = [shape[index].mesh for index in recipe.joined]
        self._joined = baker.request("joined", meshes, partial(simplified, meshes)) if meshes else None
        self._cut = {i: baker.request("cut", [shape[i].mesh], partial(_in_pieces, shape[i].mesh)) for i in recipe.cut}
        # Each with a measure of how long it takes.
        self.bakes: dict[Bake[Any], int] = {bake: len(shape[i].mesh.triangles) for i, bake in self._cut.items()}
        if self._joined:
            self.bakes[self._joined] = sum(len(mesh.triangles) for mesh in meshes)

    def chains(self) -> tuple[LodChain, ...]:
        """Once the bakes are done. Empty when nothing came of them."""
        shape, recipe, chains = self.shape, self.recipe, []
        for index, bake in self._cut.items():
            for piece, levels in bake.future.result():
                source = [Part(piece, shape[index].material)]
                chains.append(chain_of(source, _as_parts(levels, source, [], recipe.sways[index])))

        joined = [shape[index] for index in recipe.joined]
        others = [part for index, part in enumerate(shape) if index not in recipe.joined + recipe.cut]
        if joined or others:
            sway = max((recipe.sways[index] for index in recipe.joined), default=0)
            coarser = _as_parts(self._joined.future.result(), joined, others, sway) if self._joined else []
            chains.append(chain_of(joined + others, coarser))
        return tuple(chains) if any(len(chain.levels) > 1 for chain in chains) else ()


def _in_pieces(mesh: Mesh, advance: Advance) -> list[tuple[Mesh, list[Simplified]]]:
    pieces, results = cut(mesh), []
    for done, piece in enumerate(pieces):
        advance(done / len(pieces))
        results.append((piece, simplified([piece])))
    return results


def _as_parts(
    levels: Sequence[Simplified], source: Sequence[Part], others: Sequence[Part], sway: float
) -> list[tuple[Sequence[Part], float]]:
    """A vertex shader's waves are lost between vertices, so they count as error up to the vertices' spacing."""
    return [
        (
            [*(Part(mesh or part.mesh, part.material) for mesh, part in zip(meshes, source, strict=True)), *others],
            max(error, min(sway, spacing)),
        )
        for meshes, error, spacing in levels
    ]
