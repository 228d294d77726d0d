"""Work on whole meshes: joining them, and measuring the distance between them."""
