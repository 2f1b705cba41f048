"""Turning arguments into arrays, and moving their axes. The compiled module calls some of this too."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Frame: TypeAlias = Literal["body", "world"]
Form: TypeAlias = Literal["exact", "holden", "raw"]
Space: TypeAlias = Literal["position", "scale"]
Method: TypeAlias = Literal[
    "eigenvector", "nlerp", "nlerp_positive", "flerp", "linear", "logarithmic", "slime", "sasquatch",
    "circular", "smoothed_circular", "median",
]  # fmt: skip


def floats(name: str, given: ArrayLike, width: int | None = None) -> Floats:
    """float32 as it is, and anything else as float64, with NaN for what is masked.

    If a width is given, the last axis must have that length.
    """
    try:
        array = np.asarray(given)
        if given is None or array.dtype.kind not in "biufO":
            raise TypeError(f"it is {'None' if given is None else array.dtype}")
        array = array.astype(np.float32 if array.dtype.char == "f" else np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be an array of real numbers: {error}") from None
    if width is not None and array.shape[-1:] != (width,):
        raise ValueError(f"{name} must have the shape (..., {width}), not {array.shape}")
    # The first test saves importing numpy.ma.
    if hasattr(given, "mask") and isinstance(given, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(given), np.nan, array)
    return array


def viewable(name: str, given: ArrayLike, in_degrees: bool) -> Floats:
    """The argument in a layout that the library's views can describe, and in radians."""
    array = floats(name, given)
    if in_degrees:
        array = np.asarray(np.radians(array))
    if array.flags.aligned and min(array.strides, default=0) >= 0:
        return array
    return array.copy()


def three_angles(given: ArrayLike, count: int) -> Floats:
    """Euler angles about one or two axes, with zeros for the other axes."""
    angles = floats("angles", np.atleast_1d(floats("angles", given)), count)
    padded = np.zeros((*angles.shape[:-1], 3), angles.dtype)
    padded[..., :count] = angles
    return padded


def parameters(given: ArrayLike) -> NDArray[np.float32]:
    """A copy of a model's parameters, which no other thread can change while they are checked."""
    array = floats("parameters", given)
    if array.ndim != 1:
        raise ValueError(f"parameters must have one axis, not the shape {array.shape}")
    return array.astype(np.float32)


def lost_as_nan(q: Floats, scalar_first: bool) -> Floats:
    """The quaternions, with NaN for any that are four zeros. They are copied only if there are some."""
    if q[..., 0 if scalar_first else 3].all():
        return q
    is_kept = q.any(axis=-1, keepdims=True)
    return q if is_kept.all() else np.where(is_kept, q, np.nan)


def checked_axis(name: str, array: Floats, axis: int, value_axes: int = 1) -> int:
    """The axis as a number from 0. It must not be the one that holds the components."""
    if not -array.ndim <= axis < array.ndim or axis % array.ndim >= array.ndim - value_axes:
        but = ", other than that of the components" if value_axes else ""
        raise ValueError(f"axis {axis} is not an axis of {name}, of shape {array.shape}{but}")
    return axis % array.ndim


def along(name: str, given: ArrayLike, shape: tuple[int, ...], axes: tuple[int, ...]) -> Floats:
    """Numbers broadcast to `shape`. As in `numpy.average`, they may have only the given axes of it."""
    numbers = original = floats(name, given)
    if 0 < numbers.ndim == len(axes) and numbers.shape == tuple(shape[axis] for axis in axes):
        others = tuple(axis for axis in range(len(shape)) if axis not in axes)
        numbers = np.expand_dims(numbers.transpose(np.argsort(axes)), others)
    if numbers.ndim in (0, len(shape)) and all(own in (1, n) for own, n in zip(numbers.shape, shape)):
        return np.broadcast_to(numbers, shape)
    wanted = " or ".join(map(str, dict.fromkeys([tuple(shape[axis] for axis in axes), shape])))
    raise ValueError(f"{name} must have the shape {wanted}, not {original.shape}")


def refuse_where(is_bad: Any, name: str, why: str, shape: tuple[int, ...] | None = None) -> None:
    """Raises ValueError for the first true entry. `shape` is the argument's own, if it was broadcast."""
    if np.any(is_bad):
        index = [int(i) for i in np.unravel_index(np.argmax(is_bad), np.shape(is_bad))]
        if shape is not None:
            index = [min(i, n - 1) for i, n in zip(index[len(index) - len(shape) :], shape)]
        raise ValueError(f"{name}{index or ''} {why}")


def check_one_each(name: str, q: Floats, shape: tuple[int, ...]) -> None:
    """Raises ValueError unless these rotations are finite, and broadcast to one for each place of `shape`."""
    refuse_where(~np.isfinite(q).all(axis=-1), name, "is not finite")
    if q.ndim > len(shape) + 1 or any(own not in (1, n) for own, n in zip(q.shape[-2::-1], shape[::-1])):
        raise ValueError(f"{name} {q.shape} does not broadcast to {(*shape, 4)}")


def delivered(result: Floats, out: Floats | None) -> Floats:
    """The result, in `out` if there is one. So `out` may overlap the inputs, and an error leaves it alone."""
    if out is None:
        return result
    if not (isinstance(out, np.ndarray) and out.dtype.char in "fd" and out.flags.writeable):
        raise ValueError("out must be a writable array of float32 or float64")
    if out.shape != result.shape:
        raise ValueError(f"out must have the shape {result.shape}, not {out.shape}")
    out[...] = result
    return out
