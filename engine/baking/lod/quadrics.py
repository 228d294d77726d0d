"""The price of moving one vertex onto another: quadric errors with attributes (Garland and Heckbert; Hoppe).

A quadric is a row of coefficients and a vertex is a row of terms, so that a price is one dot product. With `p` the
position and a 1, and `s` the attributes:

    |  the 10 products of p with p  |  s times p, for each attribute  |  the sum of s squared  |

The last coefficient is also the area that the quadric covers.
"""

import numpy as np

from engine.baking.lod.surface import dots, lengths, sums_by
from engine.core.arrays import Floats, Ints, normalized

_ROWS, _COLUMNS = np.triu_indices(4)


def vertex_terms(positions: Floats, attributes: Floats) -> Floats:
    points = np.column_stack([positions, np.ones(len(positions))])
    products = points[:, _ROWS] * points[:, _COLUMNS] * np.where(_ROWS == _COLUMNS, 1, 2)
    mixed = -2 * attributes[:, :, None] * points[:, None]
    return np.column_stack([products, mixed.reshape(len(points), -1), dots(attributes, attributes)])


def surface_quadrics(positions: Floats, attributes: Floats, triangles: Ints) -> Floats:
    """For each vertex, the squared distance from its triangles' planes and from their linear attributes."""
    # With the triangle last, every product below runs over contiguous memory.
    corners, values = (np.ascontiguousarray(array.T).take(triangles.T, axis=1) for array in (positions, attributes))
    origin, first, second = corners[:, 0], corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    normals = np.cross(first, second, axis=0)
    areas = lengths(normals.T)
    normals /= np.maximum(areas, 1e-150)
    # The gradients of the second and the third corner's barycentric weights. A sliver has none that can be trusted.
    is_sliver = areas <= 1e-6 * (first**2 + second**2).sum(axis=0)
    inverse = normals / np.where(is_sliver, np.inf, areas)
    to_second, to_third = np.cross(second, inverse, axis=0), np.cross(inverse, first, axis=0)

    planes = np.empty((1 + len(values), 4, len(areas)))  # the triangle's own, and then one for each attribute
    planes[0, :3] = normals
    planes[1:, :3] = (values[:, 1:2] - values[:, :1]) * to_second + (values[:, 2:] - values[:, :1]) * to_third
    planes[:, 3] = -np.einsum("pit,it->pt", planes[:, :3], origin)
    planes[1:, 3] += values[:, 0]
    weighted = planes * areas
    squares = [np.einsum("pt,pt->t", weighted[:, i], planes[:, j]) for i, j in zip(_ROWS, _COLUMNS, strict=True)]
    columns, owners = [*squares, *weighted[1:].reshape(-1, len(areas)), areas], np.ascontiguousarray(triangles.T)
    sums = [sum(np.bincount(vertices, column, len(positions)) for vertices in owners) for column in columns]
    return np.ascontiguousarray(np.array(sums).T)


def add_walls(quadrics: Floats, positions: Floats, edges: Ints) -> None:
    """Keep edges on their line, by a plane that stands on each. A row of `edges` is its ends and the third corner."""
    start, end, third = (positions[vertices] for vertices in edges.T)
    along = end - start
    normals = normalized(np.cross(along, np.cross(along, third - start)))
    planes = np.column_stack([normals, -dots(normals, start)])
    squares = planes[:, _ROWS] * planes[:, _COLUMNS] * dots(along, along)[:, None]
    for vertices in edges.T[:2]:
        quadrics[:, : len(_ROWS)] += sums_by(vertices, squares, len(quadrics))
