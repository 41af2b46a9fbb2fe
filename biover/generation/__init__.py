"""Faces of people who do not exist. The core holds the contract, and a plugin holds the algorithm."""

import lazy_loader

# A system that names generated impostors loads the contract on every start, and needs none of the rest.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
