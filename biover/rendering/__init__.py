"""Evidence, views and encoded pictures."""
