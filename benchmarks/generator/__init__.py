"""The face generator's figures: `python -m benchmarks.generator`. It needs the London set."""
