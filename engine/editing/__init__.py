"""Edits to a level and its materials, and saving them. No GL and no UI."""
