"""Benchmarks. docs/speed.md and docs/effectiveness.md say how to run them."""
