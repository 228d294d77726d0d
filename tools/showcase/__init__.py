"""Makes the showcase: the island village, and the starter level that `init` copies."""
