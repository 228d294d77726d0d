"""What a stage's prims draw."""
