"""Enrolling and verifying. These modules drive the components, and hold no face algorithm."""
