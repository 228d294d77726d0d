"""Keeps a level in step with its files and its edits, loading in the background."""
