"""Triangulation, normals and welding, for the model readers."""
