"""A scene's meshes and instances, batched for drawing. No GL."""
