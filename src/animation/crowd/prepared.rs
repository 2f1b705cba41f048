//! A frame that is checked once and run many times.

use super::arguments::Arguments;
use super::frame;
use super::{AnimateOptions, Layer, Outputs};
use crate::animation::skeleton::Skeleton;
use crate::{ErrorKind, Kernels, Result};

/// The arguments of [`animate`](Kernels::animate) for all of its characters, checked once, so that
/// [`animate_range`](Kernels::animate_range) can do a few of them at little cost.
///
/// It holds views, not values: each run reads the current clips, times, weights and goals.
#[derive(Clone, Copy, Debug)]
pub struct Crowd<'a> {
    out: Outputs<'a>,
    skeleton: &'a Skeleton,
    layers: &'a [Layer<'a>],
    options: AnimateOptions<'a>,
    characters: usize,
}

impl<'a> Crowd<'a> {
    /// Checks the shapes and the options, with the errors of [`animate`](Kernels::animate). The
    /// values in the views are checked by each run.
    pub fn new(
        out: &Outputs<'a>,
        skeleton: &'a Skeleton,
        layers: &'a [Layer<'a>],
        options: &AnimateOptions<'a>,
    ) -> Result<Self> {
        let characters = Arguments { out, skeleton, layers, options }.check_shapes()?;
        Ok(Self { out: *out, skeleton, layers, options: *options, characters })
    }

    /// The numbers of joints and of layers, which give the size of the scratch memory.
    #[cfg(feature = "capi")]
    pub(crate) fn sizes(&self) -> (usize, usize) {
        (self.skeleton.joint_count(), self.layers.len())
    }
}

impl Kernels {
    /// [`animate`](Self::animate) for `count` characters of a crowd from `first`. It touches no
    /// other character, and an error names one by its place in the whole crowd.
    ///
    /// ```
    /// use quatkern::crowd::{self, Crowd, Layer, Outputs};
    /// use quatkern::skeleton::{Poses, Skeleton, Transform};
    /// use quatkern::{GridMut, Kernels, Mat4};
    /// let skeleton = Skeleton::new(&[None, Some(0)], &Transform::IDENTITY)?;
    /// let (mut matrices, mut scratch) = ([Mat4::ZERO; 3 * 2], vec![0; crowd::scratch_size(2, 1)]);
    /// let out = Outputs::matrices(GridMut::<Mat4>::new(&mut matrices, 2)?);
    /// let layers = [Layer::new(Poses::shared(&Transform::IDENTITY))];
    /// let crowd = Crowd::new(&out, &skeleton, &layers, &Default::default())?;
    /// for visible in [0, 2] {
    ///     Kernels::fastest().animate_range(&crowd, visible, 1, &mut scratch)?;
    /// }
    /// assert_eq!(matrices[1..5], [Mat4::IDENTITY, Mat4::ZERO, Mat4::ZERO, Mat4::IDENTITY]);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    #[inline]
    pub fn animate_range(
        self,
        crowd: &Crowd<'_>,
        first: usize,
        count: usize,
        scratch: &mut [u8],
    ) -> Result<()> {
        let &Crowd { ref out, skeleton, layers, ref options, characters } = crowd;
        ErrorKind::IndexOutOfRange.unless(first <= characters && count <= characters - first)?;
        frame::run(
            self.isa,
            Arguments { out, skeleton, layers, options },
            first..first + count,
            scratch,
        )
    }
}
