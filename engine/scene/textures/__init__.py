"""Images, and what is decided about them before they reach the GPU."""
