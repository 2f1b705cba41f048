"""Resampling, smoothing, integration and Euler tracks."""

import itertools

import numpy as np
import pytest
import quatkern as qk
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, Slerp
from support import IDENTITY, close, cluster, rotations, same_rotations

R, turn = Rotation.from_quat, Rotation.from_rotvec
AXIS = np.array([2, 1, 2]) / 3


@pytest.fixture
def log(rng):
    """Uneven stamps, keys of four decimals, and times among them."""
    stamps = np.cumsum(rng.uniform(0.1, 1, 30))
    return stamps, rotations(rng, 30).round(4), rng.uniform(stamps[0], stamps[-1], 50)


def test_linear_is_slerp(log):
    stamps, keys, times = log
    same_rotations(qk.resample(*log, interpolation="linear"), Slerp(stamps, R(keys))(times))
    same_rotations(qk.resample(stamps, keys, times[0], interpolation="linear"), Slerp(stamps, R(keys))(times[0]))
    same_rotations(qk.resample(*log, interpolation="step"), keys[np.searchsorted(stamps, times) - 1])
    rolled = qk.resample(stamps, np.roll(keys, 1, -1), times, scalar_first=True)
    close(rolled, np.roll(qk.resample(*log), 1, -1), 0)


@pytest.mark.parametrize("interpolation", ["monotone", "catmull_rom", "linear"])
def test_a_steady_turn_is_kept(log, interpolation):
    stamps, _, times = log
    keys = turn(np.outer(stamps, AXIS)).as_quat()
    found, velocity = qk.resample(stamps, keys, times, interpolation=interpolation, return_velocity=True, degrees=True)
    same_rotations(found, turn(np.outer(times, AXIS)))
    close(velocity, np.tile(np.degrees(AXIS), (50, 1)), 1e-10)


def test_given_slopes_are_sorted_with_their_keys(rng, log):
    stamps, _, times = log
    (points, slopes), order = rng.normal(size=(2, 30, 3)), rng.permutation(30)
    curve = CubicHermiteSpline(stamps, points, slopes)
    found, velocity = qk.resample_vectors(
        stamps[order], points[order], times, interpolation="hermite", leaving=slopes[order], return_velocity=True
    )
    close(found, curve(times))
    close(velocity, curve(times, 1), 1e-11)
    keys, tangents = rotations(rng, 2, 30)
    found = qk.resample(stamps[order], keys[order], times, interpolation="gltf_cubic", leaving=tangents[order])
    same_rotations(found, CubicHermiteSpline(stamps, keys, tangents)(times))
    found = qk.resample(
        stamps,
        turn(0.3 * points[:, :1] * AXIS).as_quat(),
        times,
        interpolation="hermite",
        leaving=np.degrees(0.3 * slopes[:, :1]) * AXIS,
        degrees=True,
    )
    same_rotations(found, turn(0.3 * curve(times)[:, :1] * AXIS))


def test_stamps_out_of_order_and_rows_logged_twice(rng, log):
    stamps, keys, times = log
    keys[5] = np.nan
    order = rng.permutation([*range(30), 4, 5, 4])
    close(qk.resample(stamps[order], keys[order], times), qk.resample(*log), 0)


def test_repeats_keep_the_order_of_the_log():
    stamps, keys = [1, 0, 1, 2], np.outer([10, 0, 20, 30], [1, 1, 1])
    assert qk.resample_vectors(stamps, keys, 1, repeated_times="keep_first")[0] == 10
    assert qk.resample_vectors(stamps, keys, 1, repeated_times="keep_last")[0] == 20


def test_nanoseconds_since_1970_are_exact():
    start = 1_700_000_000_000_000_001
    close(qk.resample_vectors([start, start + 1000], [[0] * 3, [1] * 3], [start + 1]), [[0.001] * 3])


def test_gaps_ends_and_scales():
    stamps, keys = [0, 1, 5, 6], np.outer([1, 4, 8, 1], [1, 1, 1])

    def at(times, **keywords):
        return qk.resample_vectors(stamps, keys, times, interpolation="linear", **keywords)[:, 0]

    close(at([-1, 3]), [1, 6])
    close(at([-1, 0.5, 3], outside="nan", longest_gap=2, gaps="nan"), [np.nan, 2.5, np.nan])
    close(at([6.5], ends="loop"), [2.5])
    close(at([0.5], space="scale"), [2])


def test_smoothing_is_the_mean_of_each_window(rng):
    track, window = R(cluster(rng, 40)).as_quat().round(4), [1, 2, 4, 2, 1]
    wanted = Rotation.concatenate([R(track[i : i + 5]).mean(window) for i in range(36)])
    same_rotations(qk.smooth_track(track, window)[2:-2], wanted)
    close(qk.smooth_track(track, 5), qk.smooth_track(track, [1] * 5), 0)


def test_smoothing_keeps_a_steady_turn_beside_a_lost_key():
    track = turn(np.outer(np.arange(20) / 10, AXIS)).as_quat()
    found = qk.smooth_track(np.where(np.arange(20)[:, None] == 7, 0, track), 5, method="sasquatch")
    assert np.isnan(found[7]).all()
    same_rotations(np.delete(found, 7, 0), np.delete(track, 7, 0))


@pytest.mark.parametrize("frame", ["body", "world"])
def test_integration(rng, frame):
    start, velocities, durations = 2 * rotations(rng, 2), rng.normal(size=(70, 2, 3)), rng.uniform(0, 0.1, 70)
    steps = [turn(velocity * duration) for velocity, duration in zip(velocities, durations)]
    wanted = itertools.accumulate(steps, lambda q, step: q * step if frame == "body" else step * q, initial=R(start))
    found = qk.integrate_track(start, np.degrees(velocities), durations, frame=frame, degrees=True)
    same_rotations(found, np.array([q.as_quat() for q in wanted][1:]))


def test_a_lost_reading_is_interpolated():
    found = qk.integrate_track(IDENTITY, np.outer([0.1, np.nan, 0.3], AXIS), 1)
    same_rotations(found[-1], turn(0.6 * AXIS))


@pytest.mark.parametrize("seq", ["ZYX", "xyz"])
def test_euler_tracks_continue_past_poles_and_turns(seq):
    angles = np.outer(np.linspace(0, 1, 90), [700, 200, -400]) + [10, 20, 30]
    track = Rotation.from_euler(seq, angles, degrees=True).as_quat(scalar_first=True)
    close(qk.to_euler_track(track, seq, degrees=True, scalar_first=True), angles, 1e-9)


def test_unroll(rng):
    track = rotations(rng, 30)
    signs = np.cumprod(np.sign([1, *np.sum(track[1:] * track[:-1], -1)]))
    close(qk.unroll(track), track * signs[:, None], 0)


def test_no_times_and_no_keys(log):
    assert qk.resample(*log[:2], []).shape == (0, 4)
    none = np.empty((0, 4))
    assert qk.smooth_track(none, 3).shape == qk.unroll(none).shape == (0, 4)
    assert qk.integrate_track(IDENTITY, none[:, :3], 1).shape == (0, 4)
    assert qk.to_euler_track(none, "xyz").shape == (0, 3)
