from collections import Counter

import numpy as np


def corners_of(*meshes):
    return np.concatenate([mesh.positions[mesh.triangles] for mesh in meshes])


def open_edges(*meshes):
    """Those with no triangle running the other way, by position."""
    edges = Counter()
    for a, b, c in ([tuple(corner) for corner in triangle] for triangle in corners_of(*meshes).tolist()):
        edges.update([(a, b), (b, c), (c, a)])
    return edges - Counter({(b, a): count for (a, b), count in edges.items()})
