//! Feet on uneven ground: the pelvis sinks, and then each leg is solved.

use super::Limb;
use super::job::{Lift, with_job};
use crate::animation::ik::walk::{Locals, Roots, check_descent, root_axes};
use crate::animation::kernel::Placement;
use crate::animation::run::{Characters, PerCharacter, characters};
use crate::animation::skeleton::Skeleton;
use crate::animation::view::{Origin, PosesMut};
use crate::kernel::Vector;
use crate::simd::{BLOCK, Isa, Shuffles, dispatch};
use crate::view::{Components, Group, Transforms};
use crate::{ErrorKind, Floats, FloatsMut, GridMut, Kernels, Result, Vec3, View};

/// The legs that a character stands on, and the pelvis that sinks so that they reach the ground.
///
/// The pelvis is lowered by the largest distance that any foot's target is below that foot's
/// animated position, and further if a leg still cannot reach. It is never raised. Each leg's
/// weight scales the drop that it needs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Legs<'a> {
    /// The pelvis joint, whose translation is changed. It must be an ancestor of every leg's first
    /// joint.
    pub pelvis: usize,
    /// The direction against gravity, of any length, in the space of the goals.
    pub up: Vec3,
    /// The legs. Their relative goals start from the animated feet, before the pelvis sinks.
    pub limbs: &'a [Limb<'a>],
    /// For each character, the furthest that the pelvis may sink, as a fraction of the leg's
    /// length, clamped to 0..1. The default is 0.5.
    pub max_drops: Floats<'a>,
    /// Receives the distance that each pelvis sank, for a camera to follow.
    pub drops: Option<FloatsMut<'a>>,
}

impl<'a> Legs<'a> {
    /// These legs below this pelvis, and the default for every other field.
    pub fn new(pelvis: usize, up: Vec3, limbs: &'a [Limb<'a>]) -> Self {
        Self { pelvis, up, limbs, max_drops: View::one(&0.5f32), drops: None }
    }

    pub(crate) fn check(&self, skeleton: &Skeleton, characters: usize) -> Result<()> {
        check_descent(skeleton, &[self.pelvis])?;
        ErrorKind::InvalidOption.unless(self.up.all_finite() && self.up != Vec3::ZERO)?;
        for limb in self.limbs {
            limb.check(skeleton, characters)?;
            check_descent(skeleton, &[self.pelvis, limb.joints[0]])?;
        }
        self.max_drops.expect_len(characters)?;
        self.drops.map_or(Ok(()), |drops| drops.expect_len(characters))
    }

    /// How many of the first joints a pose must hold for these legs.
    pub(crate) fn joints_needed(&self) -> usize {
        self.limbs.iter().fold(self.pelvis, |last, limb| last.max(limb.joints[2])) + 1
    }
}

impl Kernels {
    /// Puts feet on uneven ground, in place: it lowers the pelvis of each local pose, and then
    /// solves each leg as [`two_bone_ik`](Self::two_bone_ik) does, with the same errors. It is also
    /// an error if a leg does not descend from the pelvis, and that error has the index of the
    /// leg's first joint.
    pub fn plant_feet(
        self,
        local: PosesMut<'_>,
        skeleton: &Skeleton,
        legs: &Legs<'_>,
        roots: Option<Transforms<'_>>,
    ) -> Result<()> {
        let characters = local.checked_rows(skeleton.joint_count())?;
        legs.check(skeleton, characters)?;
        roots.map_or(Ok(()), |roots| roots.expect_len(characters))?;
        let stance = Stance::new(self.isa, skeleton, legs, roots.as_ref());
        for limb in legs.limbs.iter().filter(|limb| limb.may_lack_a_hinge(skeleton)) {
            groups(&local).try_for_each(|(row, poses)| stance.check_bends(&poses, limb, row))?;
        }
        groups(&local).for_each(|(row, poses)| stance.solve(&poses, row));
        Ok(())
    }
}

/// Solves legs that have passed [`Legs::check`]. Row 0 of `poses` is character `first` among the
/// goals and the roots.
pub(crate) fn solve_legs(
    isa: Isa,
    poses: &PosesMut<'_>,
    skeleton: &Skeleton,
    legs: &Legs<'_>,
    roots: Option<&Transforms<'_>>,
    first: usize,
) {
    let stance = Stance::new(isa, skeleton, legs, roots);
    groups(poses).for_each(|(row, poses)| stance.solve(&poses, first + row));
}

/// Up to eight rows at a time, each with the index of its first. That keeps the drops on the stack,
/// and the poses in cache between the passes.
fn groups<'a>(poses: &PosesMut<'a>) -> impl Iterator<Item = (usize, PosesMut<'a>)> {
    let rows = poses.rotations.rows();
    let from = move |row: usize| Some((row, poses.slice_rows(row, BLOCK.min(rows - row)).ok()?));
    (0..rows).step_by(BLOCK).filter_map(from)
}

/// What all the characters of a call share.
struct Stance<'a> {
    isa: Isa,
    skeleton: &'a Skeleton,
    legs: &'a Legs<'a>,
    roots: Option<&'a Transforms<'a>>,
    /// The legs' `up` at unit length.
    up: Vec3,
    max_drops: PerCharacter<'a, f32>,
}

impl<'a> Stance<'a> {
    fn new(
        isa: Isa,
        skeleton: &'a Skeleton,
        legs: &'a Legs<'a>,
        roots: Option<&'a Transforms<'a>>,
    ) -> Self {
        let up = Vec3::from_first(Vector::from_array(legs.up.broadcast::<f32>().rescale().unit()));
        Self { isa, skeleton, legs, roots, up, max_drops: (&legs.max_drops).into() }
    }

    /// The drop of each pelvis of a group: the greatest that any leg asks for.
    fn find_drops(&self, poses: &PosesMut<'_>, first: usize) -> Lift {
        let mut lift = Lift { up: self.up, drops: [0.0; BLOCK] };
        for limb in self.legs.limbs {
            with_job(poses, self.skeleton, limb, self.roots, None, |job| {
                job.deepen_drops(self.isa, first, &self.max_drops, &mut lift)
            });
        }
        lift
    }

    /// Finds out, without writing, whether a leg will know which way to bend once the pelvis has
    /// sunk. Seen from the hip, that raises every target, relative or not.
    fn check_bends(&self, poses: &PosesMut<'_>, limb: &Limb<'_>, first: usize) -> Result<()> {
        let lift = Some(&self.find_drops(poses, first));
        with_job(poses, self.skeleton, limb, self.roots, lift, |job| job.check(self.isa, first))
    }

    fn solve(&self, poses: &PosesMut<'_>, first: usize) {
        let (lift, roots) = (&self.find_drops(poses, first), self.roots.map(Roots::new));
        dispatch!(self.isa, L => self.lower_pelvis::<L>(poses, roots.as_ref(), first, lift));
        for limb in self.legs.limbs {
            // The foot has sunk with the pelvis, so a target that is relative to it must rise.
            let lift = limb.relative_targets.then_some(lift);
            with_job(poses, self.skeleton, limb, self.roots, lift, |job| job.run(self.isa, first));
        }
    }

    #[inline(always)]
    fn lower_pelvis<L: Shuffles>(
        &self,
        poses: &PosesMut<'_>,
        roots: Option<&Roots<'_>>,
        first: usize,
        lift: &Lift,
    ) {
        let pelvis = self.legs.pelvis;
        for rows in characters::<L>(self.isa, poses.rotations.rows()) {
            let mut above = root_axes::<L>(rows.among(first), roots);
            if let Some(parent) = self.skeleton.parent(pelvis) {
                let path = &mut self.skeleton.path_to(parent);
                above = Locals::new::<L>(poses, rows).walk(path, &above, parent, false).model;
            }
            let axes = Placement { translation: Vector::zero(), ..above };
            let sunk = Placement { translation: -lift.of::<L>(rows), ..Placement::identity() };
            translate(poses, rows, pelvis, axes.child_giving(sunk).translation);
            if let Some(out) = &self.legs.drops {
                rows.among(first).store::<f32, L>(out, lift.drop_of::<L>(rows));
            }
        }
    }
}

/// Adds `offset` to a joint's local translation, in `f64` if the poses hold doubles.
#[inline(always)]
fn translate<L: Shuffles>(poses: &PosesMut<'_>, rows: Characters, joint: usize, offset: Vector<L>) {
    let translations = &poses.translations;
    if translations.0.is_double() {
        let mut offsets = Group::<Vec3>::default();
        offsets.set::<L>(0, offset);
        return translate_in_doubles(translations, rows, joint, &offsets);
    }
    let moved = rows.load_joint::<Vec3, L>(&translations.0, joint) + offset;
    rows.store_joint::<Vec3, L>(translations, joint, moved);
}

#[inline(never)]
fn translate_in_doubles(
    translations: &GridMut<'_, Vec3>,
    rows: Characters,
    joint: usize,
    offsets: &Group<Vec3>,
) {
    for (lane, row) in rows.range().enumerate() {
        let moved = translations.0.row(row).and_then(|pose| {
            let old = Origin(pose.get_f64(joint).unwrap_or_default());
            translations
                .row(row)?
                .set_f64(joint, old.plus(Vec3::from_first(offsets.get::<f32>(lane))))
        });
        debug_assert!(moved.is_ok(), "the rows and the joint were checked");
    }
}
