//! Enumerations that choose a convention or a method.

/// Whose axes a turn is measured in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Frame {
    /// The rotating object's own axes: the turn multiplies on the right. Intrinsic Euler angles.
    #[doc(alias("intrinsic", "local"))]
    Body,
    /// The fixed axes of its parent: the turn multiplies on the left. Extrinsic Euler angles.
    #[doc(alias("extrinsic", "global"))]
    World,
}

/// The axes of three Euler angles, in the order that the angles are listed and applied.
///
/// With [`Frame::Body`], `Zyx` and angles (a, b, c) is Rz(a)·Ry(b)·Rx(c): yaw, pitch and roll.
/// With [`Frame::World`] it is Rx(c)·Ry(b)·Rz(a).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum EulerOrder {
    Xyz,
    Xzy,
    Yxz,
    Yzx,
    Zxy,
    Zyx,
    Xyx,
    Xzx,
    Yxy,
    Yzy,
    Zxz,
    Zyz,
}

impl EulerOrder {
    /// The three axes, with x as 0, y as 1 and z as 2.
    pub const fn axes(self) -> [usize; 3] {
        match self {
            Self::Xyz => [0, 1, 2],
            Self::Xzy => [0, 2, 1],
            Self::Yxz => [1, 0, 2],
            Self::Yzx => [1, 2, 0],
            Self::Zxy => [2, 0, 1],
            Self::Zyx => [2, 1, 0],
            Self::Xyx => [0, 1, 0],
            Self::Xzx => [0, 2, 0],
            Self::Yxy => [1, 0, 1],
            Self::Yzy => [1, 2, 1],
            Self::Zxz => [2, 0, 2],
            Self::Zyz => [2, 1, 2],
        }
    }
}

/// How [`nlerp_corrected`](crate::Kernels::nlerp_corrected) evens out the speed of nlerp.
///
/// Each variant lists its largest error from slerp, for inputs up to 90° apart and for any inputs.
/// Plain nlerp is off by 0.92° and 8.15°, and beats Blow's cubics for inputs less than about 30°
/// apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SpeedCorrection {
    /// The quintic of Kapoulkine's *Approximating slerp*: 0.0043° up to 90°, 0.045° at most.
    #[default]
    Kapoulkine,
    /// The fitted cubic of Blow's *Hacking Quaternions*: 0.061° up to 90°, 1.06° at most.
    Blow,
    /// Blow's cubic with the constants of his mirrored form: 0.040° up to 90°, 2.45° at most.
    BlowMirrored,
    /// Blow's cubic with the constants that minimise the largest error: 0.451° at most.
    BlowMinimax,
}

/// A way to average rotations qᵢ with weights wᵢ. No method is continuous for all inputs.
///
/// Weights are divided by their sum, which must be positive, except by [`Slime`](Self::Slime).
/// Results have w ≥ 0, except those of `Nlerp` and `Slime`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AverageMethod {
    /// M-lerp: the eigenvector of Σ wᵢqᵢqᵢᵀ, which minimises Σ wᵢ·sin²(θᵢ/2). Order and signs do
    /// not matter. It jumps only where two answers tie.
    #[default]
    #[doc(alias = "mlerp")]
    Eigenvector,
    /// N-lerp: the normalised sum. The signs of the inputs must already agree.
    Nlerp,
    /// N-lerp of the inputs flipped to w ≥ 0. It jumps as an input passes a half turn.
    NlerpPositive,
    /// F-lerp: each input is flipped towards the running sum. Signs do not matter, order does.
    Flerp,
    /// N-lerp of the inputs flipped towards the reference.
    Linear,
    /// The mean of the logarithms about the reference, r·exp(Σ wᵢ·log(r*·qᵢ)).
    Logarithmic,
    /// `Logarithmic` with weights that are not divided by their sum: all zeros give the reference,
    /// and a sum above 1 extrapolates.
    Slime,
    /// The geodesic mean, a local minimum of Σ wᵢθᵢ², by iteration from the reference if there is
    /// one and else from the eigenvector mean. For two inputs it is slerp.
    #[doc(alias("geodesic", "karcher"))]
    Sasquatch,
    /// C-lerp: the circular means of yaw, pitch and roll in Rz(yaw)·Ry(pitch)·Rx(roll). It fails
    /// near a pitch of ±90°.
    #[doc(alias = "clerp")]
    Circular,
    /// SC-lerp: C-lerp with each angle pulled towards 0, which moves its jumps elsewhere.
    #[doc(alias = "sclerp")]
    SmoothedCircular,
    /// The geodesic median, a local minimum of Σ wᵢθᵢ, which outliers barely move while they have
    /// less than half of the weight. It iterates from the reference if there is one, and else from
    /// the eigenvector mean. Of two inputs it is the heavier; at equal weights, any between them.
    #[doc(alias("robust", "weiszfeld"))]
    Median,
}

/// What a fit of points may change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FitKind {
    /// The rotation and the translation. The scale is 1.
    #[default]
    Rigid,
    /// The rotation, the translation and a uniform scale. The scale is never negative, and is 1 if
    /// the points to move all coincide.
    Scaled,
}

/// How a cubic runs through rotations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SplineForm {
    /// A cubic in the rotation vector from the first key. The velocity is the curve's true
    /// angular velocity, and it is continuous at the keys.
    #[default]
    Exact,
    /// The cheaper form of Holden's *Cubic Interpolation of Quaternions*. Unless the axes are
    /// parallel, the curve has a corner at each key and the velocity is not its derivative: both
    /// are off by up to 13% at 30° per key.
    Holden,
    /// A cubic in the four components, normalised, with its true angular velocity. It needs no
    /// logarithm, and its speed is less even over large turns.
    Raw,
}

/// How a cubic runs through three-vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VectorSpace {
    /// Through the values themselves.
    #[default]
    Position,
    /// Through the logarithm of each axis, so that a scale never overshoots to zero. Between keys
    /// that are not both positive, an axis is interpolated as a plain value. Next to a key that is
    /// near zero (under 1/16 of its neighbour, or of the opposite sign), Catmull-Rom stays between
    /// its keys. Velocities are rates of the logarithm of the size, and 0 at a scale of 0.
    Scale,
}

/// How a track runs from key to key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// Each key holds until the next.
    Step,
    /// At a steady rate, the short way.
    Linear,
    /// A cubic whose velocity at each key is estimated from the keys on either side. It swings
    /// beyond its keys, and far beyond them where they are unevenly spaced.
    CatmullRom,
    /// A cubic with given velocities at the keys.
    Hermite,
    /// Shoemake's slerp of slerps. For rotations only, and it gives no velocity.
    Squad,
    /// glTF's CUBICSPLINE, with given tangents. No key's sign is changed.
    GltfCubic,
    /// Catmull-Rom, slowed at each key just enough that it never overshoots or turns back, however
    /// uneven the keys are. Vectors are limited axis by axis. Resampling and clips both take it.
    #[default]
    #[doc(alias = "pchip")]
    Monotone,
}

/// What to do with keys that have the same time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RepeatedTimes {
    /// Fail with an error that names the second of the keys.
    #[default]
    Error,
    /// Use only the first of the keys.
    KeepFirst,
    /// Use only the last of the keys.
    KeepLast,
}

/// What a time before a track's first key or after its last gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outside {
    /// The nearer key.
    #[default]
    Clamp,
    /// NaN.
    Nan,
    /// An error that names the time, before anything is written.
    Error,
}

/// What a time in a gap gives. A gap is where keys were lost, or where two keys are further apart
/// than the longest gap that the options allow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Gaps {
    /// Linear interpolation in place of a cubic. A step still holds.
    #[default]
    Straight,
    /// NaN, except at the two keys.
    Nan,
}

/// What a track does before its first key and after its last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ends {
    /// The track holds its first or last key.
    #[default]
    Clamp,
    /// The track repeats. The last key is the first key of the next lap, so it should equal the
    /// first.
    Loop,
}

/// Which point of a joint's limit a rotation outside the limit is moved to. Locked axes go to the
/// mean either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Projection {
    /// To the nearest point in the tangent space, so that a joint slides along its limit.
    #[default]
    Nearest,
    /// To the stops, and then straight towards the mean. It is quicker, but on a thin limit it can
    /// move many times as far as it needs to.
    Radial,
}
