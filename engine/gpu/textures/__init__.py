"""GL textures: their cache, mipmaps, compressed blocks, and tables of numbers."""
