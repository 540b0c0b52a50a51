"""The benchmark of links."""
