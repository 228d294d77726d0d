"""What every layer uses: diagnostics, safe file access, array helpers and the bundled folders."""
