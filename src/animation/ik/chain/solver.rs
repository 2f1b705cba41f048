//! Feeds characters through the eight [`Slots`], and writes their results.
//!
//! Some characters need two sweeps and some a hundred. So that no lane idles while its neighbours
//! work, a slot takes the next character as soon as its own is done.

use super::definition::Base;
use super::progress::Verdict;
use super::setup::{Freedom, Setup};
use super::sweep::Slots;
use super::{Chain, ChainGoals, ChainOptions, Guide};
use crate::animation::kernel::random::Generators;
use crate::animation::kernel::transform::mirrored;
use crate::animation::skeleton::Poses;
use crate::kernel::Vector;
use crate::kernel::exponential::from_rotation_vector;
use crate::kernel::interpolate::kept_unit;
use crate::kernel::interpolate::slerp;
use crate::simd::{BLOCK, Isa};
use crate::view::Components;
use crate::{FloatsMut, GridMut, Quat, Result, Vec3, ViewMut};

/// A goal that is more than this many chain lengths away is moved closer along its line, so that
/// nothing overflows.
const FARTHEST: f32 = 1e3;

/// Each restart bends the joints by this many radians more than the one before.
const BEND: f32 = 0.1;

/// If matrices and transforms put the effector within this many chain lengths of each other, they
/// differ only by rounding.
const AGREEMENT: f32 = 1e-5;

pub struct ChainOutputs<'a> {
    rotations: GridMut<'a, Quat>,
    distances: FloatsMut<'a>,
    angles: FloatsMut<'a>,
}

impl<'a> ChainOutputs<'a> {
    #[inline]
    pub fn new(
        rotations: GridMut<'a, Quat>,
        distances: Option<FloatsMut<'a>>,
        angles: Option<FloatsMut<'a>>,
    ) -> Self {
        let (distances, angles) = (ViewMut::or_discard(distances), ViewMut::or_discard(angles));
        Self { rotations, distances, angles }
    }
}

/// The character in a slot.
#[derive(Clone, Copy, Default)]
struct Character {
    length: f32,
    /// Whether a scale may shear the chain: see [`Base::distorted`].
    distorted: bool,
    /// How far the goal was moved closer, in model space: see [`FARTHEST`].
    beyond: f32,
    rounds: u32,
    restarts: u32,
}

struct Solver<'a> {
    isa: Isa,
    out: &'a ChainOutputs<'a>,
    chain: &'a Chain,
    poses: &'a Poses<'a>,
    goals: &'a ChainGoals<'a>,
    setup: &'a Setup<'a>,
    guide: Option<&'a dyn Guide>,
    characters: [Character; BLOCK],
}

/// Checks the arguments, and solves the chain for every character.
pub fn solve<'a>(
    isa: Isa,
    out: &'a ChainOutputs<'a>,
    chain: &'a Chain,
    poses: &'a Poses<'a>,
    goals: &'a ChainGoals<'a>,
    options: &'a ChainOptions<'a>,
    guide: Option<&'a dyn Guide>,
) -> Result<()> {
    let rows = out.rotations.rows();
    options.check()?;
    Poses { rotations: out.rotations.into(), ..*poses }
        .expect_shape(rows, chain.skeleton_joints)?;
    poses.expect_shape(rows, chain.skeleton_joints)?;
    out.distances.expect_len(rows)?;
    out.angles.expect_len(rows)?;
    goals.targets.expect_len(rows)?;
    goals.orientations.map_or(Ok(()), |orientations| orientations.expect_len(rows))?;
    let setup = &Setup::new(chain, &poses.rotations, options, goals.orientations.is_some())?;
    let characters = Default::default();
    let mut solver = Solver { isa, out, chain, poses, goals, setup, guide, characters };

    let mut slots: Slots = bytemuck::Zeroable::zeroed();
    let (slots, mut waiting, mut busy) = (&mut slots, 0..rows, 0u32);
    loop {
        for slot in 0..BLOCK {
            let mut taken = busy >> slot & 1 == 1 && solver.advance(slots, slot)?;
            while !taken && let Some(row) = waiting.next() {
                taken = solver.admit(slots, slot, row)?;
            }
            busy = busy & !(1 << slot) | u32::from(taken) << slot;
        }
        if busy == 0 {
            return Ok(());
        }
        slots.sweep(isa, setup, busy);
    }
}

impl Solver<'_> {
    /// Puts a character in a slot, and returns true. If its input is not finite, writes NaN as its
    /// result and returns false.
    #[inline(never)]
    fn admit(&mut self, slots: &mut Slots, slot: usize, row: usize) -> Result<bool> {
        // `turns` sums a component of every rotation, only to find out whether all are finite.
        let (mut length, mut turns) = (0.0, 0.0);
        let Base { frame, distorted } =
            self.chain.read(&self.poses.row(row)?, |link, rotation, bone, signs| {
                let rotation = kept_unit(rotation);
                slots.links[link].rotation.set::<f32>(slot, rotation);
                slots.vectors[link].set::<f32>(slot, bone);
                slots.mirrors[link].set(slot, signs);
                (length, turns) = (length + bone.rescale().length(), turns + rotation.w);
            });
        let back = frame.rotation.conjugate();
        let goal =
            back.rotate(self.offset_from_base(row, frame.translation)?).scaled_by(frame.scale);
        if let Some(orientation) = self.goals.orientations.and_then(|all| all.get(row)) {
            let orientation = kept_unit(mirrored(back * orientation.broadcast(), frame.scale));
            slots.orientation.set::<f32>(slot, orientation);
            turns += orientation.w;
        }
        let distance = goal.rescale().length();
        if !(length + distance + turns).is_finite() {
            self.write(row, |_| Quat::from([f32::NAN; 4]), f32::NAN, f32::NAN)?;
            return Ok(false);
        }

        let reach = f32::from(length >= f32::MIN_POSITIVE);
        let length = if reach > 0.0 { length } else { 1.0 };
        let (shrink, near) = (length.recip(), distance.min(FARTHEST * length));
        for bone in &mut slots.vectors[..self.chain.joints.len()] {
            bone.set::<f32>(slot, bone.get::<f32>(slot) * shrink);
        }
        slots
            .goal
            .set::<f32>(slot, goal * if near < distance { FARTHEST / distance } else { shrink });
        slots.aim.set::<f32>(slot, slots.goal.get::<f32>(slot));
        slots.to_beat.set::<f32>(slot, f32::INFINITY);
        slots.least_residual.set::<f32>(slot, (near * shrink - reach).max(0.0));
        slots.progress.sweeps.set::<f32>(slot, 0.0);
        let beyond = distance - near;
        slots.rows[slot] = row;
        self.characters[slot] = Character { length, distorted, beyond, ..Character::default() };
        if let Some(guide) = self.guide {
            let set_pose = &mut |start: &[Quat]| self.pose_chain(slots, slot, start);
            guide.start(self.isa, Vec3::from_first(goal), set_pose);
        }
        slots.progress.start(slot);
        Ok(true)
    }

    /// Sets the rotation of each joint whose stiffness lets it move.
    fn pose_chain(&self, slots: &mut Slots, slot: usize, rotations: &[Quat]) {
        for ((link, &stiffness), rotation) in
            slots.links.iter_mut().zip(&self.chain.stiffness).zip(rotations)
        {
            let (old, new) =
                (link.rotation.get::<f32>(slot), kept_unit(rotation.broadcast::<f32>()));
            // A NaN elsewhere in the pose can reach the chain through the guide.
            if stiffness < 1.0 && new.w.is_finite() {
                link.rotation.set::<f32>(slot, new.aligned_to(old));
            }
        }
    }

    /// Acts on the verdict of the last sweep. Returns false once the character is done and its
    /// result is written.
    #[inline(always)]
    fn advance(&mut self, slots: &mut Slots, slot: usize) -> Result<bool> {
        match slots.progress.verdict(slot) {
            Verdict::GoOn => Ok(true),
            Verdict::Stalled => self.restart(slots, slot),
            Verdict::Finished => self.end_round(slots, slot),
        }
    }

    /// Tries again from another pose: a random sample of the limits, or without limits the best
    /// pose with each joint bent. The random numbers depend only on the number of the restart, so a
    /// character's result does not depend on its row.
    #[inline(never)]
    fn restart(&mut self, slots: &mut Slots, slot: usize) -> Result<bool> {
        let character = &mut self.characters[slot];
        if character.restarts >= self.setup.options.restarts {
            return self.end_round(slots, slot);
        }
        character.restarts += 1;
        // A quite different pose must be clearly closer to be worth it.
        let (tolerance, best) =
            (self.setup.options.tolerance, slots.best_residual.get::<f32>(slot));
        slots.to_beat.set::<f32>(
            slot,
            (best - tolerance).max(slots.least_residual.get::<f32>(slot) + tolerance),
        );
        for (index, (link, &freedom)) in
            slots.links.iter_mut().zip(&self.setup.freedoms).enumerate()
        {
            if freedom == Freedom::Held {
                continue;
            }
            let mut random = Generators::new::<f32>(0, character.restarts.into(), index, false);
            let best = link.best.get::<f32>(slot);
            let bent = match self.setup.models.filter(|_| self.setup.limits.is_some()) {
                Some((models, columns)) => random.sample(models.in_every_lane(columns[index])),
                None => {
                    let axis = Vector::from_array(random.rotation::<f32>().v.rescale().unit());
                    best * from_rotation_vector(axis * (BEND * character.restarts as f32))
                }
            };
            link.rotation
                .set::<f32>(slot, kept_unit(slerp(best, bent, 1.0 - self.chain.stiffness[index])));
        }
        slots.progress.start(slot);
        Ok(true)
    }

    /// Starts the guide's next round and returns true, or writes the result and returns false.
    #[inline(always)]
    fn end_round(&mut self, slots: &mut Slots, slot: usize) -> Result<bool> {
        let rounds = self.characters[slot].rounds;
        let Some(guide) = self.guide.filter(|guide| rounds < guide.rounds()) else {
            return self.finish(slots, slot).map(|()| false);
        };
        self.adjust(guide, slots, slot)?;
        let (character, residual) = (self.characters[slot], slots.best_residual.get::<f32>(slot));
        // The adjusted pose takes over as soon as it is within the tolerance, even if the last best
        // pose was closer.
        slots.to_beat.set::<f32>(
            slot,
            residual.max(slots.least_residual.get::<f32>(slot) + self.setup.options.tolerance),
        );
        let (rounds, restarts) = (character.rounds + 1, self.setup.options.restarts);
        self.characters[slot] = Character { rounds, restarts, ..character };
        slots.progress.sweeps.set::<f32>(slot, 0.0);
        slots.progress.start(slot);
        Ok(true)
    }

    /// Sets the chain to its best pose, as the guide adjusts it.
    #[inline(never)]
    fn adjust(&self, guide: &dyn Guide, slots: &mut Slots, slot: usize) -> Result<()> {
        let links = self.chain.joints.len();
        let rotations = &mut [Quat::IDENTITY; Chain::MAX_JOINTS][..links];
        for link in 0..links {
            rotations[link] = Quat::from_first(slots.links[link].best.get::<f32>(slot));
        }
        let spare = slots.vectors.len() - guide.scratch_groups();
        let pose = &self.poses.rotations.row(slots.rows[slot])?;
        guide.adjust(
            self.isa,
            rotations,
            pose,
            bytemuck::cast_slice_mut(&mut slots.vectors[spare..]),
        );
        self.pose_chain(slots, slot, rotations);
        if spare < links { self.restore_bones(slots) } else { Ok(()) }
    }

    /// Reads every slot's bones again, after a guide that needed much scratch memory has
    /// overwritten them.
    #[inline(never)]
    fn restore_bones(&self, slots: &mut Slots) -> Result<()> {
        for (slot, character) in self.characters.iter().enumerate() {
            let shrink = if character.length > 0.0 { character.length.recip() } else { 0.0 };
            self.chain.read(&self.poses.row(slots.rows[slot])?, |link, _, bone, _| {
                slots.vectors[link].set::<f32>(slot, bone * shrink);
            });
        }
        Ok(())
    }

    #[inline(never)]
    fn finish(&self, slots: &Slots, slot: usize) -> Result<()> {
        let (character, row) = (self.characters[slot], slots.rows[slot]);
        let best = |link: usize| Quat::from_first(slots.links[link].best.get::<f32>(slot));
        let mut distance =
            slots.best_residual.get::<f32>(slot) * character.length + character.beyond;
        if character.distorted {
            let by_matrices = self.distance_by_matrices(row, &best)?;
            if by_matrices > distance + AGREEMENT * character.length {
                distance = by_matrices;
            }
        }
        self.write(row, best, distance, slots.best_angle.get::<f32>(slot))
    }

    /// The offset from the base to the goal. `rough` is the base's position in floats, which poses
    /// in doubles do not use.
    #[inline(never)]
    fn offset_from_base(&self, row: usize, rough: Vector<f32>) -> Result<Vector<f32>> {
        Ok(match self.poses.translations.is_double() {
            true => self.chain.offset_from_base(&self.poses.row(row)?, self.target(row)),
            false => self.target(row).narrowed().broadcast() - rough,
        })
    }

    /// The distance from the goal to where matrices put the effector.
    #[inline(never)]
    fn distance_by_matrices(&self, row: usize, rotation: &dyn Fn(usize) -> Quat) -> Result<f32> {
        let offset =
            self.chain.offset_from_effector(&self.poses.row(row)?, rotation, self.target(row));
        Ok(offset.rescale().length())
    }

    #[inline(always)]
    fn target(&self, row: usize) -> Vector<f64> {
        Vector::from_array(self.goals.targets.get_f64(row).unwrap_or_default())
    }

    #[inline(always)]
    fn write(
        &self,
        row: usize,
        rotation: impl Fn(usize) -> Quat,
        distance: f32,
        angle: f32,
    ) -> Result<()> {
        let rotations = self.out.rotations.row(row)?;
        for (link, &joint) in self.chain.joints.iter().enumerate() {
            rotations.set(joint, rotation(link))?;
        }
        self.out.distances.set(row, distance)?;
        self.out.angles.set(row, angle)
    }
}
