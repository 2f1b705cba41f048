//! The calls that run a whole frame.

use super::arguments::Arguments;
use super::{AnimateOptions, BlendOptions, Layer, Outputs, frame};
use crate::animation::skeleton::Skeleton;
use crate::animation::view::PosesMut;
use crate::{Kernels, Result};

impl Kernels {
    /// Runs a whole frame of animation. In order, it samples and blends the layers, applies
    /// transitions, solves IK (legs, aims, then limbs), and computes model-space poses and skinning
    /// palettes. It takes a few characters at a time, so that they stay in cache. `scratch` needs
    /// [`scratch_size`](super::scratch_size)`(joints, layers)` bytes.
    ///
    /// An error names a character whose clip index is out of range, whose time is not finite, or
    /// whose clip has another number of joints. It also names a character that plays a clip of
    /// whole poses in an additive layer. An additive clip in a blend or override layer is an error
    /// too, unless the only output is local poses. Asking for no output is an error too. After any
    /// of these errors, nothing has been written.
    ///
    /// [`NeedsStretches`](crate::ErrorKind::NeedsStretches) is the one error that can come after
    /// some outputs have been written, because it depends on the finished pose. It names a
    /// character that is scaled or mirrored, if the output of dual quaternions has no stretches.
    ///
    /// ```
    /// use quatkern::Ends;
    /// use quatkern::clip::{Clip, Playback};
    /// use quatkern::crowd::{self, Layer, Outputs};
    /// use quatkern::skeleton::{Poses, Skeleton, Transform};
    /// use quatkern::{GridMut, Kernels, Mat4};
    /// let skeleton = Skeleton::new(&[None, Some(0)], &Transform::IDENTITY)?;
    /// let frames = [Transform::IDENTITY; 2 * 31];
    /// let clips = [Clip::from_frames(Poses::new(&frames, 2)?, 30.0, &Ends::Loop.into())?];
    ///
    /// let (times, mut matrices) = (vec![0.3f32; 1000], vec![Mat4::ZERO; 1000 * 2]);
    /// let mut scratch = vec![0; crowd::scratch_size(2, 1)];
    /// let out = Outputs::matrices(GridMut::<Mat4>::new(&mut matrices, 2)?);
    /// let layers = [Layer::new(Playback::new(&clips, 0, &times))];
    /// Kernels::fastest().animate(&out, &skeleton, &layers, &Default::default(), &mut scratch)?;
    /// assert_eq!(matrices[1999], Mat4::IDENTITY);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    #[inline]
    pub fn animate(
        self,
        out: &Outputs<'_>,
        skeleton: &Skeleton,
        layers: &[Layer<'_>],
        options: &AnimateOptions<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        let arguments = Arguments { out, skeleton, layers, options };
        frame::run(self.isa, arguments, 0..arguments.check_shapes()?, scratch)
    }

    /// Combines layers into local poses: [`animate`](Self::animate) with that output alone. A joint
    /// that no blend layer gives weight to starts from the rest pose. It may work in place.
    #[inline]
    pub fn blend(
        self,
        out: PosesMut<'_>,
        skeleton: &Skeleton,
        layers: &[Layer<'_>],
        options: &BlendOptions<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        let out = Outputs { local: Some(out), ..Outputs::default() };
        self.animate(
            &out,
            skeleton,
            layers,
            &AnimateOptions { blend: *options, ..Default::default() },
            scratch,
        )
    }
}
