"""Finding files, and caching what is read from them."""
