"""A scene to a sorted draw list, and that list to GL calls."""
