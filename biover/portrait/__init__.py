"""The reference portrait: finding it in a document, and checking it."""

from biover.portrait.finding import Portrait, find_portrait

__all__ = ["Portrait", "find_portrait"]
