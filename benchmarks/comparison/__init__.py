"""The parts of targets.py."""
