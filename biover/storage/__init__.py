"""Atomic files, archives of arrays, and output folders."""
