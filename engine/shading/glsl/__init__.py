"""A GLSL front end: tokens, the preprocessor and top-level declarations."""
