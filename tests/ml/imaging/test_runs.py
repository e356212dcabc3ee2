import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from ml.answers import Mask
from ml.imaging.runs import row_span, sampled, transposed

PICTURES = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=5))


@settings(derandomize=True)
@given(PICTURES)
def test_transposing_the_runs_gives_the_runs_of_the_transposed_pixels(inside):
    assert transposed(Mask.from_array(inside)) == Mask.from_array(inside.T)


@settings(derandomize=True)
@given(PICTURES)
def test_a_span_holds_just_the_rows_from_the_first_pixel_to_the_last(inside):
    rows = np.flatnonzero(inside.any(axis=1))
    assert row_span(Mask.from_array(inside)) == ((rows[0], rows[-1] + 1) if len(rows) else (0, 0))


@settings(derandomize=True)
@given(PICTURES, st.integers(1, 6))
def test_sampling_the_runs_gives_the_sampled_pixels(inside, step):
    assert np.array_equal(sampled(Mask.from_array(inside), step), inside[::step, ::step])
