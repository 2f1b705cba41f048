//! The choice between linear blend skinning and dual quaternion skinning.

/// How the joints of a vertex are blended. They agree on a vertex that has one joint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SkinningMethod {
    /// The weighted sum of the matrices, as glTF defines it. It thins a joint that bends or twists.
    #[default]
    Linear,
    /// The normalised sum of dual quaternions, which keeps the volume. Each joint's scale, shear
    /// and mirror are applied before its rotation.
    DualQuat,
}
