"""Benchmarks and the recipe for shipped state. Run each as `python -m benchmarks.NAME`."""
