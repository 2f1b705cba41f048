//! The arguments of forward kinematics and skinning.

use crate::Grid;
use crate::ffi::*;
use crate::skeleton::KinematicsOptions;
use crate::skin::Skin;

/// Options of forward kinematics: each character's world transform, and which joints to write. By
/// default every field but size is zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_kinematics_options {
    pub size: u32,
    /// If not 0, only the joint subtree and its descendants are written. They get the same values
    /// as they would if every joint were written.
    pub has_subtree: u32,
    pub subtree: usize,
    /// Optional: each character's world transform. It acts as the parent of the root joints, so
    /// results are in world space. Its translation is added last, and in doubles if it or the
    /// output is doubles.
    pub roots: qk_transforms,
}

impl qk_kinematics_options {
    /// # Safety
    /// Every pointer in `self` keeps the [pointer contract](crate::ffi) for `characters`, and for
    /// `'a`.
    pub(crate) unsafe fn checked<'a>(&self, characters: usize) -> Result<KinematicsOptions<'a>> {
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
        let roots = unsafe { self.roots.optional_view(characters) }?;
        Ok(KinematicsOptions { roots, subtree: (self.has_subtree != 0).then_some(self.subtree) })
    }
}

/// A mesh's inverse bind matrices and their joints, which turn model matrices into a palette of
/// skinning matrices. Zero it, and set size to sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_skin {
    pub size: u32,
    /// The number of entries in the palette. Without joints it must be the skeleton's joint count;
    /// with joints it may be any number.
    pub entry_count: u32,
    /// The inverse bind matrix of each entry. Only the top three rows are read.
    pub inverse_binds: qk_matrices,
    /// The joint of each entry. If omitted, there is an entry for each joint, in order.
    pub joints: qk_indices,
}

impl qk_skin {
    /// # Safety
    /// Every pointer in `self` keeps the [pointer contract](crate::ffi) for the counts in `self`,
    /// and for `'a`.
    pub(crate) unsafe fn checked<'a>(&self) -> Result<Skin<'a>> {
        let entries = self.entry_count as usize;
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
        unsafe {
            let inverse_binds =
                Grid::<Mat3x4>::shared(CInput::<Mat3x4>::view(&self.inverse_binds, entries)?)
                    .into();
            Ok(Skin { inverse_binds, joints: self.joints.optional_view(entries)? })
        }
    }
}

growable!(qk_kinematics_options, qk_skin);
