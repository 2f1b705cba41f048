//! Products, lengths and signs.

use crate::kernel::interpolate;
use crate::run::elements;
use crate::view::Transforms;
use crate::{Input, Kernels, Output, Quat, Result, Vec3};

impl Kernels {
    /// The product a·b, which rotates by `b` and then by `a`. The inputs need not have unit length.
    /// The error is within 5e-7 rad.
    #[inline(always)]
    pub fn mul(
        self,
        out: impl Output<Quat>,
        a: impl Input<Quat>,
        b: impl Input<Quat>,
    ) -> Result<()> {
        elements!(self.isa, [each_layout] (out: Quat) = (a: Quat, b: Quat) => a * b)
    }

    /// The product a*·b, which is `b` relative to `a`: with a parent `a` and a child `b` in model
    /// space, it is the child's local rotation. The inputs need not have unit length. The error is
    /// within 5e-7 rad.
    pub fn conjugate_mul(
        self,
        out: impl Output<Quat>,
        a: impl Input<Quat>,
        b: impl Input<Quat>,
    ) -> Result<()> {
        elements!(self.isa, [each_layout] (out: Quat) = (a: Quat, b: Quat) => a.conjugate_mul(b))
    }

    /// The product a·b*, which is the rotation that takes `b` to `a` when it multiplies `b` on the
    /// left. The inputs need not have unit length. The error is within 5e-7 rad.
    pub fn mul_conjugate(
        self,
        out: impl Output<Quat>,
        a: impl Input<Quat>,
        b: impl Input<Quat>,
    ) -> Result<()> {
        elements!(self.isa, [each_layout] (out: Quat) = (a: Quat, b: Quat) => a.mul_conjugate(b))
    }

    /// Negates x, y and z, which inverts a unit quaternion. Exact.
    pub fn conjugate(self, out: impl Output<Quat>, q: impl Input<Quat>) -> Result<()> {
        elements!(self.isa, [each_layout] (out: Quat) = (q: Quat) => q.conjugate())
    }

    /// Inverts `q`, which may have any length whose reciprocal is a normal float. The relative
    /// error is within 3e-7. A zero quaternion gives the identity.
    pub fn inverse(self, out: impl Output<Quat>, q: impl Input<Quat>) -> Result<()> {
        elements!(self.isa, (out: Quat) = (q: Quat) => q.inverse())
    }

    /// The four-component dot product, within 2e-7·|a||b|.
    pub fn dot(
        self,
        out: impl Output<f32>,
        a: impl Input<Quat>,
        b: impl Input<Quat>,
    ) -> Result<()> {
        elements!(self.isa, [each_layout] (out: f32) = (a: Quat, b: Quat) => a.dot(b))
    }

    /// Scales `q`, which may have any finite length, to unit length within 2.5e-7. A zero
    /// quaternion gives the identity.
    #[inline(always)]
    pub fn normalize(self, out: impl Output<Quat>, q: impl Input<Quat>) -> Result<()> {
        elements!(self.isa, [each_layout] (out: Quat) = (q: Quat) => q.normalize())
    }

    /// A cheap normalisation (Blow's single step) that undoes drift in a quaternion of nearly unit
    /// length. The result's length is within 4e-5 of 1 if the input's squared length is within 0.01
    /// of 1, and within 4e-3 if it is within 0.1.
    pub fn normalize_near_unit(self, out: impl Output<Quat>, q: impl Input<Quat>) -> Result<()> {
        elements!(self.isa, (out: Quat) = (q: Quat) => interpolate::normalize_near_unit(q))
    }

    /// An approximate normalisation (Blow's refined one) for quaternions whose squared length is
    /// from ½ to 1, as it is after a lerp.
    ///
    /// The result's length is only within 5e-4 of 1, even for unit input. That is too loose for the
    /// error bounds of other calls. For squared lengths outside that range it is far worse.
    pub fn normalize_blow(self, out: impl Output<Quat>, q: impl Input<Quat>) -> Result<()> {
        elements!(self.isa, (out: Quat) = (q: Quat) => interpolate::normalize_blow(q))
    }

    /// Rotates `v` by `q`, which should have unit length. The error is within 6e-7·|v|, plus 4·|v|
    /// times the error in the length of `q`. If the output is doubles, `q` may have any length.
    #[inline(always)]
    pub fn rotate(
        self,
        out: impl Output<Vec3>,
        q: impl Input<Quat>,
        v: impl Input<Vec3>,
    ) -> Result<()> {
        elements!(self.isa, [each_layout] (out: Vec3) = (q: Quat, v: Vec3) => q.rotate(v))
    }

    /// Scales each point axis by axis, then rotates it, then translates it. Pass one transform for
    /// all the points, such as the result of [`fit_transform`](Self::fit_transform), or one for each.
    ///
    /// The error is within 1e-6 times the sum of two lengths: the scaled point's and the
    /// translation's. As in [`rotate`](Self::rotate), an output of floats needs rotations of unit
    /// length.
    pub fn transform_points<'a>(
        self,
        out: impl Output<Vec3>,
        transforms: impl Into<Transforms<'a>>,
        points: impl Input<Vec3>,
    ) -> Result<()> {
        let Transforms { rotations, translations, scales } = transforms.into();
        elements!(self.isa, [each_layout] (out: Vec3) = (rotations: Quat, translations: Vec3, scales: Vec3, points: Vec3) => {
            rotations.rotate(points.scaled_by(scales)) + translations
        })
    }

    /// Negates `q` where w < 0, which keeps the rotation. Exact.
    pub fn make_positive(self, out: impl Output<Quat>, q: impl Input<Quat>) -> Result<()> {
        elements!(self.isa, (out: Quat) = (q: Quat) => q.positive())
    }

    /// Negates `q` where its dot product with `reference` is below 0. Exact.
    pub fn align(
        self,
        out: impl Output<Quat>,
        q: impl Input<Quat>,
        reference: impl Input<Quat>,
    ) -> Result<()> {
        elements!(self.isa, (out: Quat) = (q: Quat, reference: Quat) => {
            q.aligned_to(reference).tainted_by(q.dot(reference))
        })
    }
}
