"""Averages of sets of rotations, and fits of one set of vectors or points to another."""

import math
from typing import Literal, NamedTuple, TypeAlias, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, Method, along, check_one_each, checked_axis, delivered, floats, lost_as_nan, refuse_where

__all__ = [
    "RotationFit", "TransformFit", "average", "average_angle", "fit_rotation", "fit_transform",
    "hemispherize", "mean",
]  # fmt: skip

Axes: TypeAlias = int | tuple[int, ...] | None


class _Sets:
    """Which axes of an array run through the members of each set, and the members' weights."""

    def __init__(self, name: str, shape: tuple[int, ...], axes: tuple[int, ...], weights: ArrayLike | None):
        self.shape, self.axes, self.given_weights = shape, axes, weights
        self.weights = None if weights is None else along("weights", weights, shape, axes)
        self.size = math.prod(shape[axis] for axis in axes)
        if self.size == 0:
            raise ValueError(f"{name} has no members")

    @classmethod
    def of(cls, name: str, array: Floats, axis: Axes, weights: ArrayLike | None, value_axes: int) -> "_Sets":
        shape = array.shape[: array.ndim - value_axes]
        listed = range(len(shape)) if axis is None else axis if isinstance(axis, tuple) else (axis,)
        axes = tuple(checked_axis(name, array, one, value_axes) for one in listed)
        if len(set(axes)) < len(axes):
            raise ValueError(f"axis {axis} repeats an axis")
        return cls(name, shape, axes, weights)

    def listed(self, array: Floats) -> Floats:
        """The array with the members along one axis, which is the last before the components."""
        others = [axis for axis in range(len(self.shape)) if axis not in self.axes]
        moved = array.transpose(*others, *self.axes, *range(len(self.shape), array.ndim))
        return moved.reshape(*moved.shape[: len(others)], self.size, *array.shape[len(self.shape) :])

    def listed_weights(self) -> Floats | None:
        return None if self.weights is None else self.listed(self.weights)

    def explain_nan(self, result: Floats, why: str, **members: Floats) -> None:
        """Raises ValueError for the cause of any NaN, unless it is that one set of many has no weight."""
        if not np.isnan(result).any():
            return
        if self.given_weights is not None:
            refuse_where(~np.isfinite(floats("weights", self.given_weights)), "weights", "is not finite")
        weights = np.ones(self.shape) if self.weights is None else self.weights
        for name, values in members.items():
            is_bad = ~np.isfinite(values).all(axis=-1) & (weights != 0)
            refuse_where(is_bad, name, f"{why}; a weight of 0 leaves it out", values.shape[:-1])
        has_nan = np.isnan(result).any(axis=-1)
        is_bad = has_nan & (weights.any(axis=self.axes) | (has_nan.ndim == 0))
        subject = "the set" if has_nan.ndim == 0 else "set "
        refuse_where(is_bad & (weights.sum(axis=self.axes) <= 0), f"weights: {subject}", "has no positive sum")
        refuse_where(is_bad, f"{' and '.join(members)}: {subject}", "has values or weights that are too large")


def mean(
    q: ArrayLike,
    weights: ArrayLike | None = None,
    axis: Axes = 0,
    *,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats:
    """The mean rotation along `axis`, with w >= 0. It is scipy's, and order and signs do not matter.

    `axis` may be a tuple, or None for all but the last. `weights` has one number for each entry of that
    axis, or one for each rotation. A member of weight 0 is left out, whatever it holds; any other that
    is zero or not finite raises ValueError. Among several sets, one whose weights are all 0 gives NaN.

    >>> qk.mean([[0, 0, 0, 1], [0, 0, -1, -1], [np.nan] * 4], weights=[1, 1, 0]).round(3)
    array([0.   , 0.   , 0.383, 0.924])
    """
    return average(q, weights, axis, scalar_first=scalar_first, out=out)


class _AverageKeywords(TypedDict, total=False):
    method: Method
    reference: ArrayLike | None
    step: float
    tolerance: float
    max_steps: int
    smoothing: float
    scalar_first: bool
    out: Floats | None


@overload
def average(
    q: ArrayLike, weights: ArrayLike | None = None, axis: Axes = 0,
    *, return_doubt: Literal[False] = False, **keywords: Unpack[_AverageKeywords],
) -> Floats: ...  # fmt: skip
@overload
def average(
    q: ArrayLike, weights: ArrayLike | None = None, axis: Axes = 0,
    *, return_doubt: Literal[True], **keywords: Unpack[_AverageKeywords],
) -> tuple[Floats, Floats]: ...  # fmt: skip
def average(
    q: ArrayLike,
    weights: ArrayLike | None = None,
    axis: Axes = 0,
    *,
    method: Method = "eigenvector",
    reference: ArrayLike | None = None,
    step: float = 1.0,
    tolerance: float = 1e-6,
    max_steps: int = 32,
    smoothing: float = 0.25,
    return_doubt: bool = False,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats | tuple[Floats, Floats]:
    """`mean` by any method.

    "eigenvector" is `mean`, "sasquatch" is the geodesic mean, and "median" ignores outliers. "nlerp",
    "nlerp_positive", "flerp" and "linear" are normalised sums. "logarithmic" and "slime" average
    logarithms about `reference`, and "circular" and "smoothed_circular" yaw, pitch and roll.

    "sasquatch" and "median" start from any `reference`, and stop at `tolerance` or after `max_steps`,
    from 1 to 10,000. If those are left as they are, float64 goes on to 1e-14, in up to 96 steps. `step`,
    between 0 and 2, scales the steps of "sasquatch". `smoothing`, from -1 to 1, is as in `average_angle`.

    The doubt is near 0 if the answer is well determined. It grows at a tie, where a sum cancels, and
    where an iteration runs out of steps.

    >>> turns = qk.from_euler([[9], [10], [11], [12], [170]], "z", degrees=True)
    >>> qk.to_rotation_vector(qk.average(turns, method="median"), degrees=True).round(3)
    array([ 0.,  0., 11.])
    """
    q = lost_as_nan(floats("q", q, 4), scalar_first)
    sets = _Sets.of("q", q, axis, weights, 1)
    dtype = q.dtype
    if weights is not None and dtype == np.float32:
        # Likelihoods can be too small for float32, and the library would round them to it.
        sizes = np.abs(floats("weights", weights), dtype=np.float64)
        if ((sizes > 1e30) | ((sizes > 0) & (sizes < 1e-30))).any():
            q = q.astype(np.float64)
    if reference is not None:
        reference = floats("reference", reference, 4).astype(q.dtype, copy=False)
        results = tuple(n for axis, n in enumerate(sets.shape) if axis not in sets.axes)
        check_one_each("reference", reference, results)
    rotation, doubt = _native._average(
        sets.listed(q), sets.listed_weights(), reference, method, step, tolerance, max_steps, smoothing,
        scalar_first,
    )  # fmt: skip
    sets.explain_nan(rotation, "is zero or not finite", q=q)
    rotation = delivered(rotation.astype(dtype, copy=False), out)
    return (rotation, doubt.astype(dtype)) if return_doubt else rotation


def average_angle(
    angles: ArrayLike,
    weights: ArrayLike | None = None,
    axis: Axes = 0,
    *,
    smoothing: float = 0.0,
    degrees: bool = False,
    out: Floats | None = None,
) -> Floats:
    """The circular mean of plain angles, within a half turn of 0. `weights` and `axis` are as in `mean`.

    `smoothing`, from -1 to 1, is added to the mean cosine, which pulls the result towards 0.

    >>> float(qk.average_angle([350, 30], degrees=True).round(3))
    10.0
    """
    angles = floats("angles", angles)
    sets = _Sets.of("angles", angles, axis, weights, 0)
    result = _native._average_angle(sets.listed(angles), sets.listed_weights(), smoothing, degrees)
    sets.explain_nan(result[..., None], "is not finite", angles=angles[..., None])
    return delivered(result.astype(angles.dtype, copy=False), out)


def hemispherize(
    q: ArrayLike,
    weights: ArrayLike | None = None,
    axis: Axes = 0,
    *,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats:
    """Flips each rotation onto the hemisphere of its set's `mean`. Only signs change.

    >>> qk.hemispherize([[1, 1, 1, 9], [-1, -1, -2, -9]])
    array([[1., 1., 1., 9.],
           [1., 1., 2., 9.]])
    """
    q = floats("q", q, 4)
    means = np.expand_dims(mean(q, weights, axis, scalar_first=scalar_first), _Sets.of("q", q, axis, None, 1).axes)
    return _native.align(q, means, out=out)


class RotationFit(NamedTuple):
    """The result of `fit_rotation`. `doubt` is below 1e-6 if it is unique, and 0.5 for vectors on a line."""

    rotation: Floats
    doubt: Floats


class TransformFit(NamedTuple):
    """The result of `fit_transform`, for `transform_points`.

    `scale` has a factor for each axis, which are equal. `doubt` is as in `RotationFit`. `residual` is
    the weighted root mean square distance that is left.
    """

    rotation: Floats
    translation: Floats
    scale: Floats
    doubt: Floats
    residual: Floats


def _fit(
    source: ArrayLike, target: ArrayLike, weights: ArrayLike | None, scaled: bool | None, scalar_first: bool
) -> tuple[Floats, ...]:
    source, target = floats("source", source, 3), floats("target", target, 3)
    try:
        shape = np.broadcast_shapes(source.shape, target.shape)[:-1]
    except ValueError:
        raise ValueError(f"target {target.shape} does not broadcast with source {source.shape}") from None
    if not shape:
        raise ValueError("source and target must have the shape (..., n, 3), not (3,)")
    sets = _Sets("source", shape, (len(shape) - 1,), weights)
    results = _native._fit(source, target, sets.weights, scaled, scalar_first)
    sets.explain_nan(results[0], "is not finite", source=source, target=target)
    return results


def fit_rotation(
    source: ArrayLike, target: ArrayLike, weights: ArrayLike | None = None, *, scalar_first: bool = False
) -> RotationFit:
    """The rotation that best takes each vector of `source` to that of `target`, by least squares.

    Both have the shape (..., n, 3), and `weights` has (n,) or (..., n), as in `mean`. The result is never
    a mirror. scipy's `align_vectors` takes the two the other way round.

    >>> qk.fit_rotation([[1, 0, 0], [0, 0, 1]], [[0, 1, 0], [0, 0, 1]]).rotation.round(3)
    array([0.   , 0.   , 0.707, 0.707])
    """
    return RotationFit(*_fit(source, target, weights, None, scalar_first))


def fit_transform(
    source: ArrayLike,
    target: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    scaled: bool = False,
    scalar_first: bool = False,
) -> TransformFit:
    """The rigid transform, with a uniform scale if `scaled`, that best takes `source` to `target`.

    The points have the shape (..., n, 3), so one cluster of markers can be fitted to every frame. Give a
    hidden marker a weight of 0. A frame in which all are hidden gives NaN.

    >>> cluster = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]])
    >>> qk.fit_transform(cluster, [cluster + [1, 2, 3], cluster + [4, 5, 6]]).translation.round(3)
    array([[1., 2., 3.],
           [4., 5., 6.]])
    """
    rotation, doubt, translation, scale, residual = _fit(source, target, weights, scaled, scalar_first)
    return TransformFit(rotation, translation, scale, doubt, residual)
