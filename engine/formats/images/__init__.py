"""Image files to RGBA pixels."""
