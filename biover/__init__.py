"""Face verification from one passport photo to CCTV.

Names load on first use, so that `import biover` and `biover --help` stay quick. `__init__.pyi` lists them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
