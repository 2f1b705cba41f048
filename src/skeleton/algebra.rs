//! Operations on transforms and poses that need no skeleton.

use super::packed::{self, Packed, PackedMut};
use super::{AffineGridMut, Poses, PosesMut, Transform, Transforms, TransformsMut};
use crate::kernel::exponential::{difference, short_log};
use crate::kernel::rig::Placement;
use crate::layout::rig::Origin;
use crate::layout::{ANY, Block, Reader, agreed_len, lane_starts, map};
use crate::simd::{BLOCK, Isa, Lanes, dispatch};
use crate::{
    Floats, FloatsMut, Frame, Grid, Input, Kernels, Mat3x4, Output, Quat, Quats, Result, Vec3, View,
};
use bytemuck::Zeroable;

/// Transforms per tile on the stack.
const TILE: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Compose,
    Invert,
    Subtract(Frame),
}

impl Kernels {
    /// `a ∘ b`, which applies `b` first: a child in its parent, or a step of root motion.
    ///
    /// Scales multiply axis by axis, which is exact if that of `a` is uniform. If the translations
    /// of `a` or `out` are `f64`, the sum is taken in `f64`. The rotation is not renormalised.
    pub fn compose_transforms<'a>(
        self,
        out: impl Into<TransformsMut<'a>>,
        a: impl Into<Transforms<'a>>,
        b: impl Into<Transforms<'a>>,
    ) -> Result<()> {
        combine(self.isa, Operation::Compose, out.into().into(), Poses::shared(a), Poses::shared(b))
    }

    /// The transform that gives the identity when `a` is [composed](Self::compose_transforms) with it. If the
    /// scale is uniform it is the inverse in every sense. A scale of 0 stays 0.
    pub fn invert_transforms<'a>(
        self,
        out: impl Into<TransformsMut<'a>>,
        a: impl Into<Transforms<'a>>,
    ) -> Result<()> {
        combine(
            self.isa,
            Operation::Invert,
            out.into().into(),
            Poses::shared(a),
            Poses::shared(&Transform::IDENTITY),
        )
    }

    /// The matrix of each transform, with no kinematics. The inverted model transforms of a bind
    /// pose with uniform scales give a [`Skin`](super::Skin) its matrices this way. Doubles are
    /// narrowed.
    pub fn transforms_to_matrices<'a>(
        self,
        out: impl Into<AffineGridMut<'a>>,
        poses: Poses<'_>,
    ) -> Result<()> {
        to_matrices(self.isa, out.into(), poses)
    }

    /// The poses that an [additive layer](crate::crowd::LayerMode::Additive) of the same `frame`
    /// adds to `reference` to give `poses`. Translations subtract, and scales divide.
    pub fn make_additive(
        self,
        out: PosesMut<'_>,
        poses: Poses<'_>,
        reference: Poses<'_>,
        frame: Frame,
    ) -> Result<()> {
        combine(self.isa, Operation::Subtract(frame), out, poses, reference)
    }

    /// Johnson's distance from one posture to each row of `many`: √(Σ wⱼ·|log(aⱼ*·bⱼ)|²), in
    /// half-angle radians. `weights` has one per joint; 1/joints gives a root mean square.
    pub fn posture_distances(
        self,
        mut out: impl Output<f32>,
        one: impl Input<Quat>,
        many: Grid<'_, Quat>,
        weights: impl Input<f32>,
    ) -> Result<()> {
        posture_distances(self.isa, out.view_mut(), one.view(), many, weights.view())
    }
}

fn to_matrices(isa: Isa, grid: AffineGridMut<'_>, poses: Poses<'_>) -> Result<()> {
    let (rows, joints) = grid.shape();
    poses.expect_shape(rows, joints)?;
    // What all elements share is read before any write, so it may lie within the output.
    let Poses { rotations, translations, scales } = poses;
    let shared = (rotations.only_value(), translations.only_value(), scales.only_value());
    let poses = Poses {
        rotations: shared.0.as_ref().map_or(rotations, Grid::shared),
        translations: shared.1.as_ref().map_or(translations, Grid::shared),
        scales: shared.2.as_ref().map_or(scales, Grid::shared),
    };
    for row in 0..if joints == 0 { 0 } else { rows } {
        let Transforms { rotations: rotation, translations: translation, scales: scale } =
            poses.row(row)?;
        let out = grid.top.row(row)?;
        map!(isa, (out: Mat3x4) = (rotation: Quat, translation: Vec3, scale: Vec3) => {
            Placement { rotation, translation, scale }.to_columns()
        })?;
        grid.write_last_rows(row)?;
    }
    Ok(())
}

/// One operand's tile, which is loaded only when it changes.
struct Operand<'a> {
    poses: Poses<'a>,
    blocks: [Block; packed::len(TILE)],
}

impl Operand<'_> {
    /// What all rows or columns share is read before any write, so it may lie within the output.
    fn load(&mut self, isa: Isa, row: usize, first: usize, count: usize) -> Result<()> {
        let (pose, tile) = (self.poses.row(row)?, PackedMut::new(&mut self.blocks));
        fn channel<T: crate::Value>(
            isa: Isa,
            grid: Grid<'_, T>,
            view: View<'_, T>,
            [row, first, count]: [usize; 3],
            to: &mut [Block],
        ) {
            let (same_rows, same_columns) = grid.repeats();
            if !(same_rows && (row > 0 || (same_columns && first > 0))) {
                crate::layout::rig::load_part(isa, view, first, count, to);
            }
        }
        let at = [row, first, count];
        channel(isa, self.poses.rotations, pose.rotations, at, tile.rotations.as_flattened_mut());
        channel(
            isa,
            self.poses.translations,
            pose.translations,
            at,
            tile.translations.as_flattened_mut(),
        );
        channel(isa, self.poses.scales, pose.scales, at, tile.scales.as_flattened_mut());
        Ok(())
    }
}

fn combine(
    isa: Isa,
    operation: Operation,
    out: PosesMut<'_>,
    a: Poses<'_>,
    b: Poses<'_>,
) -> Result<()> {
    let columns = out.rotations.columns();
    let mismatch = |error: crate::Error| match operation {
        Operation::Subtract(_) => error,
        _ => crate::ErrorKind::LengthMismatch.into(),
    };
    let rows = out.checked_rows(columns).map_err(mismatch)?;
    a.expect_shape(rows, columns).and(b.expect_shape(rows, columns)).map_err(mismatch)?;
    if rows == 0 {
        return Ok(());
    }
    // In `f64`, the translation of `a` is left out of the lanes and added afterwards.
    let origins = a.translations.row(0)?;
    let exact = operation == Operation::Compose
        && (origins.is_double() || View::from(out.translations.row(0)?).is_double());
    let shared_origin = a.translations.repeats().1.then(|| Origin::of(origins, 0));
    let a = if exact { Poses { translations: Grid::shared(&Vec3::ZERO), ..a } } else { a };

    let mut result = [Block::zeroed(); packed::len(TILE)];
    let [mut a, mut b] = [a, b].map(|poses| Operand { poses, blocks: result });
    for first in (0..columns).step_by(TILE) {
        let count = TILE.min(columns - first);
        for row in 0..rows {
            a.load(isa, row, first, count)?;
            b.load(isa, row, first, count)?;
            dispatch!(isa, L => combine_tile::<L>(operation, count, &mut result, &a.blocks, &b.blocks));
            let (result, out) = (Packed::new(&result), out.row(row)?);
            result.write_part(isa, out, first, !exact);
            for index in 0..if exact { count } else { 0 } {
                let origin = shared_origin.unwrap_or_else(|| Origin::of(origins, first + index));
                out.translations
                    .set_f64(first + index, origin.plus(result.get(index).translation))?;
            }
        }
    }
    Ok(())
}

#[inline(always)]
fn combine_tile<L: Lanes>(
    operation: Operation,
    count: usize,
    out: &mut [Block],
    a: &[Block],
    b: &[Block],
) {
    let (mut out, a, b) = (PackedMut::new(out), Packed::new(a), Packed::new(b));
    for first in lane_starts::<L>(count) {
        let (group, lane) = (first / BLOCK, first % BLOCK);
        let (a, b) = (a.load::<L>(group, lane), b.load::<L>(group, lane));
        let result = match operation {
            Operation::Compose => a.compose(b),
            Operation::Invert => a.child_giving(b),
            Operation::Subtract(frame) => a.minus(b, frame),
        };
        out.store(group, lane, result);
    }
}

fn posture_distances(
    isa: Isa,
    out: FloatsMut<'_>,
    one: Quats<'_>,
    many: Grid<'_, Quat>,
    weights: Floats<'_>,
) -> Result<()> {
    let joints =
        agreed_len(one.len(), many.shape().1).and_then(|joints| agreed_len(joints, weights.len()));
    let joints = match joints.map_err(|_| crate::ErrorKind::JointCountMismatch)? {
        ANY => 1,
        joints => joints,
    };
    many.expect_shape(out.len(), joints)?;
    let readers = (Reader::new(isa, one), Reader::of_grid(isa, many), Reader::new(isa, weights));
    for row in 0..out.len() {
        let sums = dispatch!(isa, L => squared_distance::<L>(&readers, row, joints));
        out.set(row, sums.iter().sum::<f32>().sqrt())?;
    }
    Ok(())
}

/// As eight partial sums, whatever the lanes.
#[inline(always)]
fn squared_distance<L: Lanes>(
    (one, many, weights): &(Reader<'_, Quat>, Reader<'_, Quat>, Reader<'_, f32>),
    row: usize,
    joints: usize,
) -> [f32; BLOCK] {
    let (mut sums, lanes) = ([0.0; BLOCK], L::load(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]));
    for first in lane_starts::<L>(joints) {
        let way = short_log(difference(
            one.load::<L>(first),
            many.load_row::<L>(row, first),
            Frame::Body,
        ));
        let exists = lanes.lt(L::splat((joints - first) as f32));
        let sum = &mut sums[first % BLOCK..];
        (L::load(sum) + (way.dot(way) * weights.load::<L>(first)).keep_if(exists)).store(sum);
    }
    sums
}
