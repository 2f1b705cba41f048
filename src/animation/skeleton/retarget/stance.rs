//! How the references stand: which way is up, which way they face, and where the ground is.
//!
//! Up is the axis along which a body has two legs, or failing that the axis along which it stands
//! on a plane through the origin. The facing is measured at the first joint where limbs branch,
//! since the hip sockets and the shoulders keep their places whatever the limbs do.

use super::RetargetOptions;
use super::rigs::{RigPair, ancestry};
use crate::animation::skeleton::reference::{Reference, length, unit};
use crate::kernel::geometry::rotation_between;
use crate::kernel::matrix::identity;
use crate::kernel::{Quaternion, Vector};
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::FloatMethods;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::types::try_filled;
use crate::view::Components;
use crate::{ErrorKind, Quat, Result, Vec3};

type Direction = Vector<f32>;

/// The cosine of 10°. If the facings differ by a multiple of 90° to within 10°, they are taken to
/// differ by exactly that, since no recorded body is quite symmetric.
const SQUARE_ENOUGH: f32 = 0.985;
/// A reference stands away from the origin if all its feet are further to one side than this
/// fraction of its reach.
const AWAY: f32 = 0.1;
/// A reference is sunk in the ground if a joint is this fraction of its reach below it.
const SUNK: f32 = 0.01;

/// The hips of a reference, and all the joints below them.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    reference: &'a Reference<'a>,
    hips: usize,
}

impl Body<'_> {
    fn joints(self) -> impl Iterator<Item = usize> {
        let skeleton = self.reference.skeleton;
        (0..skeleton.joint_count()).filter(move |&joint| skeleton.is_within(joint, self.hips))
    }

    fn place(self, joint: usize) -> Vector<f32> {
        self.reference.model[joint].translation
    }

    fn offset(self, joint: usize) -> Vector<f32> {
        self.place(joint) - self.place(self.hips)
    }

    /// The distance from the hips to the furthest joint.
    pub fn reach(self) -> f32 {
        self.joints().map(|joint| length(self.offset(joint))).fold(0.0, f32::max)
    }

    fn hip_level(self, up: Direction) -> f32 {
        self.place(self.hips).dot(up)
    }

    /// How far a joint is below the hips.
    fn depth(self, joint: usize, up: Direction) -> f32 {
        -self.offset(joint).dot(up)
    }

    fn lowest(self, up: Direction) -> usize {
        let deeper = |a, b| if self.depth(b, up) > self.depth(a, up) { b } else { a };
        self.joints().fold(self.hips, deeper)
    }

    /// The height of the hips above the lowest joint.
    fn height(self, up: Direction) -> f32 {
        self.depth(self.lowest(up), up)
    }

    /// How far the lowest joint is below the plane through the origin.
    fn sunk_by(self, up: Direction) -> f32 {
        self.height(up) - self.hip_level(up)
    }

    /// Whether the body has two legs along `up`: a second joint is about as low as the lowest,
    /// their limbs branch at about the height of the hips, and the hips are above the two.
    fn has_legs(self, up: Direction) -> bool {
        let (skeleton, foot, height) = (self.reference.skeleton, self.lowest(up), self.height(up));
        let is_other_foot = |other: usize| {
            let fork = ancestry(skeleton, Some(other)).find(|&top| skeleton.is_within(foot, top));
            let between = (self.offset(foot) + self.offset(other)) * 0.5;
            fork.is_some_and(|fork| self.depth(fork, up).abs() < 0.25 * height)
                && length(level(between, up)) < 0.5 * height
        };
        self.joints().filter(|&other| self.depth(other, up) > 0.8 * height).any(is_other_foot)
    }

    /// Whether the lowest joint is near the plane through the origin, with the hips well above it.
    fn is_on_ground(self, up: Direction) -> bool {
        let height = self.height(up);
        height > 0.25 * self.reach() && (0.9..1.3).contains(&(self.hip_level(up) / height))
    }

    /// The up axis: `likely` if the body stands along it, and otherwise the only axis along which
    /// it does, if there is just one.
    fn find_up(self, likely: Option<Direction>) -> Option<Direction> {
        [Self::has_legs, Self::is_on_ground].into_iter().find_map(|stands| {
            let axes = identity().into_iter().flat_map(|axis| [axis, -axis]);
            let mut found = axes.filter(|&up| stands(self, up));
            let only = found.next().filter(|_| found.next().is_none());
            likely.filter(|&up| stands(self, up)).or(only)
        })
    }

    /// Whether the whole lower half of the body is to one side of the origin, namely the side on
    /// which the joint `top` lies.
    fn stands_away(self, top: usize, up: Direction) -> bool {
        let (aside, height) = (level(self.place(top), up), self.height(up));
        let least = AWAY * self.reach();
        let mut low = self.joints().filter(|&joint| self.depth(joint, up) >= 0.5 * height);
        length(aside) > least && low.all(|joint| self.place(joint).dot(unit(aside)) > least)
    }
}

/// The part of a vector that lies along the ground.
fn level(vector: Vector<f32>, up: Direction) -> Vector<f32> {
    vector - up * vector.dot(up)
}

impl RigPair<'_> {
    /// The body of the target, and that of the source.
    pub(super) fn bodies(&self) -> [Body<'_>; 2] {
        let source_hips = (self.sources)(self.hips).unwrap_or_default();
        [
            Body { reference: &self.target, hips: self.hips },
            Body { reference: &self.source, hips: source_hips },
        ]
    }

    /// The target's up, and the same in the source's model space.
    fn ups(&self, up: Direction) -> [Direction; 2] {
        [up, self.turn.conjugate().rotate(up)]
    }

    /// Finds the rotation between the two model spaces, unless the options give it. Returns the
    /// target's up axis, if that can be known.
    pub(super) fn orient(&mut self, options: &RetargetOptions<'_>) -> Result<Option<Direction>> {
        let [target, source] = self.bodies();
        let given = (options.up != Vec3::ZERO).then(|| unit(options.up.broadcast::<f32>()));
        if options.rotation != Quat::IDENTITY {
            let of_source = || source.find_up(None).map(|up| self.turn.rotate(up));
            return Ok(given.or_else(|| target.find_up(of_source())).or_else(of_source));
        }
        let own = given.or_else(|| target.find_up(None));
        let other = source.find_up(own);
        let (Some(up), Some(source_up)) = (own.or(other), other.or(own)) else { return Ok(None) };
        let is_tilted = up.to_array() != source_up.to_array();
        if is_tilted {
            self.turn = rotation_between(source_up, up);
        }
        match self.facing(up)? {
            Some(facing) => self.turn = (facing * self.turn).normalize(),
            None => ErrorKind::AmbiguousUp.unless(!is_tilted)?,
        }
        Ok(Some(up))
    }

    /// The rotation about `up` that best lays the first bones of the source's limbs on the
    /// target's. It is measured at the first joint where several limbs branch and agree on a
    /// rotation.
    fn facing(&self, up: Direction) -> Result<Option<Quaternion<f32>>> {
        let joints = self.target.model.len();
        let in_body = || self.bodies()[0].joints().filter(|&joint| (self.sources)(joint).is_some());
        let reaches = self.bodies().map(Body::reach);
        let ways = |start, end| {
            let ways = self.ways(start, end);
            [0, 1].map(|side| ways[side] * reaches[side].recip())
        };
        // For each joint, this sums its number of limbs, the weighted cosine and sine of the angle
        // between each limb and the source's, and the weights. A limb's weight is the product of
        // its two lengths along the ground.
        let mut sums = try_filled((0, [0.0f32; 3]), joints)?;
        for end in in_body().filter(|&joint| joint != self.hips) {
            // Many rigs start a limb with a joint that lies on its parent, and so has no direction.
            let mut start = self.mapped_parent(end).unwrap_or(self.hips);
            while let Some(above) = self.mapped_parent(start).filter(|_| start != self.hips)
                && ways(above, start).iter().any(|&way| length(way) < 1e-3)
            {
                start = above;
            }
            let [own, other] = ways(start, end).map(|way| level(way, up));
            let terms = [other.dot(own), other.cross(own).dot(up), length(own) * length(other)];
            let (limbs, before) = sums[start];
            sums[start] = (limbs + 1, [0, 1, 2].map(|term| before[term] + terms[term]));
        }
        Ok(sums.into_iter().find_map(|(limbs, [cos, sin, weight])| {
            let size = (cos * cos + sin * sin).sqrt();
            let agree = limbs > 1 && weight > 1e-3 && size > 0.5 * weight;
            agree.then(|| turn_about(up, [cos / size, sin / size]))
        }))
    }

    /// The heights of the target's hips and of the source's, above their lowest mapped joints. If
    /// the map leaves out the legs, the heights are above the lowest joints of all.
    pub(super) fn hip_heights(&self, up: Direction) -> [f32; 2] {
        let (bodies, ups) = (self.bodies(), self.ups(up));
        let depths = |joint| {
            Some([bodies[0].depth(joint, up), bodies[1].depth((self.sources)(joint)?, ups[1])])
        };
        let deeper = |a: [f32; 2], b: [f32; 2]| [a[0].max(b[0]), a[1].max(b[1])];
        let mapped = bodies[0].joints().filter_map(depths).fold([0.0; 2], deeper);
        let whole = [0, 1].map(|side| bodies[side].height(ups[side]));
        if (0..2).all(|side| mapped[side] < 0.4 * whole[side]) { whole } else { mapped }
    }

    /// Moves a reference that stands away from the origin along the ground to it. With `always`,
    /// both are moved wherever they stand. Otherwise every pose would keep that offset, and root
    /// motion would swing the character around it.
    pub(super) fn center(&mut self, up: Direction, always: bool) {
        let pair = |joint| Some([joint, (self.sources)(joint)?]);
        let Some(tops) = self.target.skeleton.path_to(self.hips).find_map(pair) else { return };
        for (side, (top, up)) in tops.into_iter().zip(self.ups(up)).enumerate() {
            let body = self.bodies()[side];
            if always || body.stands_away(top, up) {
                let back = -level(body.place(top), up);
                [&mut self.target, &mut self.source][side].shift(top, back);
            }
        }
    }

    /// Whether a reference is so far below the origin's plane that it must be standing on a lower
    /// ground. That does not count if its hips are at the height of the origin, as in a rest pose
    /// that was never placed on any ground.
    pub(super) fn has_own_ground(&self, up: Direction) -> bool {
        self.bodies().into_iter().zip(self.ups(up)).any(|(body, up)| {
            let reach = body.reach();
            body.sunk_by(up) > 0.25 * reach && body.hip_level(up).abs() > SUNK * reach
        })
    }

    /// Lifts a reference that is sunk in the ground, since heights are measured from the
    /// references. Its hips go to the height of the other's hips, scaled by the `ratio` of their
    /// sizes, which allows for the soles below the lowest joints. If the other is sunk too, or
    /// there is no ratio, its lowest joint goes to the ground.
    pub(super) fn stand_on_ground(&mut self, up: Direction, ratio: Option<f32>) {
        let ups = self.ups(up);
        for side in 0..2 {
            let bodies = self.bodies();
            let is_sunk =
                |side: usize| bodies[side].sunk_by(ups[side]) > SUNK * bodies[side].reach();
            if !is_sunk(side) {
                continue;
            }
            let [own, other] = [side, 1 - side].map(|side| bodies[side].hip_level(ups[side]));
            let lift = match ratio.filter(|_| !is_sunk(1 - side)) {
                Some(ratio) => other * [ratio, ratio.recip()][side] - own,
                None => bodies[side].sunk_by(ups[side]),
            };
            let hips = bodies[side].hips;
            [&mut self.target, &mut self.source][side].shift(hips, ups[side] * lift);
        }
    }
}

/// The rotation about `up` by the angle with this cosine and sine, snapped to a multiple of 90° if
/// it is near one.
fn turn_about(up: Direction, [cos, sin]: [f32; 2]) -> Quaternion<f32> {
    let is_square = cos.abs().max(sin.abs()) > SQUARE_ENOUGH;
    let [cos, sin] = if is_square { [cos.round(), sin.round()] } else { [cos, sin] };
    // Both forms are proportional to the half angle's sine and cosine. The first vanishes at 180°,
    // and the second at 0°.
    let [v, w] = if cos >= 0.0 { [sin, 1.0 + cos] } else { [1.0 - cos, sin] };
    Quaternion::new(up * v, w).normalize()
}
