"""Recordings of a skeleton: reading them from files, and their kinematics."""

import dataclasses
import math
import os
import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Floats, floats, refuse_where
from ._tracks import resample, resample_vectors

__all__ = ["Motion", "Poses", "local_to_model", "model_to_local", "read_motion"]


class Poses(NamedTuple):
    """A transform for each joint, as arrays of shape (..., joints, 4) and (..., joints, 3)."""

    rotations: Floats
    translations: Floats
    scales: Floats


@dataclasses.dataclass(frozen=True, eq=False)
class Motion:
    """A skeleton and its frames, in the file's own units and axes.

    `parents` has the index of each joint's parent, which comes before it, or -1 for a root. `times` is
    in seconds. The other arrays have the shape (frames, joints, 4 or 3), and are relative to the parents.
    """

    names: tuple[str, ...]
    parents: NDArray[np.intp]
    times: NDArray[np.float64]
    rotations: Floats
    translations: Floats
    scales: Floats


def _change_space(
    parents: ArrayLike,
    rotations: ArrayLike,
    translations: ArrayLike,
    scales: ArrayLike | None,
    to_model: bool,
    scalar_first: bool,
) -> Poses:
    indices = floats("parents", parents)
    if indices.ndim != 1:
        raise ValueError(f"parents must have one axis, not the shape {indices.shape}")
    refuse_where(~np.isin(indices, np.arange(-1, indices.size)), "parents", "is neither a joint nor -1")
    rotations, translations = floats("rotations", rotations), floats("translations", translations)
    scales = None if scales is None else floats("scales", scales)
    # The library computes in doubles only if the translations are.
    dtype = np.result_type(rotations, translations, *([] if scales is None else [scales]))
    links = [None if parent < 0 else int(parent) for parent in indices]
    translations = translations.astype(dtype, copy=False)
    return Poses(*_native._change_space(links, rotations, translations, scales, to_model, scalar_first))


def local_to_model(
    parents: ArrayLike,
    rotations: ArrayLike,
    translations: ArrayLike,
    scales: ArrayLike | None = None,
    *,
    scalar_first: bool = False,
) -> Poses:
    """Forward kinematics: each joint's transform in model space, from those relative to the parents.

    The arguments are as in `Motion`, and broadcast, so the translations may be one set of offsets for
    all frames. Scales multiply axis by axis, and never shear.

    >>> bent = qk.from_euler([[90], [0]], "z", degrees=True)
    >>> qk.local_to_model([-1, 0], bent, [[5, 0, 0], [1, 0, 0]]).translations.round(3)
    array([[5., 0., 0.],
           [5., 1., 0.]])
    """
    return _change_space(parents, rotations, translations, scales, True, scalar_first)


def model_to_local(
    parents: ArrayLike,
    rotations: ArrayLike,
    translations: ArrayLike,
    scales: ArrayLike | None = None,
    *,
    scalar_first: bool = False,
) -> Poses:
    """The inverse of `local_to_model`.

    >>> qk.model_to_local([-1, 0], [[0, 0, 0, 1]] * 2, [[5, 0, 0], [6, 2, 0]]).translations
    array([[5., 0., 0.],
           [1., 2., 0.]])
    """
    return _change_space(parents, rotations, translations, scales, False, scalar_first)


def _chosen(names: list[str], animation: str | int | None) -> int:
    if not names:
        raise ValueError("the file has no animation")
    if animation is None and len(names) == 1:
        return 0
    if isinstance(animation, str) and names.count(animation) == 1:
        return names.index(animation)
    if isinstance(animation, int | np.integer) and 0 <= animation < len(names):
        return int(animation)
    raise ValueError(f"animation must be the index or the name of one of {names}, not {animation!r}")


def _sample_times(keys: NDArray[np.float64], rate: float | None, joints: int) -> NDArray[np.float64]:
    """The distinct key times, or times at that rate from the first of them to the last."""
    keys = np.unique(keys) if keys.size else np.zeros(1)
    if rate is not None and not 0 < rate < math.inf:
        raise ValueError(f"rate must be a positive number, not {rate}")
    # Files round their times, so a last key that falls just short of a frame still gets it.
    frames = keys.size if rate is None else np.floor(float(keys[-1] - keys[0]) * rate + 0.01) + 1
    if frames * joints > _native._File.MAX_SAMPLES:
        raise ValueError(
            f"{frames:.0f} frames of {joints} joints are over the limit of {_native._File.MAX_SAMPLES} "
            "transforms; pass a lower rate"
        )
    return keys if rate is None else keys[0] + np.arange(int(frames)) / rate


def read_motion(
    path: str | os.PathLike[str],
    animation: str | int | None = None,
    *,
    rate: float | None = None,
    scalar_first: bool = False,
) -> Motion:
    """Reads the skeleton and one animation of a BVH, glTF, GLB, VRM or VRMA file.

    `animation` is a name or an index, which a file that has several needs. There is a frame for each time
    at which any joint has a key, or with `rate`, that many each second. BVH gives float64, and the others
    give the float32 that they store. Every node of a glTF file is a joint.

    >>> walk = qk.read_motion("walk.bvh")
    >>> walk.names[:2], walk.rotations.shape
    (('Hips', 'LeftUpLeg'), (61, 7, 4))
    """
    # A missing file raises the usual OSError here.
    os.stat(path)
    file = _native._File(path)
    for warning in file.warnings():
        warnings.warn(f"{os.fspath(path)}: {warning}", stacklevel=2)
    names, parents = zip(*file.joints())
    index, joints = _chosen(file.animations(), animation), len(names)
    rotations: Floats
    translations: Floats
    scales: Floats
    if frames := file.frames():
        rotations, translations = frames[1].reshape(-1, joints, 4), frames[2].reshape(-1, joints, 3)
        keys = np.arange(len(rotations), dtype=np.float64) * frames[0]
        times = keys if rate is None else _sample_times(keys, rate, joints)
        if rate is not None:
            rotations = resample(keys, rotations, times, interpolation="linear")
            translations = resample_vectors(keys, translations, times, interpolation="linear")
        scales = np.ones_like(translations)
    else:
        times = _sample_times(file.key_times(index), rate, joints)
        rotations, translations, scales = (
            channel.reshape(len(times), joints, -1) for channel in file.sample(index, times.tolist())
        )
    if scalar_first:
        rotations = np.roll(rotations, 1, axis=-1)
    indices = np.array([-1 if parent is None else parent for parent in parents], np.intp)
    return Motion(names, indices, times, rotations, translations, scales)
