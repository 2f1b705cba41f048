"""Calls on whole tracks: keys in time, along one axis of an array.

A key that is not finite, or is a rotation of four zeros, is *lost*, and never spoils the others.
"""

from typing import Any, Literal, TypeAlias, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import (
    Floats,
    Form,
    Frame,
    Method,
    Space,
    along,
    check_one_each,
    checked_axis,
    delivered,
    floats,
    lost_as_nan,
    refuse_where,
)

__all__ = ["integrate_track", "resample", "resample_vectors", "smooth_track", "to_euler_track", "unroll"]

Interpolation: TypeAlias = Literal["monotone", "step", "linear", "catmull_rom", "hermite", "squad", "gltf_cubic"]
Ends: TypeAlias = Literal["clamp", "loop"]
RepeatedTimes: TypeAlias = Literal["error", "keep_first", "keep_last"]
Outside: TypeAlias = Literal["clamp", "nan", "error"]
Gaps: TypeAlias = Literal["straight", "nan"]


def _tracks(name: str, given: ArrayLike, width: int, axis: int) -> tuple[Floats, int]:
    array = floats(name, given, width)
    return array, checked_axis(name, array, axis)


def _listed(array: Floats, axis: int) -> Floats:
    """A view with the keys along the last axis before the components, where the compiled module has them."""
    return array.transpose(*range(axis), *range(axis + 1, array.ndim - 1), axis, -1)


def _clock(key_times: ArrayLike, times: ArrayLike) -> tuple[Floats, Floats]:
    """Both as floats. Integers are counted from the first key, since a double rounds nanoseconds since 1970."""
    stamps, wanted = floats("key_times", key_times), floats("times", times)
    whole_stamps, whole_wanted = np.asarray(key_times), np.asarray(times)
    if whole_stamps.dtype.kind in "iu" and whole_wanted.dtype.kind in "iu" and stamps.size:
        start = whole_stamps.astype(np.int64).flat[0]
        # Anything that was masked is NaN already, and stays so.
        stamps = np.where(np.isnan(stamps), stamps, whole_stamps.astype(np.int64) - start)
        wanted = np.where(np.isnan(wanted), wanted, whole_wanted.astype(np.int64) - start)
    return stamps, wanted


def _refuse_coarse_clock(name: str, times: Floats, key_times: Floats) -> None:
    """Raises ValueError for float32 times so large that they cannot tell the keys apart, as Unix times are."""
    if times.dtype == np.float32 and key_times.size > 1:
        # A time far beyond the keys is only clamped, so its rounding does not matter.
        largest = min(np.abs(times[np.isfinite(times)]).max(initial=0), np.abs(key_times).max())
        rounding, span = float(np.spacing(np.float32(largest))), float(np.ptp(key_times))
        if rounding > (span / (key_times.size - 1) if span > 0 else 1):
            raise ValueError(f"{name} is float32, which rounds it to steps of {rounding:g}; keep times in float64")


def _refuse_ambiguous_repeats(key_times: Floats, order: NDArray[np.intp], keys: Floats, axis: int) -> None:
    """Raises ValueError if two keys have one time and differ. A row that was only logged twice is fine."""
    repeats = np.flatnonzero(key_times[order[1:]] == key_times[order[:-1]])
    a, b = (np.moveaxis(keys, axis, 0)[order[repeats + side]] for side in (0, 1))
    differ = ((a != b) & ~(np.isnan(a) & np.isnan(b))).any(axis=tuple(range(1, keys.ndim)))
    if differ.any():
        first, second = order[repeats[differ.argmax()] :][:2]
        raise ValueError(
            f"key_times[{second}] repeats key_times[{first}] with another key; "
            'pass repeated_times="keep_first" or "keep_last"'
        )


def _resample(
    key_times: ArrayLike, keys: ArrayLike, times: ArrayLike, width: int, keywords: dict[str, Any]
) -> Floats | tuple[Floats, Floats]:
    """The work of both public functions, whose arguments are all in `keywords` by name."""
    keys, axis = _tracks("keys", keys, width, keywords["axis"])
    key_times, times = _clock(key_times, times)
    if key_times.shape != (keys.shape[axis],) or key_times.size == 0:
        raise ValueError(f"key_times must have a time for each of one or more keys: {key_times.shape} for {keys.shape}")
    if times.ndim > 1:
        raise ValueError(f"times must be a number or have one axis, not the shape {times.shape}")
    refuse_where(~np.isfinite(key_times), "key_times", "is not finite")
    _refuse_coarse_clock("key_times", key_times, key_times)
    _refuse_coarse_clock("times", times, key_times)

    interpolation, slopes = keywords["interpolation"], []
    if interpolation == "squad" and (width == 3 or keywords["return_velocity"]):
        raise ValueError('interpolation "squad" is only for rotations, and gives no velocity')
    needs_slopes = interpolation in ("hermite", "gltf_cubic")
    for name in ("leaving", "arriving") if keywords["arriving"] is not None else ("leaving",):
        if (keywords[name] is not None) != needs_slopes:
            raise ValueError(f'{name} is for the interpolations "hermite" and "gltf_cubic", which need leaving')
        if needs_slopes:
            slopes.append(floats(name, keywords[name], width if interpolation == "gltf_cubic" else 3))
            if slopes[-1].shape[:-1] != keys.shape[:-1]:
                raise ValueError(f"{name} must have a value for each key: {slopes[-1].shape} for {keys.shape}")

    if not (key_times[1:] > key_times[:-1]).all():
        order = np.argsort(key_times, kind="stable")
        if keywords["repeated_times"] == "error":
            _refuse_ambiguous_repeats(key_times, order, keys, axis)
            keywords["repeated_times"] = "keep_first"
        key_times, keys = key_times[order], keys.take(order, axis)
        slopes = [side.take(order, axis) for side in slopes]

    shape = (*keys.shape[:axis], times.size, *keys.shape[axis + 1 : -1])
    result = np.empty((*shape, width), keys.dtype)
    velocity = np.empty((*shape, 3), keys.dtype) if keywords["return_velocity"] else None
    _native._resample(
        _listed(result, axis), None if velocity is None else _listed(velocity, axis),
        key_times, _listed(keys, axis), times.reshape(-1),
        [*(_listed(side, axis) for side in slopes), None, None][:2], width == 3, keywords,
    )  # fmt: skip
    dropped = (axis,) if times.ndim == 0 else ()
    result = delivered(result.squeeze(dropped), keywords["out"])
    return result if velocity is None else (result, velocity.squeeze(dropped))


class _Keywords(TypedDict, total=False):
    axis: int
    interpolation: Interpolation
    leaving: ArrayLike | None
    arriving: ArrayLike | None
    ends: Ends
    repeated_times: RepeatedTimes
    outside: Outside
    gaps: Gaps
    longest_gap: float
    out: Floats | None


class _RotationKeywords(_Keywords, total=False):
    form: Form
    degrees: bool
    scalar_first: bool


@overload
def resample(
    key_times: ArrayLike, keys: ArrayLike, times: ArrayLike,
    *, return_velocity: Literal[False] = False, **keywords: Unpack[_RotationKeywords],
) -> Floats: ...  # fmt: skip
@overload
def resample(
    key_times: ArrayLike, keys: ArrayLike, times: ArrayLike,
    *, return_velocity: Literal[True], **keywords: Unpack[_RotationKeywords],
) -> tuple[Floats, Floats]: ...  # fmt: skip
def resample(
    key_times: ArrayLike,
    keys: ArrayLike,
    times: ArrayLike,
    *,
    axis: int = 0,
    interpolation: Interpolation = "monotone",
    form: Form = "exact",
    leaving: ArrayLike | None = None,
    arriving: ArrayLike | None = None,
    ends: Ends = "clamp",
    repeated_times: RepeatedTimes = "error",
    outside: Outside = "clamp",
    gaps: Gaps = "straight",
    longest_gap: float = 0.0,
    return_velocity: bool = False,
    degrees: bool = False,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats | tuple[Floats, Floats]:
    """The rotations at `times`, from `keys` that have an entry along `axis` for each of `key_times`.

    Both kinds of time may be uneven and in any order. The default curve is smooth and never overshoots;
    "linear" is slerp. "hermite" takes each key's angular velocity as `leaving`, and "gltf_cubic" its
    tangent, with `arriving` if that differs. Velocities are in the world frame.

    Two different keys at one time raise ValueError, unless `repeated_times` picks one. There is a gap
    where keys are lost, or are further apart than a positive `longest_gap`. It is bridged in a straight
    line, or with `gaps="nan"` left as NaN. `outside` says what a time beyond the keys gives.

    >>> keys = qk.from_euler([[0], [40], [10]], "z", degrees=True)
    >>> even = qk.resample([0.0, 0.4, 0.1], keys, [0.1, 0.2, 0.3])
    >>> qk.to_euler(even, "ZYX", degrees=True)[:, 0].round(3)
    array([10., 20., 30.])
    """
    return _resample(key_times, keys, times, 4, {**locals(), "space": "position"})


@overload
def resample_vectors(
    key_times: ArrayLike, keys: ArrayLike, times: ArrayLike,
    *, space: Space = "position", return_velocity: Literal[False] = False, **keywords: Unpack[_Keywords],
) -> Floats: ...  # fmt: skip
@overload
def resample_vectors(
    key_times: ArrayLike, keys: ArrayLike, times: ArrayLike,
    *, space: Space = "position", return_velocity: Literal[True], **keywords: Unpack[_Keywords],
) -> tuple[Floats, Floats]: ...  # fmt: skip
def resample_vectors(
    key_times: ArrayLike,
    keys: ArrayLike,
    times: ArrayLike,
    *,
    axis: int = 0,
    interpolation: Interpolation = "monotone",
    space: Space = "position",
    leaving: ArrayLike | None = None,
    arriving: ArrayLike | None = None,
    ends: Ends = "clamp",
    repeated_times: RepeatedTimes = "error",
    outside: Outside = "clamp",
    gaps: Gaps = "straight",
    longest_gap: float = 0.0,
    return_velocity: bool = False,
    out: Floats | None = None,
) -> Floats | tuple[Floats, Floats]:
    """`resample` for positions, or with `space="scale"` for scales, which it interpolates as logarithms.

    >>> qk.resample_vectors([0, 1, 2], [[0, 0, 0], [np.nan] * 3, [2, 4, 6]], 0.5).round(3)
    array([0.5, 1. , 1.5])
    """
    return _resample(key_times, keys, times, 3, {**locals(), "form": "exact", "degrees": False, "scalar_first": False})


def smooth_track(
    track: ArrayLike,
    window: ArrayLike,
    *,
    axis: int = 0,
    method: Method = "eigenvector",
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats:
    """Replaces each key of an evenly spaced track with the `average` of those around it.

    `window` is an odd number of weights, or an odd count of keys that weigh the same. The default method
    suits noise, "median" removes spikes, and "slime" is refused. With the first two, a steady turn comes
    out unchanged, even at the ends and beside gaps. A lost key gives NaN, and is left out of its
    neighbours' windows.

    >>> shaky = qk.from_euler([[0], [4], [0], [4], [0]], "z", degrees=True)
    >>> qk.to_euler(qk.smooth_track(shaky, [1, 2, 1]), "ZYX", degrees=True)[1:4, 0].round(2)
    array([2., 2., 2.])
    """
    track, axis = _tracks("track", track, 4, axis)
    weights = floats("window", window)
    refuse_where(~np.isfinite(weights), "window", "is not finite")
    if weights.ndim == 0 and 0 < weights < 1e6 and weights % 2 == 1:
        weights = np.ones(int(weights))
    if weights.ndim != 1 or weights.size % 2 == 0 or weights.sum() <= 0:
        raise ValueError("window must be an odd count below a million, or an odd number of weights of positive sum")
    if method == "slime":
        raise ValueError('method "slime" cannot smooth; "logarithmic" is its form for weights of any sum')
    result, track = np.empty(track.shape, track.dtype), lost_as_nan(track, scalar_first)
    _native._smooth_track(_listed(result, axis), _listed(track, axis), weights, method, scalar_first)
    return delivered(result, out)


def integrate_track(
    start: ArrayLike,
    velocities: ArrayLike,
    durations: ArrayLike,
    *,
    axis: int = 0,
    frame: Frame = "body",
    degrees: bool = False,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats:
    """Integrates angular velocities: entry i along `axis` is the rotation `start` after steps 0 to i.

    `durations` is one number, or has one for each step. A gyroscope measures in the "body" frame. A
    reading or a duration that is not finite is interpolated from its neighbours.

    >>> track = qk.integrate_track([0, 0, 0, 1], [[0, 0, 10], [0, 0, 30]], 0.5, degrees=True)
    >>> qk.to_euler(track, "ZYX", degrees=True)[:, 0].round(3)
    array([ 5., 20.])
    """
    velocities, axis = _tracks("velocities", velocities, 3, axis)
    start, steps = floats("start", start, 4), velocities.shape[:-1]
    durations = along("durations", durations, steps, (axis,))
    if durations.size and not np.isfinite(durations).any(axis).all():
        raise ValueError("durations: a track has none that is finite")
    check_one_each("start", start, steps[:axis] + steps[axis + 1 :])
    result = np.empty((*steps, 4), velocities.dtype)
    _native._integrate_track(
        _listed(result, axis), start, _listed(velocities, axis), np.moveaxis(durations, axis, -1), frame,
        degrees, scalar_first,
    )  # fmt: skip
    return delivered(result, out)


def to_euler_track(
    track: ArrayLike,
    seq: str,
    *,
    axis: int = 0,
    degrees: bool = False,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats:
    """`to_euler` for a track: the angles continue past a full turn and over a pole. A lost key gives NaN.

    >>> spin = qk.from_euler([[100], [150], [200], [250]], "z", degrees=True)
    >>> qk.to_euler_track(spin, "ZYX", degrees=True)[:, 0].round(3)
    array([100., 150., 200., 250.])
    """
    track, axis = _tracks("track", track, 4, axis)
    result = np.empty((*track.shape[:-1], 3), track.dtype)
    _native._to_euler_track(_listed(result, axis), _listed(track, axis), seq, degrees, scalar_first)
    return delivered(result, out)


def unroll(track: ArrayLike, *, axis: int = 0, scalar_first: bool = False, out: Floats | None = None) -> Floats:
    """Flips each key towards the one before, so that the components are continuous. Only signs change.

    >>> qk.unroll([[1, 1, 1, 9], [-1, -1, -2, -9]])
    array([[1., 1., 1., 9.],
           [1., 1., 2., 9.]])
    """
    track, axis = _tracks("track", track, 4, axis)
    result = np.empty(track.shape, track.dtype)
    _native._unroll(_listed(result, axis), _listed(track, axis), scalar_first)
    return delivered(result, out)
