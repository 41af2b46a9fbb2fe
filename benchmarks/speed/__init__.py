"""Time and memory of every feature, beside the peer: `python -m benchmarks.speed`."""
