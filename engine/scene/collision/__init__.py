"""Ray and box queries, and a walker that uses them."""
