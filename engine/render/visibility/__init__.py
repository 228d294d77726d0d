"""Culling, choice of LOD and draw order."""
