"""The recipes that make the shipped state."""
