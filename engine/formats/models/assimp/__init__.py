"""Geometry read by the Assimp library, in a process of its own."""
