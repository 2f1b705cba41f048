//! Enumerations that choose a convention or a method.

/// The coordinate frame that a rotation or an angular velocity is expressed in.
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
/// Each choice lists its largest difference from slerp: first for inputs up to 90° apart, and then
/// for any inputs. For plain nlerp those are 0.92° and 8.15°. Plain nlerp is closer than Blow's
/// cubics for inputs less than about 30° apart.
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
/// Every method except [`Slime`](Self::Slime) divides the weights by their sum, which must be
/// positive. θᵢ is the angle from the result to qᵢ, and the reference is a rotation in the options.
/// Results have w ≥ 0, except those of `Nlerp` and `Slime`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AverageMethod {
    /// M-lerp: the eigenvector of Σ wᵢqᵢqᵢᵀ, which minimises Σ wᵢ·sin²(θᵢ/2). Order and signs do
    /// not matter. The result is discontinuous only where two rotations fit equally well.
    #[default]
    #[doc(alias = "mlerp")]
    Eigenvector,
    /// N-lerp: the normalised sum. The signs of the inputs must already agree.
    Nlerp,
    /// N-lerp of the inputs flipped to w ≥ 0. The result jumps when an input's angle passes a half
    /// turn.
    NlerpPositive,
    /// F-lerp: each input is flipped towards the running sum. Signs do not matter, order does.
    Flerp,
    /// N-lerp of the inputs flipped towards the reference.
    Linear,
    /// The mean of the logarithms about the reference, r·exp(Σ wᵢ·log(r*·qᵢ)).
    Logarithmic,
    /// `Logarithmic` with weights that are not divided by their sum: all zeros give the reference,
    /// and a sum above 1 extrapolates. "Slime" is the name that Michael Johnson's thesis gives this
    /// method.
    Slime,
    /// The geodesic mean, a local minimum of Σ wᵢθᵢ², by iteration from the reference if there is
    /// one and else from the eigenvector mean. For two inputs it is slerp. "Sasquatch" is the name
    /// that Michael Johnson's thesis gives this method.
    #[doc(alias("geodesic", "karcher"))]
    Sasquatch,
    /// C-lerp: the circular means of yaw, pitch and roll in Rz(yaw)·Ry(pitch)·Rx(roll). It fails
    /// near a pitch of ±90°.
    #[doc(alias = "clerp")]
    Circular,
    /// SC-lerp: C-lerp with each angle pulled towards 0, which moves the discontinuities of the
    /// mean to other inputs.
    #[doc(alias = "sclerp")]
    SmoothedCircular,
    /// The geodesic median, a local minimum of Σ wᵢθᵢ, which outliers barely move while they have
    /// less than half of the weight. It iterates from the reference if there is one, and else from
    /// the eigenvector mean. With two inputs it is the one of greater weight, or some rotation
    /// between them if the weights are equal.
    #[doc(alias("robust", "weiszfeld"))]
    Median,
}

/// Which parts of a transform a fit of points solves for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FitKind {
    /// The rotation and the translation. The scale is 1.
    #[default]
    Rigid,
    /// The rotation, the translation and a uniform scale. The scale is never negative, and is 1 if
    /// all the source points coincide.
    Scaled,
}

/// The formula of a cubic spline through rotations.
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

/// Whether a cubic spline treats its vectors as positions or as scales.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VectorSpace {
    /// Interpolates the values directly.
    #[default]
    Position,
    /// Interpolates the logarithm of each axis, so that a scale never overshoots to zero. Between
    /// keys that are not both positive, an axis is interpolated as a plain value. Next to a key
    /// that is near zero (under 1/16 of its neighbour, or of the opposite sign), Catmull-Rom stays
    /// between its keys. A velocity is the rate of change of log|scale|, and is 0 where the scale
    /// is 0.
    Scale,
}

/// How a track is interpolated between its keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// Each key holds until the next.
    Step,
    /// Linear interpolation. Rotations are slerped along the shortest arc.
    Linear,
    /// A cubic whose velocity at each key is estimated from the keys on either side. It can
    /// overshoot its keys, and by a lot where they are unevenly spaced.
    CatmullRom,
    /// A cubic with given velocities at the keys.
    Hermite,
    /// Shoemake's slerp of slerps. For rotations only, and it gives no velocity.
    Squad,
    /// glTF's CUBICSPLINE, with given tangents. No key's sign is changed.
    GltfCubic,
    /// Catmull-Rom, slowed at each key just enough that it never overshoots or turns back, however
    /// uneven the keys are. Vectors are limited axis by axis. Both resampling and clips support it.
    #[default]
    #[doc(alias = "pchip")]
    Monotone,
}

/// What to do with keys that have the same time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RepeatedTimes {
    /// Fail, with the index of the second of the keys in the error.
    #[default]
    Error,
    /// Use only the first of the keys.
    KeepFirst,
    /// Use only the last of the keys.
    KeepLast,
}

/// The result for a sample time that is before a track's first key or after its last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outside {
    /// The value of the first or last key, whichever is nearer.
    #[default]
    Clamp,
    /// NaN.
    Nan,
    /// The call fails before anything is written, with the index of that time in the error.
    Error,
}

/// The result for a sample time that falls in a gap. A gap is where keys were lost (they are not
/// finite, or are zero quaternions), or where two keys are further apart than the longest gap that
/// the options allow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Gaps {
    /// Interpolate linearly across the gap, in place of a cubic. Step interpolation still holds the
    /// earlier key.
    #[default]
    Straight,
    /// NaN, except exactly at the key on either side of the gap.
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

/// How a rotation that is outside its joint's limit is moved onto the limit. With either choice,
/// locked axes are set to the joint's mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Projection {
    /// Move to the nearest point of the limit, measured in the tangent space, so that a joint
    /// slides along its limit.
    #[default]
    Nearest,
    /// Clamp each axis to its stops, and then move straight towards the mean. This is quicker, but
    /// on a long, narrow limit it can move a joint many times as far as necessary.
    Radial,
}
