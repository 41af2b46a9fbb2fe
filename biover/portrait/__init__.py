"""The reference portrait: finding it in a document, and checking it."""

from biover.portrait.checks import Check
from biover.portrait.finding import Portrait, find_portrait

__all__ = ["Check", "Portrait", "find_portrait"]
