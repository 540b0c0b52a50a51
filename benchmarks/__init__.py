"""The benchmark harness. docs/benchmark.md describes its use and its method."""
