//! Views of a run of transforms.

use crate::types::Transform;
use crate::{Quats, QuatsMut, Result, Vec3, Vec3s, Vec3sMut, View, field, field_mut};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::Cell;

/// Transforms to read, in any layout: the joints of one pose, or the root of each character.
///
/// A slice, array or `Vec` of [`Transform`] converts to it, and so does one `&Transform` for all.
///
/// ```
/// use quatkern::{field, skeleton::Transforms};
/// struct Agent { facing: [f32; 4], position: [f64; 3] }
/// let agents = [Agent { facing: [0.0, 0.0, 0.0, 1.0], position: [1e7, 0.0, 0.0] }];
/// let roots = Transforms::new(field!(&agents, Agent, facing), field!(&agents, Agent, position));
/// ```
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Transforms<'a> {
    pub rotations: Quats<'a>,
    pub translations: Vec3s<'a>,
    pub scales: Vec3s<'a>,
}

/// Transforms to write. Like a [`ViewMut`](crate::ViewMut), it can be copied and read.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct TransformsMut<'a> {
    pub rotations: QuatsMut<'a>,
    pub translations: Vec3sMut<'a>,
    /// If this is `None`, scales are not written, and are read as 1.
    pub scales: Option<Vec3sMut<'a>>,
}

impl<'a> Transforms<'a> {
    /// Rigid transforms: every scale is 1.
    pub fn new(rotations: impl Into<Quats<'a>>, translations: impl Into<Vec3s<'a>>) -> Self {
        let scales = View::one(&Vec3::ONE);
        Self { rotations: rotations.into(), translations: translations.into(), scales }
    }

    /// Transform `index`, if there is one.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Transform> {
        Some(Transform {
            rotation: self.rotations.get(index)?,
            translation: self.translations.get(index)?,
            scale: self.scales.get(index)?,
        })
    }

    /// `count` transforms from `first`, as [`View::slice`] cuts them.
    pub fn slice(self, first: usize, count: usize) -> Result<Self> {
        Ok(Self {
            rotations: self.rotations.slice(first, count)?,
            translations: self.translations.slice(first, count)?,
            scales: self.scales.slice(first, count)?,
        })
    }

    pub(crate) fn expect_len(&self, count: usize) -> Result<()> {
        self.rotations.expect_len(count)?;
        self.translations.expect_len(count)?;
        self.scales.expect_len(count)
    }
}

impl<'a> TransformsMut<'a> {
    /// Transforms to write, without scales.
    pub fn new(rotations: impl Into<QuatsMut<'a>>, translations: impl Into<Vec3sMut<'a>>) -> Self {
        Self { rotations: rotations.into(), translations: translations.into(), scales: None }
    }

    /// `count` transforms from `first`, as [`View::slice`] cuts them.
    pub fn slice(self, first: usize, count: usize) -> Result<Self> {
        Ok(Self {
            rotations: self.rotations.slice(first, count)?,
            translations: self.translations.slice(first, count)?,
            scales: self.scales.map(|scales| scales.slice(first, count)).transpose()?,
        })
    }

    /// Replaces transform `index`, which must exist.
    pub fn set(&self, index: usize, value: Transform) -> Result<()> {
        crate::ErrorKind::IndexOutOfRange.unless(index < self.checked_len()?)?;
        self.rotations.set(index, value.rotation)?;
        self.translations.set(index, value.translation)?;
        self.scales.map_or(Ok(()), |scales| scales.set(index, value.scale))
    }

    /// The number of transforms, or an error if the three views differ in length.
    pub(crate) fn checked_len(&self) -> Result<usize> {
        let len = self.rotations.len();
        Transforms::from(*self).expect_len(len).map(|()| len)
    }
}

impl<'a> From<TransformsMut<'a>> for Transforms<'a> {
    fn from(both: TransformsMut<'a>) -> Self {
        let rigid = Self::new(both.rotations, both.translations);
        Self { scales: both.scales.map_or(rigid.scales, View::from), ..rigid }
    }
}

impl<'a> From<&'a Transform> for Transforms<'a> {
    fn from(one: &'a Transform) -> Self {
        Self { scales: View::one(&one.scale), ..Self::new(&one.rotation, &one.translation) }
    }
}

impl<'a> From<&'a [Transform]> for Transforms<'a> {
    fn from(items: &'a [Transform]) -> Self {
        Self {
            rotations: field!(items, Transform, rotation),
            translations: field!(items, Transform, translation),
            scales: field!(items, Transform, scale),
        }
    }
}

impl<'a> From<&'a mut [Transform]> for TransformsMut<'a> {
    fn from(items: &'a mut [Transform]) -> Self {
        let cells = Cell::from_mut(items).as_slice_of_cells();
        Self {
            rotations: field_mut!(cells, Transform, rotation),
            translations: field_mut!(cells, Transform, translation),
            scales: Some(field_mut!(cells, Transform, scale)),
        }
    }
}

macro_rules! from_collections {
    ($([$($generics:tt)*] $collection:ty),*) => {$(
        impl<'a, $($generics)*> From<&'a $collection> for Transforms<'a> {
            fn from(items: &'a $collection) -> Self {
                items[..].into()
            }
        }

        impl<'a, $($generics)*> From<&'a mut $collection> for TransformsMut<'a> {
            fn from(items: &'a mut $collection) -> Self {
                (&mut items[..]).into()
            }
        }
    )*};
}

from_collections!([const N: usize] [Transform; N], [] Vec<Transform>, [] Box<[Transform]>);
