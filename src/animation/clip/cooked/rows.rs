//! Decodes the rows of the two frames around a moment. Each lane is a joint, or one moving component
//! of a translation or a scale.
//!
//! For each row of each frame:
//!
//! 1. Predict the row's integers, on the line between the two knots of the segment.
//! 2. Subtract the frame's bit-packed *excess*, which gives the true integers.
//! 3. Scale them by the row's steps and add its centres.

use super::reader::{StoredBlock, block};
use super::record::{Head, SHORT_KNOTS, VECTOR_FLOATS, VectorRow};
use crate::animation::run::unpack::{StreamReader, Window};
use crate::simd::{BLOCK, FloatLanes, Integers, KeyLanes, WithIntegers, each, lane_starts};
use crate::view::Block;

/// The stereographic coordinates of a group's rotations: x in both frames, then y, then z.
pub type RotationKeys = [Block; 6];

/// The point `frames` along the line between two knots that are 2^`power` frames apart, rounded
/// down. The product is split in two so that it cannot overflow for any 32-bit knots.
#[inline(always)]
pub fn predicted<I: Integers>([from, to]: [I; 2], frames: I, power: u32) -> I {
    let rise = to.sub(from);
    let fraction = rise.and(I::splat((1 << power) - 1)).mul(frames).shift_right(power);
    from.add(rise.shift_right(power).mul(frames)).add(fraction)
}

/// Reads the rows one after another. Each method returns `None` if the bytes run out.
#[derive(Clone, Copy)]
pub struct RowDecoder<'a> {
    pub reader: StreamReader<'a>,
    /// How many frames the first key is into its segment.
    pub within: i32,
    pub power: u32,
}

impl RowDecoder<'_> {
    /// Writes the next row of vectors, at `t` between the keys.
    #[inline(always)]
    pub fn vectors<L: WithIntegers>(
        &mut self,
        row: &VectorRow,
        t: L,
        out: &mut [Block; 3],
    ) -> Option<()> {
        let lanes = usize::from(row.lanes).min(BLOCK);
        let (knots, excess) =
            (longs(self.reader.knots(4 * lanes)?), self.reader.row::<L::Integers>()?);
        let keys = each!(2, |key| {
            predicted::<L::Integers>(knots, Integers::splat(self.within + key as i32), self.power)
                .sub(excess[key])
        });
        let mut values = Block::ZERO;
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
            let floats = bytemuck::cast_mut::<_, [f32; VECTOR_FLOATS]>(out);
            *floats.get_mut(usize::from(row.targets[lane]))? = values.0[lane];
        }
        Some(())
    }

    /// Writes the keys of the next three rows, whose knots have 16 bits. It passes nothing and returns
    /// `None` if a row has more than one plane.
    #[inline(always)]
    pub fn usual_rotations<L: KeyLanes>(
        &mut self,
        head: &Head,
        out: &mut RotationKeys,
    ) -> Option<()> {
        let mut reader = self.reader;
        let knots = reader.knots(3 * 2 * BLOCK)?;
        reader.three_planes(
            #[inline(always)]
            |c, plane| {
                if !L::HOLDS_BOTH_KEYS {
                    return self.coordinate::<L::Narrow>(
                        head,
                        c,
                        shorts(knots, c),
                        plane.unpack(),
                        out,
                    );
                }
                let knots = each!(2, |knot| &bytemuck::cast_ref::<_, [_; 4]>(knots[knot])[c]);
                let [centre, step] = each!(2, |i| {
                    L::load(bytemuck::cast_ref::<_, [f32; 16]>(
                        &[block(&head.rotations[2 * c + i]); 2],
                    ))
                });
                let both =
                    L::both_keys(plane, knots, self.within, self.power).mul_add(step, centre);
                both.store(&mut bytemuck::cast_mut::<_, [[f32; 2 * BLOCK]; 3]>(out)[c]);
            },
        )?;
        self.reader = reader;
        Some(())
    }

    /// Writes the keys of the next three rows, of any kind.
    #[inline(always)]
    pub fn any_rotations<L: WithIntegers>(
        &mut self,
        head: &Head,
        out: &mut RotationKeys,
    ) -> Option<()> {
        for c in 0..3 {
            let (knots, excess) =
                (self.reader.knots(usize::from(head.kind) * BLOCK)?, self.reader.row()?);
            let knots = if head.kind == SHORT_KNOTS { shorts(knots, 0) } else { longs(knots) };
            self.coordinate::<L>(head, c, knots, excess, out);
        }
        Some(())
    }

    /// Writes coordinate `c` of both keys.
    #[inline(always)]
    fn coordinate<L: WithIntegers>(
        &self,
        head: &Head,
        c: usize,
        [from, to]: [L::Integers; 2],
        excess: [L::Integers; 2],
        out: &mut RotationKeys,
    ) {
        // The knots of rotations are too close together to overflow, so their line is cheaper than
        // `predicted`.
        let rise = to.sub(from);
        let climbed = rise.mul(Integers::splat(self.within));
        for key in 0..2 {
            let line = from.add([climbed, climbed.add(rise)][key].shift_right(self.power));
            let integers = line.sub(excess[key]).to_floats();
            for lane in lane_starts::<L>(BLOCK) {
                let [centre, step] = each!(2, |i| load::<L>(&head.rotations[2 * c + i], lane));
                L::load(&integers[lane..])
                    .mul_add(step, centre)
                    .store(&mut out[2 * c + key].0[lane..]);
            }
        }
    }
}

/// A row of 16-bit integers from each window.
#[inline(always)]
fn shorts<I: Integers>(windows: [&Window; 2], row: usize) -> [I; 2] {
    each!(2, |knot| I::from_shorts(&bytemuck::cast_ref::<_, [_; 4]>(windows[knot])[row]))
}

/// The first row of 32-bit integers from each window.
#[inline(always)]
fn longs<I: Integers>(windows: [&Window; 2]) -> [I; 2] {
    each!(2, |knot| I::from_longs(&bytemuck::cast_ref::<_, [_; 2]>(windows[knot])[0]))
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
