"""Owners of GL objects."""
