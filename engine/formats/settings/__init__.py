"""INI source and its compiled `.dat` form."""
