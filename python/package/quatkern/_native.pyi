# The compiled module. `stubtest` holds these to its signatures, and its docstrings are in src/.

import os
from collections.abc import Sequence
from typing import Any, ClassVar, Literal, Self, TypeAlias, TypedDict, final, overload, type_check_only

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Floats, Form, Frame, Method, Space

_Pair: TypeAlias = tuple[Floats, Floats]
_Correction: TypeAlias = Literal["kapoulkine", "blow", "blow_mirrored", "blow_minimax"]
_BlendMethod: TypeAlias = Literal["slime", "sasquatch", "clamped_sasquatch"]

__version__: str

def mul(
    a: ArrayLike, b: ArrayLike, *, normalize: bool = True, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
def conjugate_mul(
    a: ArrayLike, b: ArrayLike, *, normalize: bool = True, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
def mul_conjugate(
    a: ArrayLike, b: ArrayLike, *, normalize: bool = True, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
def from_matrix(m: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None) -> Floats: ...
def from_euler(
    angles: ArrayLike, seq: str, *, degrees: bool = False, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
def to_euler(
    q: ArrayLike, seq: str, *, degrees: bool = False, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
def transform_points(
    rotation: ArrayLike,
    translation: ArrayLike,
    points: ArrayLike,
    *,
    scale: ArrayLike | None = None,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats: ...
def swing_twist(q: ArrayLike, axis: ArrayLike, *, scalar_first: bool = False, out: _Pair | None = None) -> _Pair: ...
def conjugate(q: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None) -> Floats: ...
def inverse(q: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None) -> Floats: ...
def dot(a: ArrayLike, b: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None) -> Floats: ...
def normalize(q: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None) -> Floats: ...
def normalize_near_unit(q: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None) -> Floats: ...
def normalize_blow(q: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None) -> Floats: ...
def rotate(q: ArrayLike, v: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None) -> Floats: ...
def make_positive(q: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None) -> Floats: ...
def align(q: ArrayLike, reference: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None) -> Floats: ...
def to_matrix(q: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None) -> Floats: ...
def nearest_rotation(m: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None) -> Floats: ...
def from_rotation_vector(
    v: ArrayLike, *, degrees: bool = False, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
def to_rotation_vector(
    q: ArrayLike, *, degrees: bool = False, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
def sinc(x: ArrayLike, *, out: Floats | None = None) -> Floats: ...
def exp(half_angle: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None) -> Floats: ...
def log(q: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None) -> Floats: ...
def log_between(a: ArrayLike, b: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None) -> Floats: ...
def pow(q: ArrayLike, exponent: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None) -> Floats: ...
def angular_velocity(
    a: ArrayLike,
    b: ArrayLike,
    duration: ArrayLike,
    *,
    frame: Frame = "body",
    degrees: bool = False,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats: ...
def integrate(
    q: ArrayLike,
    velocity: ArrayLike,
    duration: ArrayLike,
    *,
    frame: Frame = "body",
    degrees: bool = False,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats: ...
def integrate_cheap(
    q: ArrayLike,
    velocity: ArrayLike,
    duration: ArrayLike,
    *,
    frame: Frame = "body",
    degrees: bool = False,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats: ...
def angle_between(
    a: ArrayLike, b: ArrayLike, *, degrees: bool = False, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
def chordal_distance(
    a: ArrayLike, b: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
def sine_distance(a: ArrayLike, b: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None) -> Floats: ...
def rotation_between(
    source: ArrayLike, target: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
def rotate_towards(
    a: ArrayLike,
    b: ArrayLike,
    max_angle: ArrayLike,
    *,
    degrees: bool = False,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats: ...
def add_outer_product(
    sums: ArrayLike, q: ArrayLike, weights: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
@overload
def eigenvector(
    matrices: ArrayLike, *, return_doubt: Literal[False] = False, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
@overload
def eigenvector(
    matrices: ArrayLike, *, return_doubt: Literal[True], scalar_first: bool = False, out: Floats | None = None
) -> _Pair: ...
@overload
def power_iteration(
    matrices: ArrayLike,
    start: ArrayLike,
    *,
    return_residual: Literal[False] = False,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats: ...
@overload
def power_iteration(
    matrices: ArrayLike,
    start: ArrayLike,
    *,
    return_residual: Literal[True],
    scalar_first: bool = False,
    out: Floats | None = None,
) -> _Pair: ...
def slerp(
    a: ArrayLike, b: ArrayLike, t: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
def nlerp(
    a: ArrayLike, b: ArrayLike, t: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
def nlerp_blow(
    a: ArrayLike, b: ArrayLike, t: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
def nlerp_corrected(
    a: ArrayLike,
    b: ArrayLike,
    t: ArrayLike,
    *,
    correction: _Correction = "kapoulkine",
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats: ...
@overload
def catmull_rom(
    q0: ArrayLike,
    q1: ArrayLike,
    q2: ArrayLike,
    q3: ArrayLike,
    t: ArrayLike,
    *,
    return_velocity: Literal[False] = False,
    degrees: bool = False,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats: ...
@overload
def catmull_rom(
    q0: ArrayLike,
    q1: ArrayLike,
    q2: ArrayLike,
    q3: ArrayLike,
    t: ArrayLike,
    *,
    return_velocity: Literal[True],
    degrees: bool = False,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> _Pair: ...
@overload
def catmull_rom_timed(
    q0: ArrayLike,
    q1: ArrayLike,
    q2: ArrayLike,
    q3: ArrayLike,
    t: ArrayLike,
    before: ArrayLike,
    duration: ArrayLike,
    after: ArrayLike,
    *,
    form: Form = "exact",
    return_velocity: Literal[False] = False,
    degrees: bool = False,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats: ...
@overload
def catmull_rom_timed(
    q0: ArrayLike,
    q1: ArrayLike,
    q2: ArrayLike,
    q3: ArrayLike,
    t: ArrayLike,
    before: ArrayLike,
    duration: ArrayLike,
    after: ArrayLike,
    *,
    form: Form = "exact",
    return_velocity: Literal[True],
    degrees: bool = False,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> _Pair: ...
@overload
def hermite(
    a: ArrayLike,
    b: ArrayLike,
    velocity_a: ArrayLike,
    velocity_b: ArrayLike,
    t: ArrayLike,
    duration: ArrayLike,
    *,
    form: Form = "exact",
    return_velocity: Literal[False] = False,
    degrees: bool = False,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats: ...
@overload
def hermite(
    a: ArrayLike,
    b: ArrayLike,
    velocity_a: ArrayLike,
    velocity_b: ArrayLike,
    t: ArrayLike,
    duration: ArrayLike,
    *,
    form: Form = "exact",
    return_velocity: Literal[True],
    degrees: bool = False,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> _Pair: ...
@overload
def gltf_cubic(
    a: ArrayLike,
    b: ArrayLike,
    tangent_a: ArrayLike,
    tangent_b: ArrayLike,
    t: ArrayLike,
    duration: ArrayLike,
    *,
    return_velocity: Literal[False] = False,
    degrees: bool = False,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats: ...
@overload
def gltf_cubic(
    a: ArrayLike,
    b: ArrayLike,
    tangent_a: ArrayLike,
    tangent_b: ArrayLike,
    t: ArrayLike,
    duration: ArrayLike,
    *,
    return_velocity: Literal[True],
    degrees: bool = False,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> _Pair: ...
def squad_control(
    previous: ArrayLike, key: ArrayLike, next: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
def squad(
    a: ArrayLike,
    b: ArrayLike,
    control_a: ArrayLike,
    control_b: ArrayLike,
    t: ArrayLike,
    *,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats: ...
@overload
def catmull_rom_vectors(
    p0: ArrayLike,
    p1: ArrayLike,
    p2: ArrayLike,
    p3: ArrayLike,
    t: ArrayLike,
    *,
    space: Space = "position",
    return_velocity: Literal[False] = False,
    out: Floats | None = None,
) -> Floats: ...
@overload
def catmull_rom_vectors(
    p0: ArrayLike,
    p1: ArrayLike,
    p2: ArrayLike,
    p3: ArrayLike,
    t: ArrayLike,
    *,
    space: Space = "position",
    return_velocity: Literal[True],
    out: Floats | None = None,
) -> _Pair: ...
@overload
def catmull_rom_vectors_timed(
    p0: ArrayLike,
    p1: ArrayLike,
    p2: ArrayLike,
    p3: ArrayLike,
    t: ArrayLike,
    before: ArrayLike,
    duration: ArrayLike,
    after: ArrayLike,
    *,
    space: Space = "position",
    return_velocity: Literal[False] = False,
    out: Floats | None = None,
) -> Floats: ...
@overload
def catmull_rom_vectors_timed(
    p0: ArrayLike,
    p1: ArrayLike,
    p2: ArrayLike,
    p3: ArrayLike,
    t: ArrayLike,
    before: ArrayLike,
    duration: ArrayLike,
    after: ArrayLike,
    *,
    space: Space = "position",
    return_velocity: Literal[True],
    out: Floats | None = None,
) -> _Pair: ...
@overload
def hermite_vectors(
    a: ArrayLike,
    b: ArrayLike,
    velocity_a: ArrayLike,
    velocity_b: ArrayLike,
    t: ArrayLike,
    duration: ArrayLike,
    *,
    space: Space = "position",
    return_velocity: Literal[False] = False,
    out: Floats | None = None,
) -> Floats: ...
@overload
def hermite_vectors(
    a: ArrayLike,
    b: ArrayLike,
    velocity_a: ArrayLike,
    velocity_b: ArrayLike,
    t: ArrayLike,
    duration: ArrayLike,
    *,
    space: Space = "position",
    return_velocity: Literal[True],
    out: Floats | None = None,
) -> _Pair: ...
def __reduce__() -> Floats: ...
def mahalanobis_distance(
    models: JointModels, poses: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
def encode_postures(
    postures: Eigenpostures, poses: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
def decode_postures(
    postures: Eigenpostures, coefficients: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
def project_postures(
    postures: Eigenpostures, poses: ArrayLike, *, scalar_first: bool = False, out: Floats | None = None
) -> Floats: ...
def within_limits(models: JointModels, poses: ArrayLike, *, scalar_first: bool = False) -> NDArray[np.bool_]: ...
def project_to_limits(
    models: JointModels,
    poses: ArrayLike,
    *,
    projection: Literal["nearest", "radial"] = "nearest",
    softness: float = 0.0,
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats: ...
def blend_space_poses(
    space: BlendSpace,
    numbers: ArrayLike | None = None,
    rotations: ArrayLike | None = None,
    *,
    method: _BlendMethod = "slime",
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats: ...
def blend_space_weights(
    space: BlendSpace,
    numbers: ArrayLike | None = None,
    rotations: ArrayLike | None = None,
    *,
    method: _BlendMethod = "slime",
    scalar_first: bool = False,
    out: Floats | None = None,
) -> Floats: ...

@type_check_only
class _JointModel(TypedDict):
    mean: list[float]
    axes: list[float]
    deviations: list[float]
    radius: float
    low_stops: list[float]
    high_stops: list[float]
    degrees_of_freedom: int

@type_check_only
class _Model:
    def parameters(self) -> NDArray[np.float32]: ...
    @property
    def joint_count(self) -> int: ...

@final
class JointModels(_Model):
    @staticmethod
    def from_parameters(parameters: ArrayLike) -> JointModels: ...
    @staticmethod
    def fit(poses: ArrayLike, *, lock_threshold: float = 1e-4, scalar_first: bool = False) -> JointModels: ...
    def joint(self, index: int) -> _JointModel: ...

@final
class BlendSpace(_Model):
    @staticmethod
    def from_parameters(parameters: ArrayLike) -> BlendSpace: ...
    @staticmethod
    def fit(
        poses: ArrayLike,
        numbers: ArrayLike | None = None,
        rotations: ArrayLike | None = None,
        *,
        width: float = 0.0,
        smoothing: float = 0.0,
        scalar_first: bool = False,
    ) -> BlendSpace: ...

@final
class Eigenpostures(_Model):
    @staticmethod
    def from_parameters(parameters: ArrayLike) -> Eigenpostures: ...
    @staticmethod
    def fit(
        poses: ArrayLike,
        *,
        max_components: int | None = None,
        target_error: float = 0.0,
        left_out: Sequence[int] | None = None,
        scalar_first: bool = False,
    ) -> Eigenpostures: ...
    @property
    def component_count(self) -> int: ...
    def error_curve(self) -> NDArray[np.float32]: ...

# What the package's Python modules wrap.

@final
class _File:
    MAX_SAMPLES: ClassVar[int]
    def __new__(cls, path: str | os.PathLike[str]) -> Self: ...
    def joints(self) -> list[tuple[str, int | None]]: ...
    def animations(self) -> list[str]: ...
    def warnings(self) -> list[str]: ...
    def frames(self) -> tuple[float, NDArray[np.float64], NDArray[np.float64]] | None: ...
    def key_times(self, animation: int) -> NDArray[np.float64]: ...
    def sample(self, animation: int, times: Sequence[float]) -> list[NDArray[np.float32]]: ...

def _average(
    q: Floats,
    weights: Floats | None,
    reference: Floats | None,
    method: Method,
    step: float,
    tolerance: float,
    max_steps: int,
    smoothing: float,
    scalar_first: bool,
) -> _Pair: ...
def _average_angle(angles: Floats, weights: Floats | None, smoothing: float, degrees: bool) -> Floats: ...
def _fit(
    source: Floats, target: Floats, weights: Floats | None, scaled: bool | None, scalar_first: bool
) -> tuple[Floats, ...]: ...
def _resample(
    out: Floats,
    velocity: Floats | None,
    key_times: Floats,
    keys: Floats,
    times: Floats,
    slopes: Sequence[Floats | None],
    are_vectors: bool,
    keywords: dict[str, Any],
) -> object: ...
def _smooth_track(out: Floats, track: Floats, window: Floats, method: Method, scalar_first: bool) -> Floats: ...
def _integrate_track(
    out: Floats, start: Floats, velocities: Floats, durations: Floats, frame: Frame, degrees: bool, scalar_first: bool
) -> Floats: ...
def _to_euler_track(out: Floats, track: Floats, seq: str, degrees: bool, scalar_first: bool) -> Floats: ...
def _unroll(out: Floats, track: Floats, scalar_first: bool) -> Floats: ...
def _change_space(
    parents: Sequence[int | None],
    rotations: Floats,
    translations: Floats,
    scales: Floats | None,
    to_model: bool,
    scalar_first: bool,
) -> tuple[Floats, Floats, Floats]: ...
