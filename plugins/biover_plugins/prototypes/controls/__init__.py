"""A witness's controls. Each sets one property of a face, and holds the others."""
