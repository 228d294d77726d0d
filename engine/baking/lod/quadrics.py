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
    corners, values = positions[triangles], attributes[triangles]
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    normals = np.cross(first, second)
    areas = lengths(normals)
    # The gradients of the second and the third corner's barycentric weights. A sliver has none that can be trusted.
    is_sliver = areas <= 1e-6 * (dots(first, first) + dots(second, second))
    scale = np.where(is_sliver, 0, 1 / np.maximum(areas, 1e-150) ** 2)[:, None]
    towards = np.stack([np.cross(second, normals) * scale, np.cross(normals, first) * scale], axis=1)
    gradients = (values[:, 1:] - values[:, :1]).transpose(0, 2, 1) @ towards

    slopes = np.concatenate([normalized(normals)[:, None], gradients], axis=1)
    offsets = np.column_stack([np.zeros(len(areas)), values[:, 0]]) - dots(slopes, corners[:, :1])
    planes = np.concatenate([slopes, offsets[..., None]], axis=2)
    squares = (planes.transpose(0, 2, 1) @ planes)[:, _ROWS, _COLUMNS]
    rows = np.column_stack([squares, planes[:, 1:].reshape(len(areas), -1), np.ones(len(areas))]) * areas[:, None]
    rows = np.asfortranarray(rows)
    result: Floats = sum(sums_by(vertices, rows, len(positions)) for vertices in triangles.T)  # type: ignore[assignment]
    return result


def add_walls(quadrics: Floats, positions: Floats, edges: Ints) -> None:
    """Keep edges on their line, by a plane that stands on each. A row of `edges` is its ends and the third corner."""
    start, end, third = (positions[vertices] for vertices in edges.T)
    along = end - start
    normals = normalized(np.cross(along, np.cross(along, third - start)))
    planes = np.column_stack([normals, -dots(normals, start)])
    squares = planes[:, _ROWS] * planes[:, _COLUMNS] * dots(along, along)[:, None]
    for vertices in edges.T[:2]:
        quadrics[:, : len(_ROWS)] += sums_by(vertices, squares, len(quadrics))
