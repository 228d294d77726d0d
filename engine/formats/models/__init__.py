"""Model files. Every reader fills the same `Model`."""
