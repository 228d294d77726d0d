"""Stanford PLY models."""
