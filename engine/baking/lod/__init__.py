"""Generated levels of detail: simplified meshes, and impostors for what does not simplify."""
