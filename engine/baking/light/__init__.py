"""Bounce light and reflections, ray-traced on the CPU into probes. `baker.LightBaker` is the way in."""
