//! The same formulas as plain glam loops, with everything that can be worked out beforehand.

use glam::{Mat3A, Quat, Vec2, Vec3A, Vec4};
use quatkern::model::{BlendSpace, JointModels};

fn exp(v: Vec3A) -> Quat {
    let length = v.length().max(1e-20);
    let (sin, cos) = length.sin_cos();
    Quat::from_vec4((v * (sin / length)).extend(cos))
}

fn short_log(q: Quat) -> Vec3A {
    let v = Vec3A::from_vec4(q.into());
    let sine = v.length().max(1e-20);
    v * (sine.atan2(q.w.abs()) / sine).copysign(q.w)
}

fn aligned(q: Quat, reference: Quat) -> Quat {
    if q.dot(reference) < 0.0 { -q } else { q }
}

pub struct Limit {
    mean: Quat,
    axes: Mat3A,
    /// Gives the tangent as a share of the limit, and nothing on locked axes.
    to_share: Mat3A,
    reach: Vec3A,
    /// The low and the high stops, as shares of the reach.
    stops: [Vec3A; 2],
    /// Gives the tangent on locked axes, if there are any.
    to_locked: Option<Mat3A>,
    hinge: Option<Vec3A>,
}

pub fn limits(models: &JointModels) -> Vec<Limit> {
    let limit = |model: quatkern::model::JointModel| {
        let axes = Mat3A::from_quat(Quat::from_array(model.axes.to_array()));
        let reach = Vec3A::from(model.deviations) * model.radius;
        let along = |free: Vec3A, locked: Vec3A| {
            Mat3A::from_diagonal(Vec3A::select(reach.cmpgt(Vec3A::ZERO), free, locked).into())
                * axes.transpose()
        };
        let [low, high] = [model.low_stops, model.high_stops].map(Vec3A::from);
        let stop =
            |given: Vec3A, none| Vec3A::select(low.cmplt(high), given / reach, Vec3A::splat(none));
        Limit {
            mean: Quat::from_array(model.mean.to_array()),
            axes,
            to_share: along(reach.recip(), Vec3A::ZERO),
            reach,
            stops: [stop(low, f32::MIN), stop(high, f32::MAX)],
            to_locked: (model.degrees_of_freedom() < 3).then(|| along(Vec3A::ZERO, Vec3A::ONE)),
            hinge: model.hinge_axis().map(|axis| axis.to_array().into()),
        }
    };
    (0..models.joint_count()).filter_map(|joint| models.joint(joint)).map(limit).collect()
}

impl Limit {
    /// The share of the limit, clamped to the stops, and whether it is inside.
    #[inline]
    fn test(&self, q: Quat) -> (Vec3A, bool) {
        let log = short_log(self.mean.conjugate() * q);
        let share = self.to_share * log;
        let in_play =
            self.to_locked.is_none_or(|locked| (locked * log).abs().max_element() <= 1e-4);
        let stopped = share.clamp(self.stops[0], self.stops[1]);
        (stopped, stopped == share && share.length_squared() <= 1.0 && in_play)
    }

    #[inline]
    fn project(&self, q: Quat) -> Quat {
        let (share, inside) = self.test(q);
        if inside {
            return q;
        }
        aligned(
            self.mean
                * exp(self.axes * (share * self.reach * (0.999_99 / share.length().max(1.0)))),
            q,
        )
    }
}

pub fn test(out: &mut [bool], limits: &[Limit], poses: &[Quat]) {
    for (out, pose) in out.chunks_exact_mut(limits.len()).zip(poses.chunks_exact(limits.len())) {
        for ((out, limit), &q) in out.iter_mut().zip(limits).zip(pose) {
            *out = limit.test(q).1;
        }
    }
}

pub fn project(out: &mut [Quat], limits: &[Limit], poses: &[Quat]) {
    for (out, pose) in out.chunks_exact_mut(limits.len()).zip(poses.chunks_exact(limits.len())) {
        for ((out, limit), &q) in out.iter_mut().zip(limits).zip(pose) {
            *out = limit.project(q);
        }
    }
}

/// A blend space of two numbers.
pub struct Space {
    /// With −1/(2σ²).
    centres: Vec<(Vec2, f32)>,
    means: Vec<Quat>,
    /// Joint by joint.
    coefficients: Vec<Vec3A>,
}

impl Space {
    pub fn new(space: &BlendSpace) -> Self {
        let (examples, joints, all) =
            (space.example_count(), space.joint_count(), &space.parameters()[6..]);
        let centre =
            |i: usize| (Vec2::new(all[i], all[examples + i]), -0.5 / all[2 * examples + i].powi(2));
        let (means, logs) =
            (&all[(3 + examples) * examples..], &all[all.len() - 3 * examples * joints..]);
        let coefficient =
            |i: usize| Vec3A::from_slice(&logs[3 * (i % examples * joints + i / examples)..]);
        Self {
            centres: (0..examples).map(centre).collect(),
            means: means.chunks(4).take(joints).map(Quat::from_slice).collect(),
            coefficients: (0..examples * joints).map(coefficient).collect(),
        }
    }

    pub fn slime(&self, out: &mut [Quat], queries: &[[f32; 2]]) {
        let basis = &mut [0.0; 64][..self.centres.len()];
        for (pose, &query) in out.chunks_exact_mut(self.means.len()).zip(queries) {
            for (value, (centre, falloff)) in basis.iter_mut().zip(&self.centres) {
                *value = (centre.distance_squared(query.into()) * falloff).exp();
            }
            for ((out, &mean), logs) in
                pose.iter_mut().zip(&self.means).zip(self.coefficients.chunks_exact(basis.len()))
            {
                *out = mean * exp(logs.iter().zip(&*basis).map(|(&log, &value)| log * value).sum());
            }
        }
    }
}

/// A chain of length 1, swept from base to tip with the library's momentum and stopping rules.
pub struct Arm<'a> {
    pub bones: [Vec3A; 4],
    pub limits: Option<&'a [Limit]>,
}

impl Arm<'_> {
    pub fn solve(&self, out: &mut [Quat], residuals: &mut [f32], start: &[Quat], goals: &[Vec3A]) {
        out.copy_from_slice(start);
        for ((pose, residual), &goal) in out.as_chunks_mut().0.iter_mut().zip(residuals).zip(goals)
        {
            let (mut previous, mut mark, mut marked_at, mut streak) = (*pose, f32::INFINITY, 0, 1);
            *residual = f32::INFINITY;
            for sweep in 0..400 {
                let late = (streak - 2).max(0) as f32;
                let now = self.sweep(pose, &mut previous, goal, late / (late + 2.0));
                streak = if now > *residual { 0 } else { streak + 1 };
                *residual = now;
                if now < 0.99 * mark {
                    (mark, marked_at) = (now, sweep);
                }
                if now <= 1e-3 || sweep - marked_at >= 10 {
                    break;
                }
            }
        }
    }

    #[inline]
    fn sweep(
        &self,
        pose: &mut [Quat; 4],
        previous: &mut [Quat; 4],
        mut goal: Vec3A,
        momentum: f32,
    ) -> f32 {
        let (mut effectors, mut effector) = ([Vec3A::ZERO; 4], Vec3A::ZERO);
        for i in (0..4).rev() {
            let step = pose[i] - std::mem::replace(&mut previous[i], pose[i]);
            if momentum > 0.0 {
                pose[i] = (pose[i] + step * momentum).normalize();
            }
            effectors[i] = effector + self.bones[i];
            effector = pose[i] * effectors[i];
        }
        for i in 0..4 {
            let (from, to, limit) =
                (effectors[i], pose[i].conjugate() * goal, self.limits.map(|limits| &limits[i]));
            let turn = match limit.and_then(|limit| limit.hinge) {
                Some(axis) => {
                    let cos = from.dot(to) - from.dot(axis) * to.dot(axis);
                    exp(axis * (0.5 * axis.dot(from.cross(to)).atan2(cos)))
                }
                None => {
                    let from = from.normalize_or_zero();
                    let sum = from + to.normalize_or_zero();
                    Quat::from_vec4(from.cross(sum).extend(0.5 * sum.length_squared()))
                }
            };
            let turned =
                Vec4::from(pose[i] * turn).try_normalize().map_or(pose[i], Quat::from_vec4);
            pose[i] = limit.map_or(turned, |limit| limit.project(turned));
            goal = pose[i].conjugate() * goal - self.bones[i];
        }
        goal.length()
    }
}
