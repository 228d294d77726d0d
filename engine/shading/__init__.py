"""GLSL as text: features, users' stages, assembly and driver logs. No GL."""
