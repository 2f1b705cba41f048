"""Races quatkern against scipy, numpy-quaternion and plain numpy, in float64, and prints a Markdown table.

    pip install ./python scipy numpy-quaternion
    python python/benchmark.py [WORD...]    # only the rows whose names have one of the words

quatkern gets plain arrays, which it checks and normalises in each call. A peer gets its own objects,
built beforehand, and keeps its result in its own type. Each answer is compared with quatkern's.
"""

import sys
import timeit
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import quaternion
import quatkern as qk
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation, RotationSpline

Array: TypeAlias = NDArray[np.floating[Any]]
Contestants: TypeAlias = dict[str, Callable[[], Any]]

COUNT = 10_000
ROUNDS = 9
SECONDS_PER_TIMING = 0.005


def numpy_mul(a: Array, b: Array) -> Array:
    (x, y, z, w), (p, q, r, s) = a.T, b.T
    parts = [w * p + x * s + y * r - z * q, w * q + y * s + z * p - x * r, w * r + z * s + x * q - y * p]
    return np.stack([*parts, w * s - x * p - y * q - z * r], -1)


def numpy_rotate(q: Array, v: Array) -> Array:
    (x, y, z, w), (a, b, c) = q.T, v.T
    d, e, f = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    return np.stack([a + w * d + y * f - z * e, b + w * e + z * d - x * f, c + w * f + x * e - y * d], -1)


def numpy_from_rotation_vector(v: Array) -> Array:
    angle, q = np.sqrt(np.einsum("ij,ij->i", v, v)), np.empty((len(v), 4))
    q[:, :3], q[:, 3] = v * (np.sin(angle / 2) / angle)[:, None], np.cos(angle / 2)
    return q


def numpy_to_rotation_vector(q: Array) -> Array:
    sine = np.sqrt(np.einsum("ij,ij->i", q[:, :3], q[:, :3]))
    v: Array = q[:, :3] * (2 * np.arctan(sine / q[:, 3]) / sine)[:, None]
    return v


def numpy_from_zyz(angles: Array) -> Array:
    a, b, c = angles.T / 2
    sine, cosine = np.sin(b), np.cos(b)
    parts = [sine * np.sin(c - a), sine * np.cos(c - a), cosine * np.sin(a + c), cosine * np.cos(a + c)]
    return np.stack(parts, -1)


def numpy_to_zyz(q: Array) -> Array:
    x, y, z, w = q.T
    first, third = np.arctan2(y * z - x * w, x * z + y * w), np.arctan2(y * z + x * w, y * w - x * z)
    return np.stack([first, np.arccos(2 * (z * z + w * w) - 1), third], -1)


def numpy_to_matrix(q: Array) -> Array:
    x, y, z, w = q.T
    xx, yy, zz, xy, xz, yz, wx, wy, wz = x * x, y * y, z * z, x * y, x * z, y * z, w * x, w * y, w * z
    halves = [0.5 - yy - zz, xy - wz, xz + wy, xy + wz, 0.5 - xx - zz, yz - wx, xz - wy, yz + wx, 0.5 - xx - yy]
    m: Array = 2 * np.stack(halves, -1)
    return m.reshape(-1, 3, 3)


def numpy_from_matrix(m: Array) -> Array:
    """The quick form, which loses digits near a half turn."""
    w = np.sqrt(1 + m[:, 0, 0] + m[:, 1, 1] + m[:, 2, 2]) / 2
    parts = [(m[:, i, j] - m[:, j, i]) / (4 * w) for i, j in [(2, 1), (0, 2), (1, 0)]]
    return np.stack([*parts, w], -1)


def numpy_slerp(a: Array, b: Array, t: Array) -> Array:
    dot = np.einsum("ij,ij->i", a, b)
    angle = np.arccos(np.abs(dot))
    sine = np.sqrt(1 - dot * dot)
    q: Array = a * (np.sin((1 - t) * angle) / sine)[:, None] + b * (np.sin(t * angle) / np.copysign(sine, dot))[:, None]
    return q


def numpy_fit(cluster: Array, seen: Array) -> tuple[Array, Array]:
    """Kabsch's method, on all the frames at once."""
    centre = cluster.mean(0)
    left, _, right = np.linalg.svd(seen.swapaxes(1, 2) @ (cluster - centre))
    left[:, :, 2] *= np.linalg.det(left @ right)[:, None]
    matrices = left @ right
    return matrices, seen.mean(1) - matrices @ centre


def as_quaternions(q: Array) -> Any:
    return quaternion.from_float_array(np.roll(q, 1, -1))


def products(a: Array, b: Array, normalize: bool = True) -> Contestants:
    ra, rb, qa, qb = Rotation.from_quat(a), Rotation.from_quat(b), as_quaternions(a), as_quaternions(b)
    return {
        "quatkern": (lambda: qk.mul(a, b)) if normalize else (lambda: qk.mul(a, b, normalize=False)),
        "scipy": lambda: ra * rb,
        "numpy-quaternion": lambda: qa * qb,
        "numpy": lambda: numpy_mul(a, b),
    }


def races() -> dict[str, Contestants]:
    rng = np.random.default_rng(1)
    a, b = qk.normalize(rng.normal(size=(2, COUNT, 4)))
    # numpy-quaternion takes the long way unless the signs are prepared.
    a = qk.make_positive(a)
    b = qk.align(b, a)
    ra, rb, qa, qb = Rotation.from_quat(a), Rotation.from_quat(b), as_quaternions(a), as_quaternions(b)
    v, t = rng.normal(size=(COUNT, 3)), rng.uniform(size=COUNT)
    qv, angles, m = quaternion.from_vector_part(v), qk.to_euler(a, "ZYZ"), qk.to_matrix(a)
    # numpy-quaternion adds this ufunc to numpy.
    slerp_vectorized = vars(np)["slerp_vectorized"]

    stamps = np.arange(1000.0)
    keys = qk.unroll(qk.from_rotation_vector(np.sin(np.outer(stamps, [0.011, 0.017, 0.023]))))
    times, spline, q_keys = (
        np.linspace(1, 998, COUNT),
        RotationSpline(stamps, Rotation.from_quat(keys)),
        as_quaternions(keys),
    )

    sets = qk.mul(a[:, None], qk.from_rotation_vector(rng.normal(0, 0.2, (COUNT, 8, 3))))
    r_sets, cluster = Rotation.from_quat(sets), rng.normal(size=(6, 3))
    seen = qk.transform_points(a[:, None], v[:, None], cluster) + rng.normal(0, 0.01, (COUNT, 6, 3))
    return {
        "multiply, 100": products(a[:100], b[:100]),
        "multiply": products(a, b),
        "multiply, 100, `normalize=False`": products(a[:100], b[:100], False),
        "multiply, `normalize=False`": products(a, b, False),
        "rotate": {
            "quatkern": lambda: qk.rotate(a, v),
            "scipy": lambda: ra.apply(v),
            "numpy-quaternion": lambda: quaternion.as_vector_part(qa * qv * qa.conj()),
            "numpy": lambda: numpy_rotate(a, v),
        },
        "from Euler angles": {
            "quatkern": lambda: qk.from_euler(angles, "ZYZ"),
            "scipy": lambda: Rotation.from_euler("ZYZ", angles),
            "numpy-quaternion": lambda: quaternion.from_euler_angles(angles),
            "numpy": lambda: numpy_from_zyz(angles),
        },
        "to Euler angles": {
            "quatkern": lambda: qk.to_euler(a, "ZYZ"),
            "scipy": lambda: ra.as_euler("ZYZ"),
            "numpy-quaternion": lambda: quaternion.as_euler_angles(qa),
            "numpy": lambda: numpy_to_zyz(a),
        },
        "from rotation vectors": {
            "quatkern": lambda: qk.from_rotation_vector(v),
            "scipy": lambda: Rotation.from_rotvec(v),
            "numpy-quaternion": lambda: quaternion.from_rotation_vector(v),
            "numpy": lambda: numpy_from_rotation_vector(v),
        },
        "to rotation vectors": {
            "quatkern": lambda: qk.to_rotation_vector(a),
            "scipy": lambda: ra.as_rotvec(),
            "numpy-quaternion": lambda: quaternion.as_rotation_vector(qa),
            "numpy": lambda: numpy_to_rotation_vector(a),
        },
        "to matrices": {
            "quatkern": lambda: qk.to_matrix(a),
            "scipy": lambda: ra.as_matrix(),
            "numpy-quaternion": lambda: quaternion.as_rotation_matrix(qa),
            "numpy": lambda: numpy_to_matrix(a),
        },
        "from matrices": {
            "quatkern": lambda: qk.from_matrix(m),
            "scipy": lambda: Rotation.from_matrix(m, assume_valid=True),
            "numpy-quaternion": lambda: quaternion.from_rotation_matrix(m, nonorthogonal=False),
            "numpy": lambda: numpy_from_matrix(m),
        },
        "slerp": {
            "quatkern": lambda: qk.slerp(a, b, t),
            "scipy": lambda: ra * Rotation.from_rotvec((ra.inv() * rb).as_rotvec() * t[:, None]),
            "numpy-quaternion": lambda: slerp_vectorized(qa, qb, t),
            "numpy": lambda: numpy_slerp(a, b, t),
        },
        "a spline through 1,000 keys": {
            "quatkern": lambda: qk.resample(stamps, keys, times),
            "scipy": lambda: spline(times),
            "numpy-quaternion": lambda: quaternion.squad(q_keys, stamps, times),
        },
        "means of 8": {
            "quatkern": lambda: qk.mean(sets, axis=1),
            "scipy": lambda: r_sets.mean(axis=1),
            "numpy": lambda: np.linalg.eigh(sets.swapaxes(1, 2) @ sets)[1][..., -1],
        },
        "fits of 6 markers": {
            "quatkern": lambda: qk.fit_transform(cluster, seen),
            "numpy": lambda: numpy_fit(cluster, seen),
        },
    }


def comparable(name: str, result: Any) -> Array:
    """Any contestant's result as numbers that do not depend on a quaternion's sign or on full turns."""
    if isinstance(result, tuple):
        result = result[0]
    if isinstance(result, Rotation):
        result = result.as_quat()
    elif result.dtype == quaternion.quaternion:
        result = np.roll(quaternion.as_float_array(result), -1, -1)
    if name == "to Euler angles":
        result = qk.from_euler(result, "ZYZ")
    return qk.to_matrix(result) if result.shape[-1] == 4 else np.asarray(result)


def best_seconds(contestants: Contestants) -> dict[str, float]:
    """The least time of one call. The contestants take turns, so that a slow spell is shared."""
    best = {name: timeit.timeit(call, number=1) for name, call in contestants.items()}
    for _ in range(ROUNDS):
        for name, call in contestants.items():
            calls = max(1, int(SECONDS_PER_TIMING / best[name]))
            best[name] = min(best[name], timeit.timeit(call, number=calls) / calls)
    return best


def main(words: list[str]) -> None:
    columns = ["quatkern", "scipy", "numpy-quaternion", "numpy"]
    print(f"| µs for {COUNT:,} | {' | '.join(columns)} | times as fast as the quickest |")
    print("| --- " * (len(columns) + 2) + "|")
    for name, contestants in races().items():
        if words and not any(word in name for word in words):
            continue
        ours, *others = (comparable(name, call()) for call in contestants.values())
        for theirs in others:
            # The splines are different curves, which are only close.
            np.testing.assert_allclose(theirs, ours, rtol=0, atol=1e-3 if "spline" in name else 1e-6, err_msg=name)
        best = best_seconds(contestants)
        cells = [
            f"{best[column] * 1e6:,.{2 if best[column] < 1e-5 else 0}f}" if column in best else "" for column in columns
        ]
        own = best.pop("quatkern")
        print(f"| {name} | {' | '.join(cells)} | {min(best.values()) / own:.2f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
