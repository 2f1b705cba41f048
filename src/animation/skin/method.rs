//! The choice between linear blend skinning and dual quaternion skinning.

/// How the joints of a vertex are blended. Both methods give the same result for a vertex that has
/// one joint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SkinningMethod {
    /// Linear blend skinning: the weighted sum of the matrices, as glTF defines it. The mesh loses
    /// volume where a joint bends or twists.
    #[default]
    Linear,
    /// Dual quaternion skinning: the normalised sum of dual quaternions, which keeps the volume.
    /// Each joint's scale, shear and mirror are applied before its rotation.
    DualQuat,
}
