"""Autodesk FBX models. Assimp reads the meshes, and the rest comes from the records of the file."""
