"""Traits and damage."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import biover
from tests.support.people import snapshot


@pytest.mark.parametrize("kind", biover.ALTERATIONS)
@settings(max_examples=3)
@given(seed=st.integers(0, 999), shrink=st.integers(2, 12))
def test_an_alteration_changes_a_copy_and_one_seed_gives_one_style(kind, seed, shrink):
    photo = snapshot(0)[::shrink, ::shrink].copy()
    before, face = photo.copy(), biover.Detection.at(np.array([[100, 160], [180, 160]]) / shrink)
    first, second = (biover.alter(photo, face, kind, np.random.default_rng(seed)) for _ in range(2))
    assert (first.shape, first.dtype) == (photo.shape, np.uint8)
    assert np.array_equal(first, second)
    assert np.array_equal(photo, before)
    assert not np.array_equal(first, photo)
