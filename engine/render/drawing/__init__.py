"""From batches to GL calls: their order, each view's list of them, and full-screen effects."""
