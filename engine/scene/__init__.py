"""What is in the world. No GL, and no search for files."""
