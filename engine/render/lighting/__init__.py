"""Sun, sky, lamps and their shadows, as shader inputs."""
