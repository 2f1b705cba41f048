//! Building a rig, and looking things up in it.

use super::names::{MAX_NAME_BYTES, Names};
use super::{RigCurve, RigSkin, partners};
use crate::animation::crowd::CurveOptions;
use crate::animation::skeleton::Skeleton;
use crate::types::{try_collect, try_extend, try_filled};
use crate::{ErrorKind, Mat3x4, Result};
use alloc::vec::Vec;
use core::fmt;

/// Everything about a character other than its clips and meshes: the skeleton, the skins, and the
/// float curves with their rest values. It also has the names of the joints, skins, curves and clip
/// markers. Once built it is immutable, so threads can share it.
///
/// Names are UTF-8 without a zero byte, and are compared exactly. They may be empty or repeated.
/// Looking one up can fail with [`NameNotFound`](ErrorKind::NameNotFound) or
/// [`AmbiguousName`](ErrorKind::AmbiguousName).
///
/// ```
/// use quatkern::rig::Rig;
/// use quatkern::skeleton::{Skeleton, Transform};
/// let skeleton = Skeleton::new(&[None, Some(0), Some(1)], &[Transform::IDENTITY; 3])?;
/// let stored = Rig::new(skeleton, &["Hips", "Spine", "Head"])?.to_bytes()?;
///
/// let rig = Rig::from_bytes(&stored)?;
/// assert_eq!(rig.find_joint("Head")?, 2);
/// assert_eq!(rig.mask("Spine")?, [0.0, 1.0, 1.0]);
/// # Ok::<(), quatkern::Error>(())
/// ```
#[derive(Clone)]
pub struct Rig {
    skeleton: Skeleton,
    pub(super) joint_names: Names,
    skins: Skins,
    curves: Curves,
    pub(super) marker_names: Names,
}

/// The entries of all the skins, one skin after another.
#[derive(Clone, Default)]
struct Skins {
    names: Names,
    /// Where each skin's entries start and end.
    ranges: Vec<(usize, usize)>,
    joints: Vec<u32>,
    inverse_binds: Vec<Mat3x4>,
}

#[derive(Clone, Default)]
struct Curves {
    names: Names,
    rest: Vec<f32>,
    joints: Vec<u32>,
}

/// The lists of a rig that have names.
#[derive(Clone, Copy)]
pub(crate) enum List {
    Joints,
    Skins,
    Curves,
    Markers,
}

impl Rig {
    /// The most bytes in a name.
    pub const MAX_NAME_BYTES: usize = 4096;
    /// The most skins, curves or marker names in a rig, and the most entries in all its skins.
    pub const MAX_ITEMS: usize = 1_048_576;

    /// A rig with a name for each joint, and no skins, curves or marker names yet. An error has the
    /// index of a name that is not valid.
    pub fn new(skeleton: Skeleton, joint_names: &[impl AsRef<str>]) -> Result<Self> {
        let names = Names::new(joint_names.len(), &|joint| joint_names[joint].as_ref())?;
        Self::with_names(skeleton, names)
    }

    pub(super) fn with_names(skeleton: Skeleton, joint_names: Names) -> Result<Self> {
        ErrorKind::JointCountMismatch.unless_equal(skeleton.joint_count(), joint_names.len())?;
        let (skins, curves, marker_names) = Default::default();
        Ok(Self { skeleton, joint_names, skins, curves, marker_names })
    }

    /// Replaces the skins with copies of these. An error leaves the rig as it was. Its index is
    /// that of a skin with an invalid name, a joint out of range or a matrix that is not finite.
    pub fn set_skins(&mut self, skins: &[RigSkin<'_>]) -> Result<()> {
        let entries = skins.iter().fold(0, |sum, skin| skin.joints.len().saturating_add(sum));
        ErrorKind::TooLarge.unless(skins.len().max(entries) <= Self::MAX_ITEMS)?;
        let mut own = Skins {
            names: Names::new(skins.len(), &|index| skins[index].name)?,
            ranges: try_filled((0, 0), skins.len())?,
            ..Skins::default()
        };
        for (index, &RigSkin { joints, inverse_binds, .. }) in skins.iter().enumerate() {
            ErrorKind::LengthMismatch.unless_equal(joints.len(), inverse_binds.len())?;
            if joints.iter().any(|&joint| joint as usize >= self.skeleton.joint_count()) {
                return Err(ErrorKind::IndexOutOfRange.at(index));
            }
            if !bytemuck::cast_slice::<_, f32>(inverse_binds).iter().all(|x| x.is_finite()) {
                return Err(ErrorKind::NonFinite.at(index));
            }
            own.ranges[index] = (own.joints.len(), own.joints.len() + joints.len());
            try_extend(&mut own.joints, joints.iter().copied())?;
            try_extend(&mut own.inverse_binds, inverse_binds.iter().copied())?;
        }
        self.skins = own;
        Ok(())
    }

    /// Replaces the curves. A curve's index here is its number in the clips. An error leaves the
    /// rig as it was. Its index is that of a curve with an invalid name, a joint out of range or a
    /// rest value that is not finite.
    pub fn set_curves(&mut self, curves: &[RigCurve<'_>]) -> Result<()> {
        ErrorKind::TooLarge.unless(curves.len() <= Self::MAX_ITEMS)?;
        for (index, curve) in curves.iter().enumerate() {
            if curve.joint >= self.skeleton.joint_count() {
                return Err(ErrorKind::IndexOutOfRange.at(index));
            } else if !curve.rest.is_finite() {
                return Err(ErrorKind::NonFinite.at(index));
            }
        }
        self.curves = Curves {
            names: Names::new(curves.len(), &|index| curves[index].name)?,
            rest: try_collect(curves.iter().map(|curve| curve.rest))?,
            joints: try_collect(curves.iter().map(|curve| curve.joint as u32))?,
        };
        Ok(())
    }

    /// Replaces the names of the clips' markers, such as footfalls. A name's index is the id of its
    /// markers. An error leaves the rig as it was, and has the index of a name that is not valid.
    pub fn set_marker_names(&mut self, names: &[impl AsRef<str>]) -> Result<()> {
        ErrorKind::TooLarge.unless(names.len() <= Self::MAX_ITEMS)?;
        self.marker_names = Names::new(names.len(), &|id| names[id].as_ref())?;
        Ok(())
    }

    /// The parents and the rest pose.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// The name of a joint, or `None` if there is no such joint.
    pub fn joint_name(&self, joint: usize) -> Option<&str> {
        self.joint_names.get(joint)
    }

    /// The joint that has this name. If several have it, the error has the index of the first.
    pub fn find_joint(&self, name: &str) -> Result<usize> {
        self.joint_names.find(name)
    }

    /// The number of skins.
    pub fn skin_count(&self) -> usize {
        self.skins.names.len()
    }

    /// A skin, or `None` if there is no such skin. `into()` makes it the
    /// [`Skin`](crate::skin::Skin) that `animate` takes.
    pub fn skin(&self, index: usize) -> Option<RigSkin<'_>> {
        let Skins { names, ranges, joints, inverse_binds } = &self.skins;
        let &(start, end) = ranges.get(index)?;
        Some(RigSkin::new(names.at(index), &joints[start..end], &inverse_binds[start..end]))
    }

    /// The index of the skin that has this name.
    pub fn find_skin(&self, name: &str) -> Result<usize> {
        self.skins.names.find(name)
    }

    /// The number of curves.
    pub fn curve_count(&self) -> usize {
        self.curves.names.len()
    }

    /// A curve, or `None` if there is no such curve.
    pub fn curve(&self, index: usize) -> Option<RigCurve<'_>> {
        let Curves { names, rest, joints } = &self.curves;
        Some(RigCurve::new(names.get(index)?, rest[index], joints[index] as usize))
    }

    /// The number of the curve that has this name.
    pub fn find_curve(&self, name: &str) -> Result<usize> {
        self.curves.names.find(name)
    }

    /// Options for [`blend_curves`](crate::Kernels::blend_curves) with each curve's rest value and
    /// joint, for an output that has a column for every curve.
    pub fn curve_options(&self) -> CurveOptions<'_> {
        let (rest, joints) = self.curve_rest_and_joints();
        CurveOptions { rest: Some(rest.into()), joints: Some(joints.into()), ..Default::default() }
    }

    pub(crate) fn curve_rest_and_joints(&self) -> (&[f32], &[u32]) {
        (&self.curves.rest, &self.curves.joints)
    }

    /// The number of marker ids that have names.
    pub fn marker_count(&self) -> usize {
        self.marker_names.len()
    }

    /// The name of a marker id, or `None` if it has none.
    pub fn marker_name(&self, id: u32) -> Option<&str> {
        self.marker_names.get(id as usize)
    }

    /// The id of the markers that have this name.
    pub fn find_marker(&self, name: &str) -> Result<u32> {
        self.marker_names.find(name).map(|id| id as u32)
    }

    pub(crate) fn names(&self, list: List) -> &Names {
        match list {
            List::Joints => &self.joint_names,
            List::Skins => &self.skins.names,
            List::Curves => &self.curves.names,
            List::Markers => &self.marker_names,
        }
    }

    /// A layer's mask that is 1 for the named joint and its descendants, and 0 for the others.
    pub fn mask(&self, name: &str) -> Result<Vec<f32>> {
        let mut mask = try_filled(0.0, self.skeleton.joint_count())?;
        self.fill_mask(&mut mask, name, 1.0).map(|()| mask)
    }

    /// Sets the named joint and its descendants to `weight` in a mask, which has a weight for each
    /// joint, and leaves the others alone. Successive calls can feather a mask up the spine, or cut
    /// an arm out of it.
    pub fn fill_mask(&self, mask: &mut [f32], name: &str, weight: f32) -> Result<()> {
        ErrorKind::JointCountMismatch.unless_equal(self.skeleton.joint_count(), mask.len())?;
        ErrorKind::NonFinite.unless(weight.is_finite())?;
        let top = self.find_joint(name)?;
        for joint in (top..mask.len()).filter(|&joint| self.skeleton.is_within(joint, top)) {
            mask[joint] = weight;
        }
        Ok(())
    }

    /// The opposite of each joint, as [`Mirror::new`](crate::skeleton::Mirror::new) takes them. A
    /// joint that has no opposite is its own partner.
    ///
    /// Two joints are partners if their parents are partners or the same joint, and their names
    /// differ only in the side: `Left` and `Right` in any usual case, `左` and `右`, or an `L` and an
    /// `R` as in `hand.L`, `hand_l`, `lShldr` and `Bip01 L Hand`. A number that an exporter has put
    /// at the end, as in `LeftArm_09` and `RightArm_033`, may differ too.
    pub fn partners(&self) -> Result<Vec<u32>> {
        partners::by_name(&self.skeleton, &self.joint_names)
    }
}

impl fmt::Debug for Rig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("Rig");
        summary.field("joints", &self.skeleton.joint_count()).field("skins", &self.skin_count());
        summary.field("curves", &self.curve_count()).finish_non_exhaustive()
    }
}

// The C header takes the number from the public constant, so it is spelled out there.
const _: () = assert!(Rig::MAX_NAME_BYTES == MAX_NAME_BYTES);
