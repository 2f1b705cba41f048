//! The joints that a stream is measured on, and what is asked of each.

use super::sampler::Sampler;
use crate::animation::clip::Clip;
use crate::animation::pose::PoseBlocks;
use crate::animation::skeleton::Skeleton;
use crate::kernel::matrix::{Columns, affine_product, identity, to_matrix};
use crate::kernel::{Quaternion, Vector};
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::types::{Transform, try_collect, try_extend, try_filled};
use crate::{ErrorKind, Floats, Frame, Result};
use alloc::vec::Vec;

/// A joint that a clip makes this many times as large as it is at rest is hidden in the rest pose.
const HIDDEN: f64 = 64.0;
/// The clip is sampled at this many times, to find how large its joints become and how far they
/// reach.
const SURVEY_TIMES: u32 = 17;

/// A joint's parent, and the accuracy that is asked of the joint.
#[derive(Clone, Copy, Default)]
pub struct JointTolerance {
    pub parent: Option<usize>,
    pub tolerance: f64,
    /// The skin distance along each of the joint's axes, in the joint's own units.
    pub skin: Vector<f64>,
    /// How long the joint's own unit is in model space, along its longest axis.
    pub rest_scale: f64,
}

/// The joints that a stream moves.
pub struct Rig {
    pub joints: Vec<JointTolerance>,
    /// For a clip of differences, the rest pose. Errors are then measured with the differences added
    /// to it.
    pub base: Option<Vec<Transform>>,
}

impl Rig {
    /// A joint's transform as it is played: added to the base pose, if the clip holds differences.
    pub fn played(&self, joint: usize, local: &Transform) -> Transform {
        let Some(base) = &self.base else { return *local };
        Transform::from_first(base[joint].broadcast::<f32>().plus(
            local.broadcast(),
            1.0,
            Frame::Body,
        ))
    }

    /// Calls `visit` with each joint and its model matrix in a pose.
    fn place(
        &self,
        local: &dyn Fn(usize) -> Transform,
        visit: &mut dyn FnMut(usize, &Columns<f64>),
    ) -> Result<()> {
        let mut models = try_filled(identity_matrix(), self.joints.len())?;
        for (joint, demand) in self.joints.iter().enumerate() {
            let parent = demand.parent.map_or_else(identity_matrix, |parent| models[parent]);
            models[joint] = affine_product(parent, matrix_of(&local(joint)));
            visit(joint, &models[joint]);
        }
        Ok(())
    }

    /// [`place`](Self::place) for poses from all through a clip.
    fn place_throughout(
        &self,
        clip: &Clip,
        visit: &mut dyn FnMut(usize, &Columns<f64>),
    ) -> Result<()> {
        let (mut sampler, mut pose) =
            (Sampler::new(clip)?, try_filled(Transform::IDENTITY, clip.joints)?);
        for sample in 0..SURVEY_TIMES {
            let share = f64::from(sample) / f64::from(SURVEY_TIMES - 1);
            sampler
                .played(clip.span.start + (clip.span.end - clip.span.start) * share, &mut pose)?;
            self.place(&|joint| self.played(joint, &pose[joint]), visit)?;
        }
        Ok(())
    }

    /// Converts each skin distance from the model's units to its joint's, by the joint's scale in
    /// the rest pose. A joint that is hidden there takes the largest scale that the clip gives it.
    fn convert_skins(&mut self, clip: &Clip, rest: &[Transform]) -> Result<()> {
        let lengths = |&[x, y, z, _]: &Columns<f64>| [x, y, z].map(|axis| axis.dot(axis).sqrt());
        let mut scales = try_filled([[0.0f64; 3]; 2], clip.joints)?;
        self.place(&|joint| rest[joint], &mut |joint, model| scales[joint][0] = lengths(model))?;
        self.place_throughout(clip, &mut |joint, model| {
            for (largest, length) in scales[joint][1].iter_mut().zip(lengths(model)) {
                *largest = largest.max(length);
            }
        })?;
        for (demand, [at_rest, largest]) in self.joints.iter_mut().zip(scales) {
            let scale: [f64; 3] = core::array::from_fn(|axis| {
                let is_hidden = largest[axis] > HIDDEN * at_rest[axis];
                let scale = if is_hidden { largest[axis] } else { at_rest[axis] };
                if (1e-30..1e30).contains(&scale) { scale } else { 1.0 }
            });
            demand.skin = demand.skin.scaled_by(Vector::from_array(scale.map(f64::recip)));
            demand.rest_scale = scale.into_iter().fold(0.0, f64::max);
        }
        Ok(())
    }

    /// The whole character as one joint: it has the tightest tolerance, and its skin is as far out
    /// as the furthest skin.
    pub fn whole_body(&self, clip: &Clip) -> Result<JointTolerance> {
        let (mut reach, mut tolerance) = (0.0f64, f64::INFINITY);
        self.place_throughout(clip, &mut |joint, &[x, .., origin]| {
            let demand = &self.joints[joint];
            reach = reach.max(origin.dot(origin).sqrt() + x.dot(x).sqrt() * demand.skin.x);
            tolerance = tolerance.min(demand.tolerance);
        })?;
        Ok(JointTolerance {
            parent: None,
            tolerance,
            skin: Vector::ones() * reach,
            rest_scale: 1.0,
        })
    }

    /// This rig for a clip whose heading is found from a `joint`'s rotation. An error there turns
    /// the whole `body`, so the joint takes on the body's demands.
    pub fn turning_with(&self, joint: usize, body: &JointTolerance) -> Result<Self> {
        let mut joints = try_collect(self.joints.iter().copied())?;
        let own = &mut joints[joint];
        (own.tolerance, own.skin) = (body.tolerance, body.skin * own.rest_scale.recip());
        let base = self.base.as_ref().map(|base| try_collect(base.iter().copied())).transpose()?;
        Ok(Self { joints, base })
    }
}

impl JointTolerance {
    /// A rig of only this joint, with a `share` of its tolerance.
    pub fn alone(self, share: f64) -> Result<Rig> {
        Ok(Rig {
            joints: try_filled(Self { tolerance: self.tolerance * share, ..self }, 1)?,
            base: None,
        })
    }
}

/// Checks the tolerances and skin distances, and builds the rig of a clip's poses.
pub fn rig_of(
    clip: &Clip,
    skeleton: &Skeleton,
    [tolerances, skins]: [Floats<'_>; 2],
) -> Result<Rig> {
    ErrorKind::JointCountMismatch.unless_equal(skeleton.joint_count(), clip.joints)?;
    tolerances.expect_len(clip.joints)?;
    skins.expect_len(clip.joints)?;
    let mut joints = try_filled(JointTolerance::default(), clip.joints)?;
    for (joint, demand) in joints.iter_mut().enumerate() {
        let tolerance =
            tolerances.get(joint).filter(|&tolerance| tolerance > 0.0 && tolerance.is_finite());
        let skin = skins.get(joint).filter(|skin| (0.0..=f32::MAX).contains(skin));
        let (tolerance, skin) = tolerance.zip(skin).ok_or(ErrorKind::InvalidOption.at(joint))?;
        *demand = JointTolerance {
            parent: skeleton.parent(joint),
            tolerance: tolerance.into(),
            skin: Vector::ones() * f64::from(skin),
            rest_scale: 1.0,
        };
    }

    // A clip whose bones are far shorter than the skeleton's is one of differences.
    let (mut pose, mut rest) = (try_filled(Transform::IDENTITY, clip.joints)?, Vec::new());
    try_extend(
        &mut rest,
        (0..clip.joints).map(|joint| PoseBlocks::new(skeleton.rest_blocks()).get(joint)),
    )?;
    Sampler::new(clip)?.played(clip.span.start, &mut pose)?;
    let is_short = |joint: usize| {
        let [own, at_rest] = [&pose, &rest].map(|pose| Vector::from(pose[joint].translation));
        (joints[joint].parent.is_some() && at_rest.dot(at_rest) > 0.0)
            .then(|| 16.0 * own.dot(own) < at_rest.dot(at_rest))
    };
    let short_less_long: isize =
        (0..clip.joints).filter_map(is_short).map(|short| if short { 1 } else { -1 }).sum();
    let is_differences = clip.content.is_differences() || short_less_long > 0;
    let base = is_differences.then(|| try_collect(rest.iter().copied())).transpose()?;
    let mut rig = Rig { joints, base };
    rig.convert_skins(clip, &rest).map(|()| rig)
}

/// The model matrix that a root joint's parent is taken to have.
pub fn identity_matrix() -> Columns<f64> {
    let [x, y, z] = identity();
    [x, y, z, Vector::zero()]
}

/// A transform's matrix, in doubles.
pub fn matrix_of(&Transform { rotation, translation, scale }: &Transform) -> Columns<f64> {
    let [x, y, z] = to_matrix(Quaternion::from_array(rotation.to_array().map(f64::from)));
    let scale = Vector::from(scale);
    [x * scale.x, y * scale.y, z * scale.z, translation.into()]
}
