"""Mesh buffers, and the calls that draw from them."""
