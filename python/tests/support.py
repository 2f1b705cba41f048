"""Made-up data, and comparisons of rotations."""

import numpy as np
from scipy.spatial.transform import Rotation

IDENTITY = np.array([0.0, 0.0, 0.0, 1.0])


def rotations(rng, *shape):
    """Unit quaternions of either sign."""
    q = rng.normal(size=(*shape, 4))
    return q / np.linalg.norm(q, axis=-1, keepdims=True)


def cluster(rng, *shape, spread=0.2):
    """Rotations near one centre, with random signs and lengths."""
    turns = Rotation.from_rotvec(rng.normal(scale=spread, size=(*shape, 3)))
    lengths = rng.choice([-1, 1], (*shape, 1)) * rng.uniform(0.5, 2, (*shape, 1))
    return (Rotation.from_quat(rotations(rng)) * turns).as_quat() * lengths


def close(found, wanted, tolerance=1e-12):
    assert np.shape(found) == np.shape(wanted)
    np.testing.assert_allclose(found, wanted, rtol=0, atol=tolerance)


def same_rotations(found, wanted, tolerance=1e-12):
    """`found` must have unit length, and may have either sign."""
    wanted = (wanted if isinstance(wanted, Rotation) else Rotation.from_quat(wanted)).as_quat()
    assert found.shape == wanted.shape
    close(found, wanted * np.sign(np.sum(found * wanted, axis=-1, keepdims=True)), tolerance)
