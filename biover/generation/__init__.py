"""Faces of people who do not exist. The core holds the contract, and a plugin holds the algorithm."""

from biover.generation.generator import (
    METHODS,
    FaceGenerator,
    Method,
    Photo,
    Property,
    load_generator,
    settings,
)
from biover.generation.pictures import encode, sheet
from biover.generation.witness import Witness

__all__ = [
    "METHODS",
    "FaceGenerator",
    "Method",
    "Photo",
    "Property",
    "Witness",
    "encode",
    "load_generator",
    "settings",
    "sheet",
]
