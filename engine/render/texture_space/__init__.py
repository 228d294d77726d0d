"""Materials drawn over their own surfaces, with no camera."""
