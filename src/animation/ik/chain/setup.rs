//! How each joint of a chain may turn. This is the same for all the characters of a call.

use super::{Chain, ChainOptions};
use crate::animation::kernel::joint::Joint;
use crate::animation::limits::JointModels;
use crate::kernel::Quaternion;
use crate::kernel::geometry::{angle_between, rotate_towards};
use crate::kernel::interpolate::kept_unit;
use crate::simd::{BLOCK, FloatLanes, Mask, cold_path};
use crate::types::Projection;
use crate::view::{Components, Group};
use crate::{Grid, Quat, Result, Vec3};
use core::f32::consts::PI;

/// How a joint answers its goal.
#[derive(Clone, Copy, PartialEq)]
pub enum Freedom {
    Held,
    Ball,
    Hinge(Vec3),
    /// A tip with a goal orientation.
    Oriented,
}

/// What all characters share.
pub struct Setup<'a> {
    pub freedoms: [Freedom; Chain::MAX_JOINTS],
    pub stiffness: &'a [f32],
    /// With the columns that the chain's joints have in them.
    pub models: Option<(&'a JointModels, &'a [usize])>,
    pub limits: Option<Projection>,
    cap: Option<Cap<'a>>,
    pub options: &'a ChainOptions<'a>,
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

    /// Those that see to the position: all but a tip with a goal orientation.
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

    /// Within the limit and the cap, for the characters in these rows from this slot.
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

/// The share of the cap that a joint is sent to, which leaves room for its limit to move it.
const AIM: f32 = 0.999;

#[derive(Clone, Copy)]
struct Cap<'a> {
    angle: f32,
    /// The poses as given. A row is not written until its character has left its slot.
    rotations: &'a Grid<'a, Quat>,
    joints: &'a [usize],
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
    fn applied<L: FloatLanes>(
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
