"""The shipped systems: each YAML file, and beside it the trained system made from it."""
