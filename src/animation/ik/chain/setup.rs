//! How each joint of a chain may turn. This is the same for all the characters of a call.

use super::{Chain, ChainOptions};
use crate::animation::kernel::joint::Joint;
use crate::animation::limits::JointModels;
use crate::kernel::Quaternion;
use crate::kernel::geometry::{angle_between, rotate_towards};
use crate::kernel::interpolate::kept_unit;
use crate::simd::{BLOCK, FloatLanes, Mask, cold_path, inlined};
use crate::types::Projection;
use crate::view::{Components, Group};
use crate::{Grid, Quat, Result, Vec3};
use core::f32::consts::PI;

/// How a joint may turn to bring the effector to the goal.
#[derive(Clone, Copy, PartialEq)]
pub enum Freedom {
    Held,
    Ball,
    Hinge(Vec3),
    /// A tip with a goal orientation.
    Oriented,
}

/// The settings of one call, which all its characters share.
pub struct Setup<'a> {
    pub freedoms: [Freedom; Chain::MAX_JOINTS],
    pub stiffness: &'a [f32],
    /// The joint models, with the column of each of the chain's joints in them.
    pub models: Option<(&'a JointModels, &'a [usize])>,
    /// How a joint returns to its limit, or `None` if no limits apply.
    pub limits: Option<Projection>,
    cap: Option<Cap<'a>>,
    pub options: &'a ChainOptions<'a>,
    /// Whether the goals have orientations.
    pub oriented: bool,
}

impl<'a> Setup<'a> {
    pub fn new(
        chain: &'a Chain,
        rotations: &'a Grid<'a, Quat>,
        options: &'a ChainOptions<'a>,
        oriented: bool,
    ) -> Result<Self> {
        let models = match options.models {
            Some(models) => Some((models, chain.columns_in(models.joint_count())?)),
            None => None,
        };
        let (limiting, mut freedoms) = (models.filter(|_| options.limits), [Freedom::Held; _]);
        for (link, (freedom, &stiffness)) in freedoms.iter_mut().zip(&chain.stiffness).enumerate() {
            let model = limiting.and_then(|(models, columns)| models.joint(columns[link]));
            let (model, is_tip) = (model.unwrap_or_default(), link + 1 == chain.joints.len());
            *freedom = if stiffness == 1.0 || model.degrees_of_freedom() == 0 {
                Freedom::Held
            } else if is_tip && oriented {
                Freedom::Oriented
            } else if is_tip && chain.effector == Vec3::ZERO {
                Freedom::Held
            } else {
                model.hinge_axis().map_or(Freedom::Ball, Freedom::Hinge)
            };
        }
        let limits = limiting.map(|_| options.projection);
        Ok(Self {
            freedoms,
            stiffness: &chain.stiffness,
            models,
            limits,
            cap: (options.max_turn < PI).then_some(Cap {
                angle: options.max_turn,
                rotations,
                joints: &chain.joints,
            }),
            options,
            oriented,
        })
    }

    /// The number of joints that reach for the goal's position: all but a tip with a goal
    /// orientation.
    #[inline(always)]
    pub fn reaching_joints(&self) -> usize {
        self.stiffness.len() - usize::from(self.oriented)
    }

    #[inline(always)]
    fn limited<L: FloatLanes>(&self, link: usize, q: Quaternion<L>) -> Quaternion<L> {
        match (self.models, self.limits) {
            (Some((models, columns)), Some(projection)) => {
                models.in_every_lane(columns[link]).limited(q, projection, 0.0)
            }
            _ => q,
        }
    }

    /// Brings `q` within the joint's limit and within the cap on its turn. `slots` has the row of
    /// the character in each slot, and the slot of the first lane.
    #[inline(always)]
    pub fn allowed<L: FloatLanes>(
        &self,
        link: usize,
        slots: (&[usize; BLOCK], usize),
        q: Quaternion<L>,
    ) -> Quaternion<L> {
        let q = self.limited(link, q);
        match &self.cap {
            Some(cap) => {
                cold_path();
                cap.applied(self, link, slots, q)
            }
            None => q,
        }
    }
}

/// A joint that is beyond the cap is sent to this share of it, which leaves room for its limit to
/// move it.
const CAP_MARGIN: f32 = 0.999;

/// The cap on how far a joint turns in one call. It acts in each sweep like a second limit, a ball
/// about the joint's given rotation, so the other joints make up for one that it holds back.
#[derive(Clone, Copy)]
struct Cap<'a> {
    angle: f32,
    /// The poses as given. A row is not written until its character has left its slot.
    rotations: &'a Grid<'a, Quat>,
    joints: &'a [usize],
}

impl Cap<'_> {
    /// The joint's given rotation for each slot. It is read again in each sweep, since the stack
    /// has no room to keep it.
    #[inline(never)]
    fn starts(&self, link: usize, rows: &[usize; BLOCK]) -> Group<Quat> {
        let mut starts = Group::<Quat>::default();
        for (slot, &row) in rows.iter().enumerate() {
            let start = self.rotations.row(row).ok().and_then(|pose| pose.get(self.joints[link]));
            starts.set::<f32>(slot, start.unwrap_or_default().broadcast());
        }
        starts
    }

    /// Brings `q`, which is already within its limit, within the cap too.
    #[inline(always)]
    fn applied<L: FloatLanes>(
        &self,
        setup: &Setup<'_>,
        link: usize,
        (rows, slot): (&[usize; BLOCK], usize),
        q: Quaternion<L>,
    ) -> Quaternion<L> {
        // The steps are calls one after another. Inside one another they would not fit a small stack.
        let cap = L::splat(self.angle);
        let given = L::out_of_line(
            #[inline(always)]
            move || kept_unit(self.starts(link, rows).get::<L>(slot)),
        );
        let start = limited_out_of_line(setup, link, given);
        let is_within_cap = inlined(
            #[inline(always)]
            move |q| {
                L::out_of_line(
                    #[inline(always)]
                    move || angle_between(start, q).le(cap),
                )
            },
        );
        let within = is_within_cap(q);
        if within.all() {
            return q;
        }
        let towards = L::out_of_line(
            #[inline(always)]
            move || rotate_towards(start, q, cap * CAP_MARGIN),
        );
        let near = limited_out_of_line(setup, link, towards);
        // The short way can leave a limit that spans more than a half turn.
        let near = Quaternion::select(is_within_cap(near), near, start);
        Quaternion::select(within, q, near.aligned_to(q))
    }
}

#[inline(always)]
fn limited_out_of_line<L: FloatLanes>(
    setup: &Setup<'_>,
    link: usize,
    q: Quaternion<L>,
) -> Quaternion<L> {
    L::out_of_line(
        #[inline(always)]
        move || setup.limited(link, q),
    )
}
