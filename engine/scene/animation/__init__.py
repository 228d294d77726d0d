"""What changes with time."""
