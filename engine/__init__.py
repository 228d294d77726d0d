"""Shadewright: a real-time OpenGL renderer and material previewer."""
