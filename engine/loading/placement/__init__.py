"""Putting a level's models into the scene."""
