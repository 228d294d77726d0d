"""Records to a scene: every lookup and fallback."""
