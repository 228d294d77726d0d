"""A stage's materials, and the networks that feed them."""
