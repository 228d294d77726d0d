"""Blender files, through the Blender that the user has."""
