//! Views of the poses of many characters.

use crate::view::{Transforms, TransformsMut};
use crate::{Grid, GridMut, Quat, Result, Vec3};

/// Poses to read, in any layout. A row is a character or a frame, and a column is a joint.
///
/// ```
/// use quatkern::skeleton::{Poses, Transform};
/// let transforms = vec![Transform::IDENTITY; 100 * 31];
/// let crowd = Poses::new(&transforms, 31)?;
/// assert_eq!(crowd.row(99)?.get(30), Some(Transform::IDENTITY));
/// # Ok::<(), quatkern::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Poses<'a> {
    pub rotations: Grid<'a, Quat>,
    pub translations: Grid<'a, Vec3>,
    pub scales: Grid<'a, Vec3>,
}

/// Poses to write. Like a [`GridMut`], it can be copied and read.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct PosesMut<'a> {
    pub rotations: GridMut<'a, Quat>,
    pub translations: GridMut<'a, Vec3>,
    /// Without them, scales are not written, and read as 1.
    pub scales: Option<GridMut<'a, Vec3>>,
}

impl<'a> Poses<'a> {
    /// Cuts `transforms` into rows of `joints`, as [`Grid::new`] does.
    pub fn new(transforms: impl Into<Transforms<'a>>, joints: usize) -> Result<Self> {
        let all = transforms.into();
        Ok(Self {
            rotations: Grid::new(all.rotations, joints)?,
            translations: Grid::new(all.translations, joints)?,
            scales: Grid::new(all.scales, joints)?,
        })
    }

    /// The same pose for any number of characters.
    pub fn shared(pose: impl Into<Transforms<'a>>) -> Self {
        let pose = pose.into();
        Self {
            rotations: Grid::shared(pose.rotations),
            translations: Grid::shared(pose.translations),
            scales: Grid::shared(pose.scales),
        }
    }

    /// One pose, which must exist.
    #[inline]
    pub fn row(&self, index: usize) -> Result<Transforms<'a>> {
        Ok(Transforms {
            rotations: self.rotations.row(index)?,
            translations: self.translations.row(index)?,
            scales: self.scales.row(index)?,
        })
    }

    /// `count` poses from `first`.
    pub fn slice_rows(self, first: usize, count: usize) -> Result<Self> {
        Ok(Self {
            rotations: self.rotations.slice_rows(first, count)?,
            translations: self.translations.slice_rows(first, count)?,
            scales: self.scales.slice_rows(first, count)?,
        })
    }

    #[inline]
    pub(crate) fn expect_shape(&self, rows: usize, joints: usize) -> Result<()> {
        self.rotations.expect_poses(rows, joints)?;
        self.translations.expect_poses(rows, joints)?;
        self.scales.expect_poses(rows, joints)
    }
}

impl<'a> PosesMut<'a> {
    /// Cuts `transforms` into rows of `joints`, as [`Grid::new`] does.
    pub fn new(transforms: impl Into<TransformsMut<'a>>, joints: usize) -> Result<Self> {
        let all = transforms.into();
        Ok(Self {
            rotations: GridMut::new(all.rotations, joints)?,
            translations: GridMut::new(all.translations, joints)?,
            scales: all.scales.map(|scales| GridMut::new(scales, joints)).transpose()?,
        })
    }

    /// One pose, which must exist.
    #[inline]
    pub fn row(&self, index: usize) -> Result<TransformsMut<'a>> {
        Ok(TransformsMut {
            rotations: self.rotations.row(index)?,
            translations: self.translations.row(index)?,
            scales: self.scales.map(|scales| scales.row(index)).transpose()?,
        })
    }

    /// `count` poses from `first`.
    pub fn slice_rows(self, first: usize, count: usize) -> Result<Self> {
        Ok(Self {
            rotations: self.rotations.slice_rows(first, count)?,
            translations: self.translations.slice_rows(first, count)?,
            scales: self.scales.map(|scales| scales.slice_rows(first, count)).transpose()?,
        })
    }

    /// Checks that all channels have the same number of rows, and `joints` columns. Returns the
    /// number of rows.
    #[inline]
    pub(crate) fn checked_rows(&self, joints: usize) -> Result<usize> {
        let rows = self.rotations.rows();
        self.rotations.0.expect_poses(rows, joints)?;
        self.translations.0.expect_poses(rows, joints)?;
        self.scales
            .as_ref()
            .map_or(Ok(()), |scales| scales.0.expect_poses(rows, joints))
            .map(|()| rows)
    }
}

impl<'a> From<PosesMut<'a>> for Poses<'a> {
    fn from(both: PosesMut<'a>) -> Self {
        Self {
            rotations: both.rotations.into(),
            translations: both.translations.into(),
            scales: both.scales.map_or(Grid::shared(&Vec3::ONE), Grid::from),
        }
    }
}

/// The pose of one character.
impl<'a> From<TransformsMut<'a>> for PosesMut<'a> {
    fn from(pose: TransformsMut<'a>) -> Self {
        Self {
            rotations: pose.rotations.into(),
            translations: pose.translations.into(),
            scales: pose.scales.map(GridMut::from),
        }
    }
}
