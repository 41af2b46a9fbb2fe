"""The optional parts of an install."""

import importlib.util
import re

from biover.errors import BioverError

#: For each extra of pyproject.toml, what needs it and the modules that it brings.
EXTRAS = {
    "train": ("training or calibrating", ("scipy", "sklearn")),
    "evaluate": ("an evaluation's report", ("matplotlib",)),
    "serve": ("the service", ("fastapi", "prometheus_client", "python_multipart", "uvicorn")),
    "postgresql": ("a gallery in PostgreSQL", ("psycopg",)),
    "dask": ("work on a cluster", ("distributed",)),
    "networks": ("training a network", ("torch",)),
}


def require_extra(name: str) -> None:
    """Raise an error that says how to install the extra, unless it is there. Nothing is imported."""
    purpose, modules = EXTRAS[name]
    if not all(map(importlib.util.find_spec, modules)):
        raise BioverError(
            f"{purpose} needs biover's extra {name!r}; install it with `{_install_command(name)}`",
            code="missing_extra",
        )


def _install_command(extra: str) -> str:
    """It names the extra's own packages, since biover came from a path or URL that is not known here."""
    from importlib.metadata import requires

    matches = (re.fullmatch(rf'(.+); *extra == "{extra}"', line) for line in requires("biover") or ())
    return " ".join(["pip install", *(f'"{match[1]}"' for match in matches if match)])
