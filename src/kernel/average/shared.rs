//! The settings, the result and the small helpers that all the averaging methods share.

use super::set::Set;
use crate::AverageMethod;
use crate::kernel::Quaternion;
use crate::simd::{Lanes, Scalar};

/// The options of an average, after checking.
#[derive(Clone, Copy)]
pub struct Settings {
    pub method: AverageMethod,
    pub step: f32,
    pub tolerance: f32,
    pub max_steps: u32,
    pub smoothing: f32,
}

impl Settings {
    /// The default `max_steps` and `tolerance`.
    pub const DEFAULT_LIMITS: (u32, f32) = (32, 1e-6);

    /// The most steps and the tolerance on lanes of `L`.
    #[inline(always)]
    pub(super) fn limits<L: Lanes>(self) -> (u32, f64) {
        limits_of_iteration::<L>((self.max_steps, self.tolerance), Self::DEFAULT_LIMITS)
    }
}

/// The most steps and the tolerance of an iteration on lanes of `L`. The defaults are those for floats.
/// In doubles, a limit that was left at its default is replaced by one that reaches their precision.
#[inline(always)]
pub fn limits_of_iteration<L: Lanes>(given: (u32, f32), defaults: (u32, f32)) -> (u32, f64) {
    let is_double = L::Scalar::IS_DOUBLE;
    (
        if is_double && given.0 == defaults.0 { 3 * given.0 } else { given.0 },
        if is_double && given.1 == defaults.1 { 1e-14 } else { given.1.into() },
    )
}

#[derive(Clone, Copy)]
pub struct Averaged<L> {
    pub rotation: Quaternion<L>,
    /// 0 for a well-determined answer; what it measures depends on the method.
    pub doubt: L,
    pub steps: L,
}

impl<L> Averaged<L> {
    /// The rotation and the doubt.
    #[inline(always)]
    pub fn parts(self) -> (Quaternion<L>, L) {
        (self.rotation, self.doubt)
    }
}

/// The result of a method that takes no steps.
#[inline(always)]
pub(super) fn closed_form<L: Lanes>(rotation: Quaternion<L>, doubt: L) -> Averaged<L> {
    Averaged { rotation, doubt, steps: L::zero() }
}

/// Whether inlining is worth its code size: only in the loop over many sets, on lanes that hold a
/// whole block.
pub(super) const fn is_hot<L: Lanes, S: Set<L, Quaternion<L>>>() -> bool {
    S::IS_ONE_OF_MANY && L::HOLDS_A_BLOCK
}

/// Runs `work` inline if `in_line`, or else in one out-of-line copy that all kinds of set share.
#[inline(always)]
pub(super) fn inline_if<L: Lanes, R>(in_line: bool, work: impl FnOnce() -> R) -> R {
    if in_line { work() } else { L::out_of_line(work) }
}

/// The `weight` of a member, or 0 if the member is four zeros, which is how logs mark a lost key.
/// Such a member adds nothing to a plain sum, but its logarithm or its Euler angles would count.
#[inline(always)]
pub(super) fn unless_zero<L: Lanes>(member: Quaternion<L>, weight: L) -> L {
    // The logarithm needs both of these terms anyway.
    weight * L::one().keep_if(!(member.v.dot(member.v) + member.w.abs()).eq(L::zero()))
}

/// The result of an iteration.
#[inline(always)]
pub(super) fn finish<L: Lanes>(rotation: Quaternion<L>, doubt_square: L, steps: L) -> Averaged<L> {
    L::out_of_line(
        #[inline(always)]
        move || Averaged {
            rotation: rotation.normalize().positive(),
            doubt: doubt_square.sqrt(),
            steps,
        },
    )
}

/// `q.normalize()`, out of line to keep the code small.
#[inline(always)]
pub(super) fn normalized<L: Lanes>(q: Quaternion<L>) -> Quaternion<L> {
    L::out_of_line(
        #[inline(always)]
        move || q.normalize(),
    )
}
