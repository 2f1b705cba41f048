//! Writes a stream from the integers of its frames.
//!
//! The constants of each group of joints go into its record, and every component that moves gets a
//! lane of a row. Once all the frames are in, the stream is written with each allowed length of
//! segment, and the smallest result is kept.

use super::plan::{JointPlan, Quantiser};
use super::planes::Planes;
use super::quantise::transform;
use super::survey::COMPONENTS;
use crate::animation::clip::cooked::predicted;
use crate::animation::clip::cooked::reader::StoredBlock;
use crate::animation::clip::cooked::record::{Head, LONG_KNOTS, SHORT_KNOTS, STILL, VectorRow};
use crate::animation::clip::cooked::stream::{
    FrameGrid, SCALED, SEGMENT_POWERS, STEPS, Segmentation,
};
use crate::animation::clip::cooked::write::ByteWriter;
use crate::animation::pose::Channel;
use crate::animation::run::unpack::OVERRUN;
use crate::simd::{BLOCK, each};
use crate::types::{Transform, try_extend, try_filled};
use crate::view::Components;
use crate::{ErrorKind, Result, Vec3};
use alloc::vec::Vec;
use bytemuck::{Zeroable, bytes_of};
use core::mem::offset_of;
use wide::i32x8;

#[derive(Clone, Copy, Default)]
struct Row {
    /// The joint and the component in each lane.
    lanes: [Option<(usize, usize)>; BLOCK],
    /// For a row of rotations, the offset of its group's kind in the records. The kind is only
    /// settled once the range of the integers is known.
    kind_at: Option<usize>,
}

impl Row {
    /// The centres and the steps of the row's lanes.
    fn scale(&self, plans: &[JointPlan]) -> [StoredBlock; 2] {
        let (mut centres, mut steps) = ([0.0; BLOCK], [0.0; BLOCK]);
        for (lane, &(joint, c)) in self.lanes.iter().flatten().enumerate() {
            let Quantiser { centre, step } = plans[joint].components[c];
            (centres[lane], steps[lane]) = (centre, step.unwrap_or(0.0));
        }
        [stored(centres), stored(steps)]
    }
}

pub struct Packer {
    grid: FrameGrid,
    scaled: bool,
    records: ByteWriter,
    rows: Vec<Row>,
    /// The rows of each frame so far.
    frames: Vec<i32x8>,
}

/// A stream in which nothing moves, and which holds a pose bit for bit. `exact` says which channels
/// have kept tracks beside it.
pub fn exact_still_stream(
    pose: &[Transform],
    grid: FrameGrid,
    exact: &[[bool; 3]],
) -> Result<Vec<u8>> {
    let plans = try_filled(JointPlan::STILL, pose.len())?;
    Packer::with_constants(&plans, &|joint| pose[joint], grid, exact)?.finish()
}

impl Packer {
    /// Writes the records for these plans. `exact` says which channels have kept tracks beside the
    /// stream.
    pub fn new(plans: &[JointPlan], grid: FrameGrid, exact: &[[bool; 3]]) -> Result<Self> {
        let centres = |joint: usize| transform(plans[joint].components.map(|own| own.centre));
        Self::with_constants(plans, &centres, grid, exact)
    }

    /// `constants(joint)` has the value of each component that does not move.
    fn with_constants(
        plans: &[JointPlan],
        constants: &dyn Fn(usize) -> Transform,
        mut grid: FrameGrid,
        exact: &[[bool; 3]],
    ) -> Result<Self> {
        let scaled = (0..plans.len()).any(|joint| {
            exact[joint][Channel::Scale as usize]
                || plans[joint].components[6..].iter().any(|own| own.step.is_some())
                || constants(joint).scale != Vec3::ONE
        });
        if plans.iter().all(|plan| plan.components.iter().all(|c| c.step.is_none())) {
            grid.keys.count = 2;
        }
        let (records, rows, frames) = Default::default();
        let mut packer = Self { grid, scaled, records, rows, frames };
        for first in (0..plans.len()).step_by(BLOCK) {
            packer.add_group(plans, constants, first)?;
        }
        let len = packer.rows.len().checked_mul(grid.keys.count).ok_or(ErrorKind::TooLarge)?;
        packer.frames.try_reserve_exact(len).map_err(|_| ErrorKind::OutOfMemory)?;
        Ok(packer)
    }

    pub fn frame_count(&self) -> usize {
        self.grid.keys.count
    }

    /// Writes the record of the group that starts at joint `first`, and adds its rows.
    fn add_group(
        &mut self,
        plans: &[JointPlan],
        constant: &dyn Fn(usize) -> Transform,
        first: usize,
    ) -> Result<()> {
        let (joints, first_row) = (first..plans.len().min(first + BLOCK), self.rows.len());
        for channel in [3..6, 6..COMPONENTS] {
            let mut count = 0;
            for c in channel {
                for joint in
                    joints.clone().filter(|&joint| plans[joint].components[c].step.is_some())
                {
                    if count % BLOCK == 0 {
                        try_extend(&mut self.rows, [Row::default()].into_iter())?;
                    }
                    let last = self.rows.len() - 1;
                    (self.rows[last].lanes[count % BLOCK], count) = (Some((joint, c)), count + 1);
                }
            }
        }
        let (vector_rows, mut head) = (first_row..self.rows.len(), Head::zeroed());
        head.vector_rows = vector_rows.len() as u8;

        // Lanes beyond the last joint hold the identity.
        let mut constants = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0].map(|c| [c; BLOCK]);
        for joint in joints.clone() {
            let local = constant(joint);
            let floats =
                [local.rotation.floats(), local.translation.floats(), local.scale.floats()];
            for (c, &float) in floats.into_iter().flatten().enumerate() {
                constants[c][joint % BLOCK] = float;
            }
        }
        let constants = constants.map(stored);
        head.rotations[..4].copy_from_slice(&constants[..4]);
        head.translations.copy_from_slice(&constants[4..7]);
        head.kind =
            if plans[joints.clone()].iter().any(JointPlan::turns) { SHORT_KNOTS } else { STILL };
        for c in 0..if head.kind == STILL { 0 } else { 3 } {
            let lanes =
                each!(BLOCK, |lane| joints.contains(&(first + lane)).then_some((first + lane, c)));
            let row = Row { lanes, kind_at: Some(self.records.0.len() + offset_of!(Head, kind)) };
            head.rotations[2 * c..][..2].copy_from_slice(&row.scale(plans));
            try_extend(&mut self.rows, [row].into_iter())?;
        }

        self.records.put(bytes_of(&head))?;
        self.records.put(bytemuck::cast_slice(&constants[7..if self.scaled { 10 } else { 7 }]))?;
        for row in &self.rows[vector_rows] {
            let ([centres, steps], mut record) = (row.scale(plans), VectorRow::zeroed());
            for &(joint, c) in row.lanes.iter().flatten() {
                record.targets[usize::from(record.lanes)] = (c % 3 * BLOCK + joint % BLOCK) as u8;
                (record.of_scales, record.lanes) = (u8::from(c >= 6), record.lanes + 1);
            }
            self.records.put(bytes_of(&VectorRow { centres, steps, ..record }))?;
        }
        Ok(())
    }

    /// Adds the next frame, from the integers of each joint.
    pub fn add_frame(&mut self, integers: &[[i32; COMPONENTS]]) {
        let integer =
            |lane: Option<(usize, usize)>| lane.map_or(0, |(joint, c)| integers[joint][c]);
        let row = |row: &Row| i32x8::from_array(each!(BLOCK, |lane| integer(row.lanes[lane])));
        self.frames.extend(self.rows.iter().map(row));
    }

    fn frame(&self, frame: usize) -> &[i32x8] {
        &self.frames[frame * self.rows.len()..][..self.rows.len()]
    }

    /// The rows of every knot. If the last segment is short, its closing knot lies beyond the last
    /// frame. That knot is extrapolated along the segment's line, and clamped to the range of the
    /// frames.
    fn knots(&self, segments: Segmentation) -> Result<Vec<i32x8>> {
        let (mut knots, last, length) = (Vec::new(), segments.last_frame, segments.length());
        for segment in 0..=segments.count() {
            try_extend(&mut knots, self.frame(last.min(segment * length)).iter().copied())?;
        }
        let (rows, frames) = (self.rows.len(), (last % length) as i64);
        for row in 0..if frames == 0 { 0 } else { rows } {
            let (at, [low, high]) = (knots.len() - rows + row, range(&self.frames, row, rows));
            let [from, to] = [knots[at - rows].to_array(), knots[at].to_array()];
            knots[at] = i32x8::from_array(core::array::from_fn(|lane| {
                let (from, to) = (i64::from(from[lane]), i64::from(to[lane]));
                let carried = from + (to - from) * length as i64 / frames;
                carried.clamp(low[lane].into(), high[lane].into()) as i32
            }));
        }
        Ok(knots)
    }

    /// The stream, with whichever length of segment makes it smallest.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        for (index, row) in self.rows.iter().enumerate() {
            let extremes = range(&self.frames, index, self.rows.len());
            let is_long = extremes.iter().flatten().any(|&n| i16::try_from(n).is_err());
            if let Some(kind_at) = row.kind_at.filter(|_| is_long) {
                self.records.0[kind_at] = LONG_KNOTS;
            }
        }
        let mut best = Vec::new();
        for power in SEGMENT_POWERS {
            let stream = self.write(Segmentation { power, last_frame: self.frame_count() - 1 })?;
            if best.is_empty() || stream.len() < best.len() {
                best = stream;
            }
        }
        Ok(best)
    }

    fn write(&self, segments: Segmentation) -> Result<Vec<u8>> {
        let (mut out, rows, knots) =
            (ByteWriter::default(), self.rows.len(), self.knots(segments)?);
        let flags = (STEPS * u32::from(self.grid.steps)) | (SCALED * u32::from(self.scaled));
        for count in [flags as usize, self.frame_count(), segments.power as usize] {
            out.put_count(count)?;
        }
        out.put_doubles(&[self.grid.keys.rate, self.grid.origin])?;
        out.put(&self.records.0)?;
        for (knot, row) in knots.iter().zip(self.rows.iter().cycle()) {
            let (lanes, bytes) = match row.kind_at {
                Some(at) => (BLOCK, self.records.0[at].into()),
                None => (row.lanes.iter().flatten().count(), 4),
            };
            knot.as_array()[..lanes].iter().try_for_each(|n| out.put(&n.to_le_bytes()[..bytes]))?;
        }

        let (mut body, mut planes, mut longest) = (ByteWriter::default(), Planes::default(), 0);
        let mut excess = try_filled(i32x8::ZERO, rows * segments.length())?;
        for segment in 0..segments.count() {
            let (ends, inner) = (&knots[segment * rows..], segments.inner_frames(segment));
            for within in 1..=inner {
                let (frame, along) =
                    (self.frame(segment * segments.length() + within), within as i32);
                for row in 0..rows {
                    let line = predicted(
                        [ends[row], ends[rows + row]],
                        i32x8::splat(along),
                        segments.power,
                    );
                    excess[(within - 1) * rows + row] = line - frame[row];
                }
            }
            planes.fit(&excess[..inner * rows], rows)?;
            longest = planes.key_len().max(longest);
            out.put_count(body.0.len())?;
            out.put_count(planes.key_len())?;
            (0..inner).try_for_each(|frame| planes.put_key(&mut body, &excess[frame * rows..]))?;
            planes.put_widths(&mut body)?;
        }
        out.put(&body.0)?;
        try_extend(&mut out.0, core::iter::repeat_n(0, longest + OVERRUN))?;
        Ok(out.0)
    }
}

/// The least and the greatest value in each lane of one row, over frames of `rows` rows each.
fn range(keys: &[i32x8], row: usize, rows: usize) -> [[i32; BLOCK]; 2] {
    let widen = |[low, high]: [i32x8; 2], &key: &i32x8| [low.min(key), high.max(key)];
    keys[row..].iter().step_by(rows).fold([keys[row]; 2], widen).map(i32x8::to_array)
}

fn stored(floats: [f32; BLOCK]) -> StoredBlock {
    floats.map(f32::to_le_bytes)
}
