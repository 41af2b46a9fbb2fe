"""The benchmarks are too slow for the suite, but a moved name must not break them unseen."""

import importlib
import pkgutil

import pytest

import benchmarks


@pytest.mark.parametrize(
    "name", [one.name for one in pkgutil.walk_packages(benchmarks.__path__, "benchmarks.")]
)
def test_a_benchmark_imports(name):
    assert importlib.import_module(name).__doc__
