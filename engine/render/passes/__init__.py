"""The passes that draw meshes."""
