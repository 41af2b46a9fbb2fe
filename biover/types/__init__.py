"""The data that moves between stages and out to callers."""
