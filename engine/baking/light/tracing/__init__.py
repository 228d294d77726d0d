"""What the geometry alone decides: where the probes go, and where their rays end. `transport` is the way in."""
