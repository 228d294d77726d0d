"""Work that is done once from a scene, on the CPU, and cached on disk. No GL."""
