"""Shapes, strides, dtypes, `out`, copies and threads."""

import sys
import threading
import tracemalloc

import numpy as np
import pytest
import quatkern as qk
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes
from numpy.lib.stride_tricks import as_strided
from scipy.spatial.transform import Rotation
from support import IDENTITY, close, cluster, rotations, same_rotations

R = Rotation.from_quat
GUARD = 777.0

# The shapes of one value of each argument, and of the result.
SIGNATURES = {
    "mul": ([(4,), (4,)], (4,)),
    "rotate": ([(4,), (3,)], (3,)),
    "slerp": ([(4,), (4,), ()], (4,)),
    "to_matrix": ([(4,)], (3, 3)),
    "nearest_rotation": ([(3, 3)], (4,)),
    "angle_between": ([(4,), (4,)], ()),
}


def rearranged(data, values):
    """The same values with axes in any order, with gaps and backwards; and the array that holds them."""
    steps = [data.draw(st.sampled_from([1, 1, 1, 2, -1, -3])) for _ in values.shape]
    order = data.draw(st.permutations(range(values.ndim)))
    whole = np.full([values.shape[axis] * abs(steps[axis]) for axis in order], GUARD, values.dtype)
    view = whole.transpose(np.argsort(order))[(*(slice(None, None, step) for step in steps), ...)]
    view[...] = values
    return view, whole


@given(st.sampled_from(sorted(SIGNATURES)), st.sampled_from(["f4", "f8"]), st.data())
def test_any_shapes_and_strides_give_what_packed_rows_give(name, dtype, data):
    (values, result), function, rng = SIGNATURES[name], getattr(qk, name), np.random.default_rng(1)
    shapes = data.draw(mutually_broadcastable_shapes(num_shapes=len(values), max_dims=3, min_side=0, max_side=11))
    arguments = [rng.normal(size=shape + value).astype(dtype) for shape, value in zip(shapes.input_shapes, values)]
    rows = [
        np.broadcast_to(argument, shapes.result_shape + value).reshape(-1, *value).copy()
        for argument, value in zip(arguments, values)
    ]
    wanted = function(*rows).reshape(shapes.result_shape + result)
    views = [rearranged(data, argument)[0] for argument in arguments]
    close(function(*views), wanted, 0)
    out, whole = rearranged(data, np.zeros_like(wanted))
    assert function(*views, out=out) is out
    close(out, wanted, 0)
    assert np.count_nonzero(whole != GUARD) == out.size


@given(st.lists(st.integers(1, 9), min_size=1, max_size=3), st.data())
def test_sets_and_tracks_along_any_axis_of_any_layout(shape, data):
    q, axis = cluster(np.random.default_rng(2), *shape), data.draw(st.integers(0, len(shape) - 1))
    view, stamps = rearranged(data, q)[0], np.arange(shape[axis])
    same_rotations(qk.mean(view, axis=axis), R(q).mean(axis=axis))
    tracks = np.moveaxis(q, axis, -2)
    for function in (
        lambda track, **axis: qk.resample(stamps, track, [0.5, 2.25], **axis),
        lambda track, **axis: qk.smooth_track(track, 3, **axis),
        lambda track, **axis: qk.to_euler_track(track, "xyz", **axis),
        lambda track, **axis: qk.integrate_track(IDENTITY, track[..., :3], 0.1, **axis),
        qk.unroll,
    ):
        found = function(view, axis=axis - q.ndim)
        assert found.flags.c_contiguous
        index = tuple(data.draw(st.integers(0, n - 1)) for n in tracks.shape[:-2])
        close(np.moveaxis(found, axis, -2)[index], function(tracks[index].copy()))


@pytest.mark.parametrize("shapes", [((1300,), ()), ((3, 600), (600,)), ((600, 3), (3,)), ((600, 1), (1, 130))])
def test_batches_of_several_runs(rng, shapes):
    a, b = (rotations(rng, *shape) * 1.1 for shape in shapes)
    same_rotations(qk.slerp(a, b, 1.0), np.broadcast_arrays(a, b)[1])
    same_rotations(qk.mul(a, b), R(a) * R(b))


@given(st.lists(st.tuples(st.integers(0, 30), st.sampled_from([4, 5, 8, -4])), min_size=3, max_size=3))
def test_out_may_overlap_the_inputs_in_any_way(places):
    memory = np.random.default_rng(3).normal(size=500)
    a, b, out = (as_strided(memory[100 + start :], (20, 4), (8 * step, 8)) for start, step in places)
    wanted = qk.mul(a.copy(), b.copy())
    close(qk.mul(a, b, out=out), wanted, 0)


def test_out_overlaps_over_several_runs(rng):
    q = rotations(rng, 1200)
    for inputs, out in [(lambda x: (x[:-1], x[1:]), slice(1, None)), (lambda x: (x, x[0]), slice(None))]:
        for function in (qk.mul, lambda a, b, **out: qk.slerp(a, b, 0.3, **out)):
            own = q.copy()
            close(function(*inputs(own), out=own[out]), function(*inputs(q)), 0)


def test_other_overlaps(rng):
    q = rotations(rng, 30)
    own = q.copy()
    close(qk.rotate(own, own[:, 1:], out=own[:, :3]), R(q).apply(q[:, 1:]))
    own = q.copy()
    swing, twist = qk.swing_twist(own, [0, 0, 1], out=(own, own[::-1]))
    close(twist, qk.swing_twist(q, [0, 0, 1])[1], 0)
    assert swing is own
    own = q.copy()
    close(qk.smooth_track(own, 3, out=own), qk.smooth_track(q, 3), 0)
    own = q.copy()
    close(qk.mean(own, out=own[0]), qk.mean(q), 0)
    one_row = as_strided(np.zeros(4), (30, 4), (0, 8))
    close(qk.conjugate(q, out=one_row)[0], q[-1] * [-1, -1, -1, 1], 0)


def test_inputs_broadcast_to_out_which_sets_the_precision():
    q = np.float32([1, 2, 3, 4])
    same_rotations(qk.inverse(q, out=np.empty((3, 4))), R([[1, 2, 3, 4]] * 3).inv(), 1e-15)


@pytest.mark.parametrize("dtype", ["f2", "i1", "u8", "?", "g", "O", ">f8", ">f4", "<f4"])
def test_only_float32_stays(dtype):
    q = np.array([[0, 0, 1, 1]] * 3, dtype)
    wanted = np.float32 if dtype.endswith("f4") else np.float64
    for found in (qk.slerp(q, q, [0.5] * 3), qk.mean(q, [1, 2, 3]), qk.resample([0, 1, 2], q, [0.5])):
        assert found.dtype == wanted
        close(found.ravel()[-1], np.sqrt(0.5), 1e-6)


def test_mixed_precisions_give_doubles():
    assert qk.mul(np.float32(IDENTITY), IDENTITY).dtype == np.float64


def test_fields_of_records_aligned_or_not(rng):
    q = rotations(rng, 20)
    for before in ("u1", "f8"):
        records = np.zeros(20, [("before", before), ("q", "f8", 4)])
        records["q"] = q
        qk.conjugate(records["q"], out=records["q"])
        close(records["q"], q * [-1, -1, -1, 1], 0)
        assert not records["before"].any()
    close(qk.conjugate(q, out=np.empty((20, 4), ">f8")), q * [-1, -1, -1, 1], 0)


def test_what_is_masked_is_missing():
    q = np.ma.array([IDENTITY, [1, 2, 3, 4], IDENTITY], mask=np.repeat([False, True, False], 4))
    assert np.isnan(qk.to_matrix(q)[1]).all()
    close(qk.resample([0, 1, 2], q, 1), IDENTITY)


@pytest.mark.parametrize("layout", [np.copy, np.asfortranarray, lambda q: np.repeat(q, 2, 0)[::2]])
def test_arrays_are_not_copied(rng, layout):
    q = layout(rotations(rng, 5000).round(4))
    out = np.empty_like(q)
    tracemalloc.start()
    qk.slerp(q, q[0], 0.5, out=out)
    qk.mul(q, q, out=q)
    qk.mean(q)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < q.nbytes / 2


@pytest.mark.parametrize(("count", "releases"), [(20_000, True), (10, False)])
def test_only_a_long_call_releases_the_gil(count, releases):
    out, events, interval = np.empty((count, 4)), [], sys.getswitchinterval()

    def work():
        for _ in range(20_000 if releases else 100):
            if not events:
                qk.mul(IDENTITY, IDENTITY, out=out)
        events.append("worker")

    # With so long an interval, this thread goes on only once the worker ends or releases the GIL itself.
    sys.setswitchinterval(1000)
    try:
        worker = threading.Thread(target=work)
        worker.start()
        events.append("main")
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert events[0] == ("main" if releases else "worker")


def test_an_argument_that_reshapes_an_earlier_one_does_no_harm(rng):
    a = rotations(rng, 6)
    wanted = qk.normalize(a)

    class Reshaping:
        def __array__(self, dtype=None, copy=None):
            a.resize((2, 12))
            with pytest.raises(ValueError, match="resize"):
                a.resize((1, 4))
            return IDENTITY

    close(qk.mul(a, Reshaping()), wanted)
