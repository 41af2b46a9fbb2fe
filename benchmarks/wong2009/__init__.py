"""Wong, Sanderson and Lovell (2009), reproduced: `python -m benchmarks.wong2009`."""
