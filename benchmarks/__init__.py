"""The benchmark harness. docs/internals/benchmark.md describes its use and its method."""
