//! Decodes poses from streams, in two short loops that each run over several samples.
//!
//! The first unpacks the [rows](super::rows) of the two frames around each sample's time. It writes
//! the translations, the scales and the constant rotations, and keeps both keys of the rotations that
//! move. The second slerps those, with a joint in each lane.

use super::reader::{StoredBlock, block};
use super::record::{Head, SHORT_KNOTS, STILL, StoredScales, VectorRow};
use super::rows::{RotationKeys, RowDecoder};
use super::stream::PoseStream;
use crate::animation::kernel::Placement;
use crate::animation::pose::{GROUP_BLOCKS, PoseBlocks, PoseBlocksMut, fill_unit_scales};
use crate::animation::run::{Step, steps};
use crate::kernel::curve::{SLERP_COEFFICIENTS, SharedSlerp};
use crate::kernel::exponential::angular_velocity;
use crate::kernel::{Quaternion, Vector};
use crate::simd::{
    BLOCK, FloatLanes, Isa, KeyLanes, Lanes, Mask, Moves, WithIntegers, cold_path, dispatch,
    dispatch_any_width, each, lane_starts,
};
use crate::track::Moment;
use crate::view::Block;
use crate::{Frame, Vec3};
use bytemuck::{Pod, Zeroable};

/// The most samples that are decoded together.
pub const MOST_SAMPLES: usize = 16;

/// The unit quaternion whose stereographic coordinates, xyz/(1 + w), are `s`.
#[inline(always)]
pub fn from_stereographic<L: FloatLanes>(s: Vector<L>) -> Quaternion<L> {
    let stretch = L::splat(2.0) / s.z.mul_add(s.z, s.y.mul_add(s.y, s.x.mul_add(s.x, L::one())));
    Quaternion::new(s * stretch, stretch - 1.0)
}

/// A moment of a stream that is to be decoded, and how far that has got.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    rows: RowDecoder<'a>,
    scaled: bool,
    t: f32,
    /// The first block of the pose to write, and its number of groups.
    start: usize,
    groups: usize,
    next_group: usize,
}

/// A group's rotations that have been unpacked, and are yet to be interpolated.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct UnpackedGroup {
    keys: RotationKeys,
    /// The block of the poses that they go to, times [`MOST_SAMPLES`], plus the index of their sample.
    label: u64,
    /// Keeps the keys of each group on whole cache lines.
    padding: [u64; 7],
}

/// How much the label grows from one group to the next.
const LABEL_STEP: u64 = 4 * MOST_SAMPLES as u64;

impl UnpackedGroup {
    #[inline(always)]
    fn target(&self) -> usize {
        (self.label / MOST_SAMPLES as u64) as usize
    }

    #[inline(always)]
    fn sample(&self) -> usize {
        self.label as usize % MOST_SAMPLES
    }
}

/// The two keys of the groups of a step.
#[inline(always)]
fn keys_at<L: Moves>(step: Step<L>, groups: &[UnpackedGroup]) -> [Quaternion<L>; 2] {
    let keys = step.load::<8>(bytemuck::cast_slice(groups));
    unit_keys(each!(6, |i| keys[i]))
}

/// The two rotations that the blocks of [`RotationKeys`] stand for.
#[inline(always)]
fn unit_keys<L: FloatLanes>(keys: [L; 6]) -> [Quaternion<L>; 2] {
    each!(2, |key| from_stereographic(Vector::from_array(each!(3, |c| keys[2 * c + key]))))
}

/// The groups of a sample that are left to unpack, from one whose record has been read.
struct Groups<'a> {
    /// The first group's label.
    label: u64,
    /// A place for each group.
    room: &'a mut [UnpackedGroup],
    translations: &'a mut [[Block; 3]],
    /// It is `None` if the stream has no scales.
    scales: Option<&'a mut [[Block; 3]]>,
}

impl Groups<'_> {
    /// Unpacks the rotations that go with `head`, and goes on for as long as groups are of the usual
    /// kind: they have short knots, and only their rotations move. Nearly all the time is spent here,
    /// so it is a function of its own, which has the registers to itself.
    ///
    /// Returns how many groups are done. If the next has been read but needs more planes, it also
    /// returns that one's head.
    #[inline(never)]
    fn unpack_usual<'f, L: KeyLanes>(
        &mut self,
        decoder: &mut RowDecoder<'f>,
        head: &'f Head,
    ) -> (usize, Option<&'f Head>) {
        L::out_of_line(
            #[inline(always)]
            move || self.usual_loop::<L>(decoder, head),
        )
    }

    #[inline(always)]
    fn usual_loop<'f, L: KeyLanes>(
        &mut self,
        decoder: &mut RowDecoder<'f>,
        mut head: &'f Head,
    ) -> (usize, Option<&'f Head>) {
        let (mut label, mut rows, mut done, room) = (self.label, *decoder, 0, &mut *self.room);
        let translations = &mut self.translations[..room.len()];
        let mut scales = self.scales.as_deref_mut().map(|all| &mut all[..room.len()]);
        let unfinished = loop {
            let out = &mut room[done];
            if rows.usual_rotations::<L>(head, &mut out.keys).is_none() {
                break Some(head);
            }
            (out.label, label, done) = (label, label + LABEL_STEP, done + 1);
            let mut reader = rows.reader;
            match reader.record::<Head>() {
                Some(next)
                    if done < room.len() && (next.kind, next.vector_rows) == (SHORT_KNOTS, 0) =>
                {
                    head = next
                }
                _ => break None,
            }
            if let Some(scales) = &mut scales {
                let Some(stored) = reader.record::<StoredScales>() else { break None };
                copy::<L::Narrow, 3>(stored, &mut scales[done]);
            }
            copy::<L::Narrow, 3>(&head.translations, &mut translations[done]);
            rows.reader = reader;
        };
        decoder.reader = rows.reader;
        (done, unfinished)
    }
}

/// Copies a block at a time. A wider move would straddle cache lines.
#[inline(always)]
fn copy<L: FloatLanes, const N: usize>(from: &[StoredBlock], to: &mut [Block; N]) {
    for c in 0..N {
        for lane in lane_starts::<L>(BLOCK) {
            L::load(&block(&from[c]).0[lane..]).store(&mut to[c].0[lane..]);
        }
    }
}

impl Sample<'_> {
    #[inline(always)]
    pub fn prefetch(&self) {
        self.rows.reader.prefetch();
    }

    /// Unpacks groups until the pose is done or `room` may be full, and returns how much of `room` it
    /// used. This is the sample at `index`.
    #[inline(always)]
    fn unpack<L: KeyLanes>(
        &mut self,
        index: usize,
        poses: &mut [Block],
        room: &mut [UnpackedGroup],
    ) -> Option<usize> {
        let (rows, mut group, mut used) = (&mut self.rows, self.next_group, 0);
        let PoseBlocksMut { rotations, translations, scales } =
            PoseBlocksMut::of_groups(&mut poses[self.start..], self.groups);
        let end = self.groups.min(group + room.len());
        self.next_group = end;
        while group < end {
            let head: &Head = rows.reader.record()?;
            copy::<L::Narrow, 3>(&head.translations, &mut translations[group]);
            if self.scaled {
                copy::<L::Narrow, 3>(rows.reader.record::<StoredScales>()?, &mut scales[group]);
            }
            for _ in 0..head.vector_rows {
                let row: &VectorRow = rows.reader.record()?;
                let out = if row.of_scales == 0 { &mut *translations } else { &mut *scales };
                rows.vectors(row, L::Narrow::splat(self.t), &mut out[group])?;
            }
            if head.kind == STILL {
                copy::<L::Narrow, 4>(&head.rotations, &mut rotations[group]);
                group += 1;
                continue;
            }
            let label = (self.start * MOST_SAMPLES + index) as u64 + group as u64 * LABEL_STEP;
            let (room, mut done, mut unfinished) =
                (room.get_mut(used..used + end - group)?, 0, Some(head));
            if head.kind == SHORT_KNOTS {
                let (translations, scales) =
                    (&mut translations[group..], self.scaled.then_some(&mut scales[group..]));
                (done, unfinished) =
                    Groups { label, room, translations, scales }.unpack_usual::<L>(rows, head);
            }
            if let Some(head) = unfinished {
                let out = room.get_mut(done)?;
                rows.any_rotations::<L::Narrow>(head, &mut out.keys)?;
                (out.label, done) = (label + done as u64 * LABEL_STEP, done + 1);
            }
            (group, used) = (group + done, used + done);
        }
        Some(used)
    }
}

/// Writes the pose of each sample to its place in `poses`, but for the scales of a stream that has
/// none. `room` must not be empty, and more of it is quicker.
#[inline(never)]
pub fn decode(
    isa: Isa,
    mut samples: &mut [Sample<'_>],
    poses: &mut [Block],
    room: &mut [UnpackedGroup],
) {
    while !samples.is_empty() {
        let round = &mut Round::default();
        dispatch_any_width!(isa, L => round.unpack::<L>(samples, poses, room));
        dispatch_any_width!(isa, L => round.interpolate::<L>(poses, room));
        samples = &mut samples[round.finished..];
    }
}

/// As many of the leading samples as there is room for.
#[derive(Default)]
struct Round {
    t: [f32; MOST_SAMPLES],
    begun: usize,
    finished: usize,
    /// How much of the room is used.
    unpacked: usize,
}

impl Round {
    #[inline(always)]
    fn unpack<L: KeyLanes>(
        &mut self,
        samples: &mut [Sample<'_>],
        poses: &mut [Block],
        room: &mut [UnpackedGroup],
    ) {
        let (mut used, mut index, count) = (0, 0, samples.len().min(MOST_SAMPLES));
        while index < count && used < room.len() {
            let sample = &mut samples[index];
            (self.t[index], self.begun) = (sample.t, index + 1);
            match sample.unpack::<L>(index, poses, &mut room[used..]) {
                Some(groups) => used += groups,
                // The stream was checked when it was loaded, so its bytes run out only if they have
                // been swapped since. The pose is then left as it is.
                None => sample.next_group = sample.groups,
            }
            if sample.next_group < sample.groups {
                break;
            }
            index += 1;
        }
        (self.finished, self.unpacked) = (index, used);
    }

    #[inline(always)]
    fn interpolate<L: KeyLanes>(&self, poses: &mut [Block], room: &[UnpackedGroup]) {
        let (mut left, mut first) = (&room[..self.unpacked], 0);
        while first < self.begun && !left.is_empty() {
            left = self.interpolate_eight::<L>(first, poses, left);
            first += BLOCK;
        }
    }

    /// Interpolates the leading groups of `left` that belong to the eight samples from `first`, and
    /// returns the rest.
    #[inline(always)]
    fn interpolate_eight<'g, L: KeyLanes>(
        &self,
        first: usize,
        poses: &mut [Block],
        mut left: &'g [UnpackedGroup],
    ) -> &'g [UnpackedGroup] {
        // The series of the slerps are made with a sample in each lane.
        let mut series = [Block::ZERO; SLERP_COEFFICIENTS];
        for lane in lane_starts::<L::Narrow>(BLOCK) {
            if lane == 0 || first + lane < self.begun {
                let t = L::Narrow::load(&self.t[first + lane..]);
                let coefficients = SharedSlerp::new(t).coefficients();
                for i in 0..SLERP_COEFFICIENTS {
                    coefficients[i].store(&mut series[i].0[lane..]);
                }
            }
        }
        while let Some(group) = left.first()
            && group.sample() < first + BLOCK
        {
            // Sixteen lanes take two groups, if they belong to one sample.
            let sample = group.sample();
            let is_pair =
                L::WIDTH > BLOCK && left.get(1).is_some_and(|next| next.sample() == sample);
            let together = 1 + usize::from(is_pair);
            let (groups, later) = left.split_at(together);
            let slerp = SharedSlerp::from_coefficients(each!(SLERP_COEFFICIENTS, |i| L::splat(
                series[i].0[sample % BLOCK]
            )));
            let targets = [groups[0].target(), groups[together - 1].target()];
            for step in steps::<L>(together) {
                let [a, b] = keys_at(step, groups);
                let (rotation, far) = slerp.by_series(a, b);
                step.scatter(poses, targets, rotation.to_array());
                if far.any() {
                    cold_path();
                    // Starting again, in a function of its own, keeps the keys from being saved to the
                    // stack at every step.
                    let (t, poses) = (self.t[sample], &mut *poses);
                    L::out_of_line(
                        #[inline(always)]
                        move || {
                            let [a, b] = keys_at(step, groups);
                            step.scatter(
                                poses,
                                targets,
                                SharedSlerp::new(L::splat(t)).between(a, b).to_array(),
                            );
                        },
                    );
                }
            }
            left = later;
        }
        left
    }
}

impl PoseStream {
    /// A sample that writes a pose of `groups` groups at block `start`. `file` is the file that the
    /// stream was read from.
    #[inline(always)]
    pub fn locate<'a>(
        &self,
        file: &'a [u8],
        moment: Moment,
        start: usize,
        groups: usize,
    ) -> Option<Sample<'a>> {
        let rows = self.rows(file, moment.key)?;
        Some(Sample { rows, scaled: self.scaled, t: moment.t, start, groups, next_group: 0 })
    }

    /// Samples as many groups of joints as `pose` has room for, on its own.
    #[inline(never)]
    pub fn sample(&self, isa: Isa, file: &[u8], moment: Moment, pose: &mut [Block]) {
        let mut sample = self.locate(file, moment, 0, pose.len() / GROUP_BLOCKS);
        decode(isa, sample.as_mut_slice(), pose, &mut [UnpackedGroup::zeroed(); 4]);
        if !self.scaled {
            fill_unit_scales(pose);
        }
    }

    /// Samples a stream of one joint, such as that of root motion.
    /// Its numbers are fine ones, so it would gain nothing from the loops above.
    #[inline(never)]
    pub fn sample_one(&self, isa: Isa, file: &[u8], moment: Moment) -> Placement<f32> {
        let mut joint = Placement::identity();
        dispatch!(isa, L => self.decode_one::<L>(file, moment, &mut joint));
        joint
    }

    #[inline(always)]
    fn decode_one<L: WithIntegers>(
        &self,
        file: &[u8],
        moment: Moment,
        joint: &mut Placement<f32>,
    ) -> Option<()> {
        let (mut rows, t) = (self.rows(file, moment.key)?, L::splat(moment.t));
        let head: &Head = rows.reader.record()?;
        let (mut channels, mut keys) = ([[Block::ONE; 3]; 2], [Block::ZERO; 6]);
        copy::<L, 3>(&head.translations, &mut channels[0]);
        if self.scaled {
            copy::<L, 3>(rows.reader.record::<StoredScales>()?, &mut channels[1]);
        }
        for _ in 0..head.vector_rows {
            let row: &VectorRow = rows.reader.record()?;
            rows.vectors(row, t, &mut channels[usize::from(row.of_scales != 0)])?;
        }
        [joint.translation, joint.scale] = each!(2, |i| Block::load::<Vec3, f32>(&channels[i], 0));
        if head.kind == STILL {
            joint.rotation = Quaternion::from_array(each!(4, |c| block(&head.rotations[c]).0[0]));
            return Some(());
        }
        rows.any_rotations::<L>(head, &mut keys)?;
        let [a, b] = unit_keys(each!(6, |i| L::load(&keys[i].0)));
        let rotation = SharedSlerp::new(t).between(a, b).to_array();
        joint.rotation = Quaternion::from_array(each!(4, |c| rotation[c].first()));
        Some(())
    }

    /// Fills `velocities` with the rates from the frame before a moment to the frame after it.
    /// `pose` is used as scratch memory.
    pub fn velocities(
        &self,
        isa: Isa,
        file: &[u8],
        moment: Moment,
        pose: &mut [Block],
        velocities: &mut [Block],
    ) {
        self.sample(isa, file, Moment { t: 0.0, ..moment }, pose);
        self.sample(isa, file, Moment { t: 1.0, ..moment }, velocities);
        dispatch!(isa, L => rates::<L>(PoseBlocks::new(pose), PoseBlocksMut::new(velocities), self.grid.keys.rate));
    }
}

/// Replaces the later of two frames with the rates that lead to it.
#[inline(always)]
fn rates<L: FloatLanes>(earlier: PoseBlocks<'_>, mut later: PoseBlocksMut<'_>, rate: f64) {
    let (duration, rate) = (L::splat((1.0 / rate) as f32), L::splat(rate as f32));
    for group in 0..earlier.groups() {
        for lane in lane_starts::<L>(BLOCK) {
            let (a, b) = (earlier.load::<L>(group, lane), later.read().load::<L>(group, lane));
            let spin = angular_velocity(a.rotation, b.rotation, duration, Frame::World);
            let rates = Placement {
                rotation: Quaternion::new(spin, L::zero()),
                translation: (b.translation - a.translation) * rate,
                scale: (b.scale - a.scale) * rate,
            };
            later.store(group, lane, rates);
        }
    }
}
