"""A camera's flight through a level's viewpoints."""
