"""Averages and fits. Sets of 7 go side by side in the lanes, and sets of 700 one at a time."""

import numpy as np
import pytest
import quatkern as qk
from scipy.spatial.transform import Rotation
from scipy.stats import circmean
from support import close, cluster, rotations, same_rotations

R, turn = Rotation.from_quat, Rotation.from_rotvec
sizes = pytest.mark.parametrize("members", [7, 700])


@sizes
@pytest.mark.parametrize(("dtype", "tolerance"), [("f8", 1e-12), ("f4", 2e-6)])
def test_mean(rng, members, dtype, tolerance):
    q, weights = cluster(rng, members, 3).astype(dtype), rng.uniform(0, 1, (members, 3))
    same_rotations(qk.mean(q), R(q).mean(axis=0), tolerance)
    same_rotations(qk.mean(q, weights), R(q).mean(weights, axis=0), tolerance)
    same_rotations(qk.mean(q, weights[:, 0]), R(q).mean(weights[:, [0, 0, 0]], axis=0), tolerance)
    same_rotations(qk.mean(q, weights, None), R(q).mean(weights), tolerance)
    same_rotations(qk.mean(q, weights.T, (1, 0)), R(q).mean(weights), tolerance)
    close(qk.mean(np.roll(q, 1, -1), scalar_first=True), np.roll(qk.mean(q), 1, -1), 0)


def test_weights_follow_the_axis_when_the_array_is_square(rng):
    q = cluster(rng, 3, 3)
    same_rotations(qk.mean(q, [0, 1, 0], axis=0), q[1])
    same_rotations(qk.mean(q, [0, 1, 0], axis=1), q[:, 1])


@sizes
@pytest.mark.parametrize("size", [1e-60, 1e-44, 1e60])
def test_weights_that_float32_cannot_hold(rng, members, size):
    q, weights = np.float32(cluster(rng, members)), rng.uniform(0, 1, members)
    found = qk.mean(q, weights * size)
    assert found.dtype == np.float32
    same_rotations(found, R(np.float64(q)).mean(weights), 1e-6)


def test_many_small_sets(rng):
    q = cluster(rng, 1100, 8)
    same_rotations(qk.mean(q, axis=1), R(q).mean(axis=1))


@sizes
@pytest.mark.parametrize("lost", [0, np.nan])
def test_a_weight_of_zero_leaves_out_anything(rng, members, lost):
    q, weights = cluster(rng, members, 2), np.ones((members, 2))
    q[3, 0], weights[3, 0], weights[:, 1] = lost, 0, 0
    found = qk.mean(q, weights)
    same_rotations(found[0], R(np.delete(q[:, 0], 3, 0)).mean())
    assert np.isnan(found[1]).all()


@sizes
def test_every_method(rng, members):
    given, weights = cluster(rng, members, 2), rng.uniform(0.1, 1, members)
    q, reference = R(given), R(given[0])
    units, shares = q.as_quat(), (weights / weights.sum())[:, None, None]

    def average(method, weights=weights, **keywords):
        return qk.average(given, weights, method=method, **keywords)

    def logs(about):
        return (about.inv() * q).as_rotvec()

    def signed(towards):
        return np.sum(shares * units * np.sign(np.sum(units * towards, -1, keepdims=True)), 0)

    same_rotations(average("nlerp"), np.sum(shares * units, 0))
    same_rotations(average("nlerp_positive"), signed([0, 0, 0, 1]))
    same_rotations(average("flerp"), signed(units[0]))
    same_rotations(average("linear", reference=given[0]), signed(units[0]))
    wanted = reference * turn(np.sum(shares * logs(reference), 0))
    same_rotations(average("logarithmic", reference=given[0]), wanted)
    same_rotations(average("slime", shares.ravel(), reference=given[0]), wanted)
    close(np.sum(shares * logs(R(average("sasquatch"))), 0), np.zeros((2, 3)))
    pulls = logs(R(average("median", max_steps=500, tolerance=1e-13)))
    close(np.sum(shares * pulls / np.linalg.norm(pulls, axis=-1, keepdims=True), 0), np.zeros((2, 3)), 1e-9)
    phases = np.sum(shares * np.exp(1j * q.as_euler("ZYX")), 0)
    same_rotations(average("circular"), Rotation.from_euler("ZYX", np.angle(phases)))
    same_rotations(average("smoothed_circular"), Rotation.from_euler("ZYX", np.angle(phases + 0.25)))


def test_doubt_shows_a_tie():
    _, doubt = qk.average([[[0, 0, 0, 1], [0, 0, 0, 1]], [[1, 0, 0, 9], [1, 0, 0, 0]]], return_doubt=True)
    close(doubt, [0, 0.5], 1e-6)


@sizes
def test_average_angle(rng, members):
    angles = rng.normal(170, 30, (2, members))
    close(qk.average_angle(angles, axis=-1, degrees=True), circmean(angles, 180, -180, axis=-1), 1e-11)
    weights = rng.uniform(0, 1, members)
    found = qk.average_angle(np.radians(angles[0]), weights, smoothing=0.5)
    close(found, np.angle(np.average(np.exp(1j * np.radians(angles[0])), weights=weights) + 0.5))
    assert qk.average_angle(np.float32(angles), weights, axis=1).dtype == np.float32


def test_hemispherize(rng):
    q = cluster(rng, 3, 9)
    signs = np.sign(np.sum(q * R(q).mean(axis=1).as_quat(canonical=True)[:, None], -1, keepdims=True))
    close(qk.hemispherize(q, axis=1), q * signs, 0)


@sizes
def test_fits(rng, members):
    source, weights = rng.normal(size=(members, 3)), rng.uniform(0.1, 1, (5, members))
    target = R(rotations(rng, 5, 1)).apply(source) * 2 + rng.normal(0, 0.1, (5, members, 3)) + [1, 2, 3]
    plain = qk.fit_rotation(source, target, weights)
    rigid, scaled = (qk.fit_transform(source, target, weights, scaled=scaled) for scaled in (False, True))
    for frame, (seen, own) in enumerate(zip(target, weights)):
        same_rotations(plain.rotation[frame], Rotation.align_vectors(seen, source, own)[0])
        a, b = (points - np.average(points, 0, own) for points in (source, seen))
        wanted, distance = Rotation.align_vectors(b, a, own)
        same_rotations(rigid.rotation[frame], wanted)
        close(rigid.translation[frame], np.average(seen - wanted.apply(source), 0, own))
        close(rigid.residual[frame], distance / np.sqrt(own.sum()), 1e-11)
        close(scaled.scale[frame], np.repeat(own @ np.sum(b * wanted.apply(a), 1) / (own @ np.sum(a * a, 1)), 3))
    assert (plain.doubt < 1e-6).all() and (rigid.scale == 1).all()


def test_hidden_markers(rng):
    source = rng.normal(size=(4, 3))
    seen = np.stack([source + 1] * 3)
    seen[1, 2] = seen[2] = np.nan
    fit = qk.fit_transform(source, seen, np.isfinite(seen).all(-1))
    close(fit.translation, [[1] * 3, [1] * 3, [np.nan] * 3])
