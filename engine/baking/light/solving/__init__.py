"""Light carried along the traced rays until it settles. `solver` is the way in."""
