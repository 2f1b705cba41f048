//! The cap on how far a joint turns in one call.
//!
//! It acts in each sweep like a second limit, a ball about the joint's first rotation, so the other
//! joints make up for one that it holds back.

use super::sweep::Setup;
use crate::kernel::Quaternion;
use crate::kernel::geometry::{angle_between, rotate_towards};
use crate::kernel::interpolate::kept_unit;
use crate::simd::{BLOCK, FloatLanes, Mask};
use crate::view::{Components, Group};
use crate::{Grid, Quat};

/// The share of the cap that a joint is sent to, which leaves room for its limit to move it.
const AIM: f32 = 0.999;

#[derive(Clone, Copy)]
pub struct Cap<'a> {
    pub angle: f32,
    /// The poses as given. A row is not written until its character has left its slot.
    pub rotations: &'a Grid<'a, Quat>,
    pub joints: &'a [usize],
}

impl Cap<'_> {
    /// The first rotations are read again each time, since the stack has no room to keep them.
    #[inline(never)]
    fn starts(&self, link: usize, rows: &[usize; BLOCK]) -> Group<Quat> {
        let mut starts = Group::<Quat>::default();
        for (slot, &row) in rows.iter().enumerate() {
            let start = self.rotations.row(row).ok().and_then(|pose| pose.get(self.joints[link]));
            starts.set::<f32>(slot, start.unwrap_or_default().broadcast());
        }
        starts
    }

    /// `q`, which is within its limit, brought within the cap too.
    #[inline(always)]
    pub fn applied<L: FloatLanes>(
        &self,
        setup: &Setup<'_>,
        link: usize,
        (rows, slot): (&[usize; BLOCK], usize),
        q: Quaternion<L>,
    ) -> Quaternion<L> {
        L::out_of_line(
            #[inline(always)]
            move || {
                let given = kept_unit(self.starts(link, rows).get::<L>(slot));
                let (start, cap) = (limited_apart(setup, link, given), L::splat(self.angle));
                let within = angle_between(start, q).le(cap);
                if within.all() {
                    return q;
                }
                let near = limited_apart(setup, link, rotate_towards(start, q, cap * AIM));
                // The short way can leave a limit that spans more than a half turn.
                let near = Quaternion::select(angle_between(start, near).le(cap), near, start);
                Quaternion::select(within, q, near.aligned_to(q))
            },
        )
    }
}

#[inline(always)]
fn limited_apart<L: FloatLanes>(setup: &Setup<'_>, link: usize, q: Quaternion<L>) -> Quaternion<L> {
    L::out_of_line(
        #[inline(always)]
        move || setup.limited(link, q),
    )
}
