"""Bad input raises ValueError, which names the argument and the index."""

import contextlib
import inspect
import re

import numpy as np
import pytest
import quatkern as qk
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import IDENTITY

Q, V = np.tile(IDENTITY, (5, 3, 1)), np.ones((5, 3, 3))
MATRICES, STAMPS = np.tile(np.eye(3), (700, 2, 1, 1)), np.arange(5.0)


def changed(array, index, value):
    array = np.array(array, float)
    array[index] = value
    return array


MISTAKES = {
    "b must have the shape (..., 4), not (5, 3, 3)": lambda: qk.mul(Q, V),
    "m must have the shape (..., 3, 3), not (3,)": lambda: qk.from_matrix([1, 2, 3]),
    "t (5,) does not broadcast with a (5, 3, 4) and b (4,)": lambda: qk.slerp(Q, IDENTITY, STAMPS),
    "b[4, 1] is zero": lambda: qk.mul(Q, changed(Q, (4, 1), 0)),
    "q[0, 1] is zero": lambda: qk.rotate(changed(Q, (4, 1), -0.0)[::-1], V),
    "q is zero, which": lambda: qk.normalize([0, 0, 0, 0]),
    "m[2, 1] is zero": lambda: qk.from_matrix(changed(MATRICES, (2, 1), 0)),
    "m[650, 1] has a negative determinant": lambda: qk.from_matrix(changed(MATRICES, (650, 1, 0, 0), -1)),
    "m[1, 650] has a negative": lambda: qk.from_matrix(changed(MATRICES, (650, 1, 0, 0), -1).swapaxes(0, 1)),
    "q must be an array of real numbers: it is complex128": lambda: qk.log(Q + 0j),
    "q must be an array of real numbers: setting": lambda: qk.log([[0, 0, 0, 1], [0, 1]]),
    "t must be an array of real numbers: it is None": lambda: qk.slerp(Q, Q, None),
    "out must have the shape (5, 3, 4), not (3, 4)": lambda: qk.inverse(Q, out=Q[0].copy()),
    "out must be a writable array": lambda: qk.inverse(Q, out=np.broadcast_to(Q, Q.shape)),
    "out must be a writable array of float32": lambda: qk.mean(Q, out=np.zeros((3, 4), int)),
    "seq must be three": lambda: qk.to_euler(Q, "xYz"),
    "seq must be up to three": lambda: qk.from_euler(V, "xxy"),
    "comes after the angles": lambda: qk.from_euler("xyz", V),
    "angles must have the shape (..., 2)": lambda: qk.from_euler(V, "xy"),
    'frame must be one of ["body", "world"], not "local"': lambda: qk.integrate(Q, V, 1, frame="local"),
    "q[3, 2] is zero or not finite": lambda: qk.mean(changed(Q, (3, 2), 0)),
    "q[3, 1] is zero or not finite": lambda: qk.mean(changed(Q, (3, 1, 0), np.inf), axis=1),
    "q[299] is zero or not finite": lambda: qk.mean(changed([IDENTITY] * 300, 299, np.nan)),
    "q has no members": lambda: qk.mean(Q[:0]),
    "axis -1 is not an axis of q": lambda: qk.mean(Q, axis=-1),
    "axis (0, -3) repeats": lambda: qk.mean(Q, axis=(0, -3)),
    "weights must have the shape (5,) or (5, 3), not (3,)": lambda: qk.mean(Q, [1, 1, 1]),
    "weights[2] is not finite": lambda: qk.mean(Q, changed(STAMPS, 2, np.nan)),
    "weights: the set has no positive sum": lambda: qk.mean(Q[0], [0, 0, 0]),
    "weights: set [1] has no positive sum": lambda: qk.mean(Q, changed(V[..., 0], (0, 1), -9)),
    "step, tolerance, max_steps or smoothing: ": lambda: qk.average(Q, max_steps=-1),
    "reference (5, 4) does not broadcast": lambda: qk.average(Q, reference=Q[:, 0]),
    "angles[1] is not finite": lambda: qk.average_angle([0, np.nan]),
    "source[1] is not finite": lambda: qk.fit_rotation(changed(V[0], 1, np.nan), V),
    "target[4, 2] is not finite": lambda: qk.fit_transform(V[0], changed(V, (4, 2), np.nan)),
    "key_times[3] is not finite": lambda: qk.resample(changed(STAMPS, 3, np.nan), Q, 0),
    "key_times[4] repeats key_times[1]": lambda: qk.resample(changed(STAMPS, 4, 1), changed(Q, (4, 0, 0), 1), 0),
    "key_times is float32, which rounds it to steps of 128": lambda: qk.resample(np.float32(STAMPS + 1.76e9), Q, 0),
    "times is float32, which rounds": lambda: qk.resample(STAMPS + 1.76e9, Q, np.float32(1.76e9)),
    "key_times must have a time for each": lambda: qk.resample(STAMPS[1:], Q, 0),
    "key_times must be an array of real numbers: it is datetime64": lambda: qk.resample(STAMPS.astype("M8[s]"), Q, 0),
    "times[1]: a time is before the first key or after": lambda: qk.resample(STAMPS, Q, [0, 9], outside="error"),
    "keys, in track [2]: every key is zero": lambda: qk.resample(STAMPS, changed(Q, (slice(None), 2), 0), 0),
    "longest_gap: ": lambda: qk.resample(STAMPS, Q, 0, longest_gap=-1),
    "leaving is for": lambda: qk.resample(STAMPS, Q, 0, interpolation="hermite"),
    "window must be an odd": lambda: qk.smooth_track(Q, 4),
    "odd count below a million": lambda: qk.smooth_track(Q, 10**12 + 1),
    "window[1] is not finite": lambda: qk.smooth_track(Q, [1, np.nan, 1]),
    "start (3, 4) does not broadcast to (1, 4)": lambda: qk.integrate_track(Q[0], V[:, :1], 1),
    "start[1] is zero": lambda: qk.integrate_track(changed(Q[0], 1, 0), V, 1),
    "parents[1] is neither": lambda: qk.local_to_model([-1, 3, 0], Q, V),
    "parents[0]: a joint comes before its parent": lambda: qk.local_to_model([1, -1, 0], Q, V),
    "rotations must have the shape (..., 2, 4)": lambda: qk.local_to_model([-1, 0], Q, V),
    "poses[3]: the data holds a NaN": lambda: qk.JointModels.fit(changed(Q, (3, 1), np.nan)),
    "poses must have the shape (m, n, 4)": lambda: qk.JointModels.fit(Q[0]),
    "poses: there are too few samples": lambda: qk.Eigenpostures.fit(Q[:0]),
    "left_out[1]: there is no joint 3": lambda: qk.Eigenpostures.fit(Q, left_out=[0, 3]),
    "rotations is missing": lambda: qk.blend_space_poses(qk.BlendSpace.fit(Q, V[:, 0], Q), V[:, 0]),
    "parameters: ": lambda: qk.BlendSpace.from_parameters(qk.JointModels.fit(Q).parameters()),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_the_message(message):
    with pytest.raises(ValueError, match=re.escape(message)):
        MISTAKES[message]()


def test_a_call_that_fails_leaves_out_alone():
    q, out = changed(np.ones((700, 2, 4)), (699, 1), 0), np.ones((700, 2, 4))
    for call in (
        lambda: qk.mul(out, q, out=out),
        lambda: qk.from_matrix(changed(MATRICES, (699, 1, 0, 0), -1), out=out),
        lambda: qk.mean(q, axis=1, out=out[:, 0]),
    ):
        with pytest.raises(ValueError, match="699, 1"):
            call()
        assert (out == 1).all()


def test_a_result_too_large_for_memory():
    with pytest.raises(MemoryError):
        qk.inverse(np.broadcast_to(IDENTITY, (2**55, 4)))


FUNCTIONS = [getattr(qk, name) for name in qk.__all__ if name.islower() and name != "read_motion"]
FUNCTIONS += [qk.JointModels.fit, qk.Eigenpostures.fit, qk.BlendSpace.fit, qk.JointModels.from_parameters]
FIXED = {
    "seq": "zyx",
    "parents": [-1, 0, 1],
    "models": qk.JointModels.fit(Q),
    "postures": qk.Eigenpostures.fit(Q, max_components=3),
    "space": qk.BlendSpace.fit(Q, np.eye(5, 3)),
}
# The last axes that an argument has if it is right, so that most calls get past the checks of shape.
NUMBERS = "t x exponent duration before after max_angle weights key_times times window durations numbers coefficients"
VECTORS = "v half_angle velocity velocity_a velocity_b velocities source target axis angles p0 p1 p2 p3 translation"
VALUES = {"m": (3, 3), "sums": (4, 4), "matrices": (4, 4), "points": (3,), "translations": (3,)}
VALUES |= dict.fromkeys(NUMBERS.split(), ()) | dict.fromkeys(VECTORS.split(), (3,))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__qualname__)
@settings(max_examples=12)
@given(st.sampled_from([(3,), (3, 3), (), (0,), (3, 0), (0, 3), (1,)]), st.sampled_from([32, 64]), st.data())
def test_any_numbers_give_a_result_or_a_value_error(function, batch, width, data):
    arguments = []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.default is parameter.empty or name == "numbers":
            has_vectors = function.__name__.endswith("vectors") and name not in NUMBERS.split()
            shape = batch + ((3,) if has_vectors else VALUES.get(name, (4,)))
            numbers = arrays(f"f{width // 8}", shape, elements=st.floats(width=width))
            arguments.append(FIXED[name] if name in FIXED else data.draw(numbers))
    with contextlib.suppress(ValueError):
        assert function(*arguments) is not None
