"""Faces that share a plane, and so a depth: which of them shows is decided here, and not by rounding."""
