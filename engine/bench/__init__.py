"""Headless benchmarks."""
