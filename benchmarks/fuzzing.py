"""schemathesis against a service of our own, with all its checks. This module is also its hooks."""

import functools
import os
import subprocess
import sys
from pathlib import Path

import schemathesis
from hypothesis import strategies
from schemathesis.transport.serialization import Binary

from biover.generation import load_generator
from biover.rendering.encoding import encode

# No schema can say that a file shows a face, or that text is a date, so 422 can be right for a good request.
_CONFIG = """
hooks = "benchmarks.fuzzing"
generation.database = "none"

[[operations]]
include-operation-id = ["enrol", "verify", "compare", "portrait", "amend"]
checks.positive_data_acceptance.expected-statuses = ["2xx", "404", "409", "422"]

[[operations]]
include-operation-id = "verify"
parameters = { id = "ann" }
"""


@functools.cache
def _photo() -> bytes:
    generator = load_generator()
    return encode(generator.render(generator.face(0), 140).image, suffix=".jpg")


# Random bytes alone would never reach a face, and so never try the other fields on one.
_FILES = strategies.builds(_photo) | strategies.binary()
schemathesis.openapi.format("binary", _FILES.map(Binary))


def fuzz(url: str, token: str, folder: Path, *options: str) -> subprocess.CompletedProcess[str]:
    """Run schemathesis in `folder`, with `ann` enrolled. It exits with 0 if it finds nothing."""
    (folder / "schemathesis.toml").write_text(_CONFIG)
    program = Path(sys.executable).with_name("schemathesis")
    header = f"--header=Authorization: Bearer {token}"
    return subprocess.run(
        [program, "run", f"{url}/openapi.json", "--checks=all", "--seed=0", header, *options],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])},
        capture_output=True,
        text=True,
    )
