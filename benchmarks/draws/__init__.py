"""The benchmark of GL calls."""
