//! Decodes a pose from a stream. Each lane is a joint, or one moving component of a translation or
//! a scale.
//!
//! A sample needs the two frames around its time. For each row of each frame:
//!
//! 1. Predict the row's integers, on the line between the two knots of the segment.
//! 2. Subtract the frame's bit-packed *excess*, which gives the true integers.
//! 3. Scale them by the row's steps and add its centres. For rotations, that gives stereographic
//!    coordinates, which become a quaternion.
//!
//! The two frames are then interpolated.

use super::reader::{ByteReader, StoredBlock, block};
use super::record::{GroupRecord, Head, SHORT_KNOTS, STILL, VECTOR_FLOATS, VectorRow};
use super::stream::PoseStream;
use crate::animation::kernel::Placement;
use crate::animation::pose::{PoseBlocks, PoseBlocksMut};
use crate::animation::run::unpack::KeyRows;
use crate::kernel::curve::SharedSlerp;
use crate::kernel::exponential::angular_velocity;
use crate::kernel::{Quaternion, Vector};
use crate::simd::{BLOCK, FloatLanes, Integers, Isa, WithIntegers, dispatch, each, lane_starts};
use crate::track::Moment;
use crate::view::Block;
use crate::{Frame, Quat};
use bytemuck::Pod;

/// The unit quaternion whose stereographic coordinates, xyz/(1 + w), are `s`.
#[inline(always)]
pub fn from_stereographic<L: FloatLanes>(s: Vector<L>) -> Quaternion<L> {
    let stretch = L::splat(2.0) / s.z.mul_add(s.z, s.y.mul_add(s.y, s.x.mul_add(s.x, L::one())));
    Quaternion::new(s * stretch, stretch - 1.0)
}

/// The point `frames` along the line between two knots that are 2^`power` frames apart, rounded
/// down. The product is split in two so that it cannot overflow for any 32-bit knots.
#[inline(always)]
pub fn predicted<I: Integers>([from, to]: [I; 2], frames: I, power: u32) -> I {
    let rise = to.sub(from);
    let fraction = rise.and(I::splat((1 << power) - 1)).mul(frames).shift_right(power);
    from.add(rise.shift_right(power).mul(frames)).add(fraction)
}

/// Reads the rows of the two frames around a moment, one row after another.
struct KeyDecoder<'a, I> {
    /// The bytes from the next row of the segment's first knot onwards. The second knot is
    /// `knot_len` bytes later.
    knots: &'a [u8],
    knot_len: usize,
    frames: KeyRows<'a>,
    /// How many frames the first key is into its segment.
    within: I,
    power: u32,
}

impl<'a, I: Integers> KeyDecoder<'a, I> {
    /// Reads the next value from both knots, and then moves on by `used` bytes.
    #[inline(always)]
    fn knots<T: Pod>(&mut self, used: usize) -> Option<[&'a T; 2]> {
        let second = ByteReader(self.knots.get(self.knot_len..)?).plain()?;
        let first = ByteReader(self.knots).plain()?;
        self.knots = self.knots.get(used..)?;
        Some([first, second])
    }

    /// Writes the next row of vectors, at `t` between the keys.
    #[inline(always)]
    fn vectors<L: FloatLanes>(
        &mut self,
        row: &VectorRow,
        t: L,
        out: &mut [Block; 3],
    ) -> Option<()> {
        let lanes = usize::from(row.lanes).min(BLOCK);
        let ([from, to], excess) = (self.knots(4 * lanes)?, self.frames.next::<I>()?);
        let (knots, mut values) = ([I::from_longs(from), I::from_longs(to)], Block::ZERO);
        let keys = each!(2, |key| {
            predicted(knots, self.within.add(I::splat(key as i32)), self.power).sub(excess[key])
        });
        for lane in lane_starts::<L>(BLOCK) {
            let (centre, step) = (load::<L>(&row.centres, lane), load::<L>(&row.steps, lane));
            // The multiply and the add are never fused, so that every back end decodes the same
            // keys even far from the origin. A step of 0 means that the integer holds the bits of a
            // float.
            let [a, b] = each!(2, |key| L::select(
                step.eq(L::zero()),
                L::load(&keys[key].as_floats()[lane..]),
                L::load(&keys[key].to_floats()[lane..]) * step + centre,
            ));
            between(a, b, t).store(&mut values.0[lane..]);
        }
        for lane in 0..lanes {
            let target = usize::from(row.targets[lane]).min(VECTOR_FLOATS - 1);
            bytemuck::cast_mut::<_, [f32; VECTOR_FLOATS]>(out)[target] = values.0[lane];
        }
        Some(())
    }

    /// Writes the rotations of the next three rows.
    #[inline(always)]
    fn rotations<L: WithIntegers<Integers = I>>(
        &mut self,
        head: &Head,
        slerp: &SharedSlerp<L>,
        out: &mut [Block; 4],
    ) -> Option<()> {
        let excess = self.frames.next_three::<L>()?;
        let knots = if head.kind == SHORT_KNOTS {
            let [from, to]: [&[_; 3]; 2] = self.knots(3 * 2 * BLOCK)?;
            each!(3, |c| [I::from_shorts(&from[c]), I::from_shorts(&to[c])])
        } else {
            let [from, to]: [&[_; 3]; 2] = self.knots(3 * 4 * BLOCK)?;
            each!(3, |c| [I::from_longs(&from[c]), I::from_longs(&to[c])])
        };
        // The knots of rotations are too close together to overflow, so their line is cheaper than
        // `predicted`.
        let keys = each!(3, |c| {
            let [from, to] = knots[c];
            let rise = to.sub(from);
            let climbed = [rise.mul(self.within), rise.mul(self.within).add(rise)];
            each!(2, |key| from
                .add(climbed[key].shift_right(self.power))
                .sub(excess[c][key])
                .to_floats())
        });
        for lane in lane_starts::<L>(BLOCK) {
            let [a, b] = each!(2, |key| from_stereographic(Vector::from_array(each!(3, |c| {
                let (centre, step) = (&head.rotations[2 * c], &head.rotations[2 * c + 1]);
                L::load(&keys[c][key][lane..]).mul_add(load(step, lane), load(centre, lane))
            }))));
            Block::store::<Quat, L>(out, lane, slerp.between(a, b));
        }
        Some(())
    }
}

#[inline(always)]
fn load<L: FloatLanes>(stored: &StoredBlock, lane: usize) -> L {
    L::load(&block(stored).0[lane..])
}

/// The point `t` of the way from `a` to `b`, which is exactly `b` when `t` is 1.
#[inline(always)]
fn between<L: FloatLanes>(a: L, b: L, t: L) -> L {
    L::select(t.eq(L::one()), b, (b - a).mul_add(t, a))
}

impl PoseStream {
    /// Samples as many groups of joints as `pose` has room for. `file` is the file that the stream
    /// was read from.
    #[inline(never)]
    pub fn sample(&self, isa: Isa, file: &[u8], moment: Moment, pose: &mut [Block]) {
        // The stream was checked when it was loaded, so the bytes cannot run out.
        dispatch!(isa, L => self.decode::<L>(file, moment, pose));
    }

    #[inline(always)]
    fn decode<L: WithIntegers>(
        &self,
        file: &[u8],
        moment: Moment,
        pose: &mut [Block],
    ) -> Option<()> {
        let keys = self.keys(file, moment.key)?;
        let frames = [file.get(keys.frames[0]..)?, file.get(keys.frames[1]..)?];
        let mut rows = KeyDecoder::<L::Integers> {
            knots: file.get(keys.knot..)?,
            knot_len: self.knot_len,
            frames: KeyRows::new(file.get(keys.widths..)?, frames),
            within: Integers::splat(keys.within as i32),
            power: self.segments.power,
        };
        let (mut records, slerp) =
            (ByteReader(file.get(self.records..)?), SharedSlerp::new(L::splat(moment.t)));
        let PoseBlocksMut { rotations, translations, scales } = PoseBlocksMut::new(pose);
        for group in 0..rotations.len() {
            let record @ GroupRecord { head, .. } = GroupRecord::read(&mut records, self.scaled)?;
            translations[group] = each!(3, |c| block(&head.translations[c]));
            match record.scales {
                Some(stored) => scales[group] = each!(3, |c| block(&stored[c])),
                None => scales[group] = [Block::ONE; 3],
            }
            for row in record.vector_rows {
                let out = if row.of_scales == 0 { &mut *translations } else { &mut *scales };
                rows.vectors(row, slerp.t, &mut out[group])?;
            }
            if head.kind == STILL {
                rotations[group] = each!(4, |c| block(&head.rotations[c]));
            } else {
                rows.rotations(head, &slerp, &mut rotations[group])?;
            }
        }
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
