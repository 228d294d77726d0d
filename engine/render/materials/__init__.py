"""Materials as GL programs, textures, uniforms and state."""
