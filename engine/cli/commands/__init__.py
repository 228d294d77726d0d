"""One module for each command, named after it, with a `register(app)` function."""
