"""Every element-wise function against scipy or numpy, on rotations that are not of unit length."""

import inspect
import itertools

import numpy as np
import pytest
import quatkern as qk
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation
from support import IDENTITY, close, cluster, rotations, same_rotations

R, turn = Rotation.from_quat, Rotation.from_rotvec
COUNT = 21


def unit(q):
    return q / np.linalg.norm(q, axis=-1, keepdims=True)


def dot(a, b):
    return np.sum(a * b, axis=-1, keepdims=True)


def between(a, b):
    return (R(a).inv() * R(b)).as_rotvec()


def slerp(a, b, t):
    return R(a) * turn(between(a, b) * t[:, None])


def nlerp(a, b, t):
    return R(unit(a) * (1 - t[:, None]) + unit(b) * np.sign(dot(a, b)) * t[:, None])


def log(q):
    sine = np.linalg.norm(q[:, :3], axis=-1, keepdims=True)
    return q[:, :3] / sine * np.arctan2(sine, q[:, 3:])


def cubic(a, b, slope_a, slope_b, t, duration=1.0):
    rows = zip(a, b, slope_a, slope_b, t, np.broadcast_to(duration, t.shape))
    return np.array([CubicHermiteSpline([0, d], [p, q], [u, v])(s * d) for p, q, u, v, s, d in rows])


def squad_control(previous, key, following):
    return R(key) * turn(-(between(key, previous) + between(key, following)) / 4)


def squad(a, b, control_a, control_b, t):
    return slerp(slerp(a, b, t).as_quat(), slerp(control_a, control_b, t).as_quat(), 2 * t * (1 - t))


def rotation_between(source, target):
    return Rotation.concatenate([Rotation.align_vectors(b, a)[0] for a, b in zip(source, target)])


def principal(matrices, start=None):
    return R(np.linalg.eigh(matrices)[1][..., -1])


def scatter(rng):
    q = unit(cluster(rng, COUNT, 5))
    return q.swapaxes(1, 2) @ q


MAKERS = {
    "q": lambda rng: rotations(rng, COUNT) * rng.uniform(0.5, 2, (COUNT, 1)),
    "c": lambda rng: cluster(np.random.default_rng(1), 50 * COUNT)[rng.choice(50 * COUNT, COUNT)],
    "u": lambda rng: rotations(rng, COUNT) * rng.uniform(0.998, 1, (COUNT, 1)),
    "v": lambda rng: rng.normal(size=(COUNT, 3)),
    "t": lambda rng: rng.uniform(0.1, 0.9, COUNT),
    "m": lambda rng: R(rotations(rng, COUNT)).as_matrix().round(3),
    "s": scatter,
}

# The letters name the makers of the arguments. A number after the reference is the tolerance of an
# approximation.
CASES = {
    "mul": ("qq", lambda a, b: R(a) * R(b)),
    "conjugate_mul": ("qq", lambda a, b: R(a).inv() * R(b)),
    "mul_conjugate": ("qq", lambda a, b: R(a) * R(b).inv()),
    "conjugate": ("q", lambda q: q * [-1, -1, -1, 1]),
    "inverse": ("q", lambda q: R(q).inv()),
    "dot": ("qq", lambda a, b: dot(a, b)[:, 0]),
    "normalize": ("q", unit),
    "normalize_near_unit": ("u", unit, 4e-5),
    "normalize_blow": ("u", unit, 5e-4),
    "rotate": ("qv", lambda q, v: R(q).apply(v)),
    "transform_points": ("qvv", lambda q, shift, v: R(q).apply(v) + shift),
    "make_positive": ("q", lambda q: q * np.sign(q[:, 3:])),
    "align": ("qq", lambda q, reference: q * np.sign(dot(q, reference))),
    "to_matrix": ("q", lambda q: R(q).as_matrix()),
    "from_matrix": ("m", Rotation.from_matrix),
    "nearest_rotation": ("m", Rotation.from_matrix),
    "from_rotation_vector": ("v", turn),
    "to_rotation_vector": ("q", lambda q: R(q).as_rotvec()),
    "sinc": ("t", lambda x: np.sinc(x / np.pi)),
    "exp": ("v", lambda v: turn(2 * v)),
    "log": ("q", log),
    "log_between": ("qq", lambda a, b: between(a, b) / 2),
    "pow": ("qt", lambda q, t: turn(R(q).as_rotvec() * t[:, None])),
    "angular_velocity": ("qqt", lambda a, b, t: between(a, b) / t[:, None]),
    "integrate": ("qvt", lambda q, v, t: R(q) * turn(v * t[:, None])),
    "integrate_cheap": ("qvt", lambda q, v, t: R(q) * R(np.c_[v * t[:, None] / 2, np.ones(COUNT)])),
    "angle_between": ("qq", lambda a, b: (R(a).inv() * R(b)).magnitude()),
    "chordal_distance": ("qq", lambda a, b: np.linalg.norm(R(a).as_matrix() - R(b).as_matrix(), axis=(1, 2))),
    "sine_distance": ("qq", lambda a, b: np.sin((R(a).inv() * R(b)).magnitude() / 2)),
    "rotation_between": ("vv", rotation_between),
    "rotate_towards": ("qqt", lambda a, b, t: slerp(a, b, np.minimum(t / np.linalg.norm(between(a, b), axis=1), 1))),
    "add_outer_product": ("sqt", lambda s, q, w: s + np.einsum("n,ni,nj->nij", w, unit(q), unit(q))),
    "eigenvector": ("s", principal),
    "power_iteration": ("sq", principal),
    "slerp": ("qqt", slerp),
    "nlerp": ("qqt", nlerp),
    "nlerp_blow": ("qqt", nlerp, 5e-4),
    "nlerp_corrected": ("qqt", slerp, 5e-4),
    "gltf_cubic": ("uuuutt", lambda a, b, u, v, t, d: R(cubic(unit(a), unit(b), u, v, t, d))),
    "squad_control": ("ccc", squad_control),
    "squad": ("cccct", squad),
    "catmull_rom_vectors": ("vvvvt", lambda a, b, c, d, t: cubic(b, c, (c - a) / 2, (d - b) / 2, t)),
    "hermite_vectors": ("vvvvtt", cubic),
}


@pytest.mark.parametrize(("dtype", "rounding"), [(np.float64, 1e-12), (np.float32, 1e-5)])
@pytest.mark.parametrize("name", CASES)
def test_against_the_reference(rng, name, dtype, rounding):
    letters, reference, *tolerance = CASES[name]
    arguments = [MAKERS[letter](rng).astype(dtype) for letter in letters]
    found = getattr(qk, name)(*arguments)
    wanted = reference(*(argument.astype(np.float64) for argument in arguments))
    assert found.dtype == dtype
    (same_rotations if isinstance(wanted, Rotation) else close)(found, wanted, max([rounding, *tolerance]))


@pytest.mark.parametrize("name", CASES)
def test_scalar_first_moves_only_the_real_part(rng, name):
    function, letters = getattr(qk, name), CASES[name][0]
    arguments = [MAKERS[letter](rng) for letter in letters]
    wanted = function(*arguments)
    if "scalar_first" not in inspect.signature(function).parameters:
        assert not set(letters) & set("qcu") and wanted.shape[1:] != (4,)
        return
    rolled = [np.roll(one, 1, -1) if letter in "qcu" else one for letter, one in zip(letters, arguments)]
    close(function(*rolled, scalar_first=True), np.roll(wanted, 1, -1) if wanted.shape[1:] == (4,) else wanted, 0)


@pytest.mark.parametrize("name", CASES)
def test_nan_stays_in_its_own_element(rng, name):
    arguments = [MAKERS[letter](rng) for letter in CASES[name][0]]
    wanted = getattr(qk, name)(*arguments)
    arguments[0][3] = wanted[3] = np.nan
    close(getattr(qk, name)(*arguments), wanted, 0)


SEQUENCES = ["".join(axes) for axes in itertools.product("xyz", repeat=3) if axes[0] != axes[1] != axes[2]]


@pytest.mark.parametrize("degrees", [False, True])
@pytest.mark.parametrize("seq", SEQUENCES + [seq.upper() for seq in SEQUENCES])
def test_euler_angles(rng, seq, degrees):
    q, angles = MAKERS["q"](rng), rng.uniform(-200, 200, (COUNT, 3))
    close(qk.to_euler(q, seq, degrees=degrees), R(q).as_euler(seq, degrees), 1e-11)
    for count in (1, 2, 3):
        wanted = Rotation.from_euler(seq[:count], angles[:, :count], degrees)
        same_rotations(qk.from_euler(angles[:, :count], seq[:count], degrees=degrees), wanted)


@pytest.mark.parametrize("seq", ["ZYX", "zyx", "ZXZ", "zxz"])
def test_gimbal_lock_is_split_as_scipy_splits_it(seq):
    locked = Rotation.from_euler(seq, [30, 90 if seq[0] != seq[2] else 0, 20], degrees=True)
    close(qk.to_euler(locked.as_quat(), seq), locked.as_euler(seq, suppress_warnings=True), 1e-7)


def test_degrees(rng):
    (a, b), v, t = rotations(rng, 2, COUNT), MAKERS["v"](rng), MAKERS["t"](rng)
    same_rotations(qk.from_rotation_vector(v, degrees=True), turn(v, degrees=True))
    close(qk.to_rotation_vector(a, degrees=True), R(a).as_rotvec(degrees=True))
    close(qk.angle_between(a, b, degrees=True), np.degrees(qk.angle_between(a, b)))
    close(qk.rotate_towards(a, b, np.degrees(t), degrees=True), qk.rotate_towards(a, b, t))
    same_rotations(qk.integrate(a, qk.angular_velocity(a, b, t, degrees=True), t, degrees=True), b)


def test_the_world_frame(rng):
    (a, b), v = rotations(rng, 2, COUNT), MAKERS["v"](rng)
    close(qk.angular_velocity(a, b, 1, frame="world"), (R(b) * R(a).inv()).as_rotvec())
    same_rotations(qk.integrate(a, v, 1, frame="world"), turn(v) * R(a))


def test_the_plain_product(rng):
    a, b = rng.normal(size=(2, COUNT, 4))
    a[0] = 0
    vector = a[:, 3:] * b[:, :3] + b[:, 3:] * a[:, :3] + np.cross(a[:, :3], b[:, :3])
    close(qk.mul(a, b, normalize=False), np.c_[vector, a[:, 3:] * b[:, 3:] - dot(a[:, :3], b[:, :3])])


@pytest.mark.parametrize(("dtype", "length"), [("f4", 1e-30), ("f4", 1e30), ("f8", 1e-200), ("f8", 1e200)])
def test_lengths_whose_product_is_out_of_range(rng, dtype, length):
    a, b = rotations(rng, 2, COUNT)
    same_rotations(qk.mul((a * length).astype(dtype), (b * length).astype(dtype)), R(a) * R(b), 1e-6)
    close(qk.to_matrix((a * length).astype(dtype)), R(a).as_matrix(), 1e-6)


@pytest.mark.parametrize("shape", [(), (3,)])
@pytest.mark.parametrize(("dtype", "huge"), [(np.float32, 1e20), (np.float64, 1e160)])
def test_one_huge_component_beside_an_ordinary_one(shape, dtype, huge):
    half_turn = np.tile(np.array([huge, 0, 0, 1], dtype), (*shape, 1))
    close(qk.mul(half_turn, half_turn), np.tile([0, 0, 0, -1], (*shape, 1)), 1e-6)


def test_a_scale_comes_before_the_rotation(rng):
    q, (shift, v, scale) = MAKERS["q"](rng), rng.normal(size=(3, COUNT, 3))
    close(qk.transform_points(q, shift, v, scale=scale), R(q).apply(v * scale) + shift)


def test_swing_and_twist(rng):
    q, axis = MAKERS["q"](rng), MAKERS["v"](rng)
    swing, twist = qk.swing_twist(q, axis)
    same_rotations(twist, np.c_[unit(axis) * dot(q[:, :3], unit(axis)), q[:, 3]])
    same_rotations(swing, R(q) * R(twist).inv())


def test_hermite_has_its_keys_and_its_velocities(rng):
    (a, b), (va, vb) = cluster(rng, 2, COUNT), rng.normal(size=(2, COUNT, 3))
    for t, key, wanted in [(0, a, va), (1, b, vb)]:
        found, velocity = qk.hermite(a, b, va, vb, t, 0.7, return_velocity=True, degrees=True)
        same_rotations(found, key)
        close(velocity, wanted, 1e-11)
    before, after = (R(qk.hermite(a, b, va, vb, t, 0.7)) for t in (0.4 - 1e-6, 0.4 + 1e-6))
    velocity = qk.hermite(a, b, va, vb, 0.4, 0.7, return_velocity=True)[1]
    close(velocity, (after * before.inv()).as_rotvec() / (2e-6 * 0.7), 1e-8)


def test_catmull_rom_about_one_axis_is_a_cubic_in_the_angle(rng):
    angles, t = (np.cumsum(rng.uniform(0, 0.5, (4, COUNT, 1)), axis=0) * [2 / 3, 2 / 3, 1 / 3], MAKERS["t"](rng))
    a, b, c, d = angles
    same_rotations(qk.catmull_rom(*turn(angles).as_quat(), t), turn(cubic(b, c, (c - a) / 2, (d - b) / 2, t)))
    wanted = qk.catmull_rom_vectors_timed(*angles, t, 0.5, 1.5, 2)
    same_rotations(qk.catmull_rom_timed(*turn(angles).as_quat(), t, 0.5, 1.5, 2), turn(wanted))


def test_timed_catmull_rom_keeps_a_steady_speed_over_uneven_keys():
    keys = np.outer([0, 0.5, 2, 4], [1, 2, 3])
    position, velocity = qk.catmull_rom_vectors_timed(*keys, 0.2, 0.5, 1.5, 2, return_velocity=True)
    close(position, np.multiply(0.8, [1, 2, 3]))
    close(velocity, [1, 2, 3])


def test_one_number_comes_as_a_scalar():
    assert type(qk.angle_between(IDENTITY, IDENTITY)) is np.float64
