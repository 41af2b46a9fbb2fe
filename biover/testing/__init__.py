"""Checks that plugin authors run on their own components."""

from biover.testing.checks import check_component

__all__ = ["check_component"]
