//! Samples and blends float curves. Each lane is one curve of one character, so that the lanes are
//! full whether a clip has two foot contacts or two hundred morph weights.
//!
//! The output is cut into patches of characters by curves, and each value of a patch is a *cell*.
//! For each patch the blend layers are summed, the sums become means, and the other layers are
//! applied.

use super::{BlendOptions, Layer, LayerMode, Source};
use crate::animation::clip::curves::segments::{CELLS, Cells, FloatSegments};
use crate::animation::clip::{Indices, Playback};
use crate::animation::pose::layers::{LEAST_WEIGHT, moderating_scale};
use crate::animation::skeleton::Skeleton;
use crate::run::tile;
use crate::simd::{BLOCK, FloatLanes, Isa, dispatch};
use crate::view::Block;
use crate::view::threads::shareable_options;
use crate::{AverageMethod, ErrorKind, Floats, GridMut, Kernels, Result};
use core::ops::Range;

/// Options of [`blend_curves`](Kernels::blend_curves).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct CurveOptions<'a> {
    /// The options that blend the poses. Curves are averaged as translations are.
    pub blend: BlendOptions<'a>,
    /// For each curve, its value in a clip that has no track for it, and where no layer has weight.
    /// The default is 0.
    pub rest: Option<Floats<'a>>,
    /// For each curve, the joint whose weight it takes in a layer's mask, such as the head for a
    /// face. The default is joint 0.
    pub joints: Option<Indices<'a>>,
}

shareable_options!(CurveOptions { plain: [], views: [rest, joints], nested: [blend] });

impl Kernels {
    /// Samples the float curves of each character's clip into a row of `out`, whose column i is
    /// curve i. A curve for which the clip has no track is 0.
    ///
    /// An error names a character whose index is out of range or whose time is not finite.
    ///
    /// ```
    /// use quatkern::clip::{Clip, CurveTrack, Playback};
    /// use quatkern::skeleton::{Poses, Transform};
    /// use quatkern::{Ends, Grid, GridMut, Interpolation, Kernels};
    /// let frames = [Transform::IDENTITY; 31];
    /// let mut clip = Clip::from_frames(Poses::new(&frames, 1)?, 30.0, &Ends::Loop.into())?;
    /// let smile_and_frown = Grid::new(&[0.0f32, 1.0, 1.0, 0.0], 2)?;
    /// clip.set_curves(&[CurveTrack::new(0, &[0.0f32, 1.0], smile_and_frown, Interpolation::Linear)])?;
    ///
    /// let (clips, mut weights) = ([clip], [0.0f32; 4]);
    /// let playback = Playback::new(&clips, 0, &[0.25f32, 7.5]);
    /// Kernels::fastest().sample_curves(GridMut::new(&mut weights, 2)?, playback)?;
    /// assert_eq!(weights, [0.25, 0.75, 0.5, 0.5]);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    pub fn sample_curves(self, out: GridMut<'_, f32>, playback: Playback<'_>) -> Result<()> {
        playback.check(out.rows(), None)?;
        blend(self.isa, &out, &[Layer::new(playback)], &CurveOptions::default())
    }

    /// Samples and combines the float curves of the layers that [`animate`](Self::animate) takes.
    /// `out` has a row per character, and its column i is curve i. Curves blend, override and add
    /// as translations do. Layers of poses have no curves, and take no part.
    ///
    /// Errors are those of `animate`, or name a curve whose joint is out of range.
    pub fn blend_curves(
        self,
        out: GridMut<'_, f32>,
        skeleton: &Skeleton,
        layers: &[Layer<'_>],
        options: &CurveOptions<'_>,
    ) -> Result<()> {
        let (curves, joints) = (out.columns(), skeleton.joint_count());
        ErrorKind::InvalidOption
            .unless((0.0..=f32::MAX).contains(&options.blend.rest_threshold))?;
        for layer in layers {
            layer.check_shape(out.rows(), joints)?;
            layer.check_clips(0..out.rows(), joints, |_| None)?;
        }
        options.rest.map_or(Ok(()), |rest| rest.expect_len(curves))?;
        if let Some(own) = options.joints {
            own.expect_len(curves)?;
            if let Some(curve) = (0..curves).find(|&curve| own.get(curve) >= joints) {
                return Err(ErrorKind::IndexOutOfRange.at(curve));
            }
        }
        blend(self.isa, &out, layers, options)
    }
}

/// The characters and curves of one batch.
struct Patch {
    characters: Range<usize>,
    curves: Range<usize>,
    /// The distance in cells from one character's curves to the next character's.
    pitch: usize,
}

impl Patch {
    /// Each character, with the range of its cells.
    fn rows(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        let cells = |row: usize| row * self.pitch..row * self.pitch + self.curves.len();
        self.characters.clone().zip((0..).map(cells))
    }
}

/// What is done to the cells of a batch.
#[derive(Clone, Copy)]
enum Stage {
    Layer(LayerMode),
    /// Turns the sums of the blend layers into means. With `free_weights`, as in `Slime`, the sums
    /// are not divided by the total weight.
    Mean {
        rest_threshold: f32,
        free_weights: bool,
    },
}

/// The working values of one [`Patch`].
struct Batch {
    segments: FloatSegments,
    /// The number of cells in use, rounded up to whole blocks.
    len: usize,
    rest: Cells,
    /// The weights of the layer that is being added.
    weights: Cells,
    /// The sums of the blend layers' weights.
    totals: Cells,
    /// The largest of the blend weights and the rest threshold so far, unless the weights are free.
    /// The sums are scaled to suit it, so that extreme weights do not overflow.
    largest: Option<Cells>,
    values: [Block; CELLS / BLOCK],
}

#[inline(never)]
fn blend(
    isa: Isa,
    out: &GridMut<'_, f32>,
    layers: &[Layer<'_>],
    options: &CurveOptions<'_>,
) -> Result<()> {
    let (characters, curves, zeros) = (out.rows(), out.columns(), [0.0; CELLS]);
    let (segments, values) = (FloatSegments::new(), bytemuck::cast(zeros));
    let free_weights = options.blend.average.method == AverageMethod::Slime;
    let (rest_threshold, largest) =
        (options.blend.rest_threshold, (!free_weights).then_some(zeros));
    let mut batch =
        Batch { segments, len: 0, rest: zeros, weights: zeros, totals: zeros, largest, values };
    let mean = Stage::Mean { rest_threshold, free_weights };
    for first_curve in (0..curves).step_by(CELLS) {
        let width = CELLS.min(curves - first_curve);
        let pitch = if width < BLOCK { width } else { width.next_multiple_of(BLOCK) };
        let (curves, together) = (first_curve..first_curve + width, CELLS / pitch);
        if let Some(rest) = &options.rest {
            for row in batch.rest.chunks_exact_mut(pitch).take(characters) {
                for (cell, curve) in row.iter_mut().zip(curves.clone()) {
                    *cell = rest.get(curve).unwrap_or_default();
                }
            }
        }
        for first in (0..characters).step_by(together) {
            let characters = first..first + together.min(characters - first);
            batch.len = (characters.len() * pitch).next_multiple_of(BLOCK);
            let patch = Patch { characters, curves: curves.clone(), pitch };
            batch.totals[..batch.len].fill(0.0);
            if let Some(largest) = &mut batch.largest {
                largest[..batch.len].fill(rest_threshold);
            }
            batch.values[..batch.len / BLOCK].fill(Block::ZERO);
            for layer in layers.iter().filter(|layer| layer.mode == LayerMode::Blend) {
                batch.add(isa, &patch, layer, options)?;
            }
            batch.run(isa, mean);
            for layer in layers.iter().filter(|layer| layer.mode != LayerMode::Blend) {
                batch.add(isa, &patch, layer, options)?;
            }
            batch.write(isa, &patch, out)?;
        }
    }
    Ok(())
}

impl Batch {
    /// Samples one layer for every cell of the patch, and applies it.
    fn add(
        &mut self,
        isa: Isa,
        patch: &Patch,
        layer: &Layer<'_>,
        options: &CurveOptions<'_>,
    ) -> Result<()> {
        let Source::Clips(playback) = &layer.source else { return Ok(()) };
        let mut mask = [1.0; CELLS];
        let take = |mask: &mut Cells, of_joints: Option<Floats<'_>>| {
            let Some(of_joints) = of_joints else { return };
            for (weight, curve) in mask.iter_mut().zip(patch.curves.clone()) {
                let joint = options.joints.map_or(0, |joints| joints.get(curve));
                *weight = of_joints.get(joint).unwrap_or_default();
            }
        };
        take(&mut mask, layer.shared_mask());
        let is_additive = matches!(layer.mode, LayerMode::Additive(_));
        self.segments.hold(&if is_additive { &[0.0; CELLS] } else { &self.rest }[..self.len]);
        self.weights[..self.len].fill(0.0);
        for (character, cells) in patch.rows() {
            let Some(weight) = layer.weight(character) else { continue };
            if layer.has_mask_per_character() {
                take(&mut mask, layer.mask_of(character));
            }
            let (clip, time) = playback.of(character)?;
            clip.gather_curves(
                (time, playback.times.is_double()),
                &patch.curves,
                &mut self.segments,
                cells.start,
            );
            self.weights[cells].iter_mut().zip(&mask).for_each(|(own, mask)| *own = weight * mask);
        }
        self.run(isa, Stage::Layer(layer.mode));
        Ok(())
    }

    #[inline(never)]
    fn run(&mut self, isa: Isa, stage: Stage) {
        dispatch!(isa, L => self.run_lanes::<L>(stage))
    }

    #[inline(always)]
    fn run_lanes<L: FloatLanes>(&mut self, stage: Stage) {
        let values: &mut Cells = bytemuck::cast_mut(&mut self.values);
        for step in 0..self.len.min(CELLS) / L::WIDTH {
            let cell = step * L::WIDTH;
            let (mut so_far, mut total) = (L::load(&values[cell..]), L::load(&self.totals[cell..]));
            let result = match stage {
                Stage::Mean { rest_threshold, free_weights } => {
                    let rest = L::load(&self.rest[cell..]);
                    let mut threshold = L::splat(rest_threshold);
                    if let Some(largest) = &self.largest {
                        threshold = threshold * moderating_scale(L::load(&largest[cell..]));
                    }
                    mean(so_far, total, rest, threshold, free_weights)
                }
                Stage::Layer(mode) => {
                    let (value, mut weight) =
                        (self.segments.values::<L>(cell), L::load(&self.weights[cell..]));
                    if let (LayerMode::Blend, Some(largest)) = (mode, &mut self.largest) {
                        let before = L::load(&largest[cell..]);
                        let now = before.max(weight.abs());
                        now.store(&mut largest[cell..]);
                        let change = moderating_scale(now) / moderating_scale(before);
                        (so_far, total) = (so_far * change, total * change);
                        weight = weight * moderating_scale(now);
                    }
                    (total + weight).store(&mut self.totals[cell..]);
                    let changed = match mode {
                        _ if mode.overrides() => towards(so_far, value, weight),
                        _ => value.mul_add(weight, so_far),
                    };
                    L::select(weight.eq(L::zero()), so_far, changed)
                }
            };
            result.store(&mut values[cell..]);
        }
    }

    fn write(&self, isa: Isa, patch: &Patch, out: &GridMut<'_, f32>) -> Result<()> {
        let values: &Cells = bytemuck::cast_ref(&self.values);
        for (character, cells) in patch.rows() {
            if patch.pitch >= BLOCK {
                let blocks = &self.values[cells.start / BLOCK..];
                tile::store(isa, out, (character, patch.curves.start), cells.len(), blocks);
            } else {
                let (row, mut own) =
                    (out.row(character)?, patch.curves.clone().zip(&values[cells]));
                own.try_for_each(|(curve, &value)| row.set(curve, value))?;
            }
        }
        Ok(())
    }
}

/// Turns a weighted sum into a mean. The rest value makes up any missing weight.
#[inline(always)]
fn mean<L: FloatLanes>(sum: L, total: L, rest: L, rest_threshold: L, free_weights: bool) -> L {
    if free_weights {
        return rest.mul_add(L::one() - total, sum);
    }
    let missing = L::zero().max(rest_threshold - total);
    let total = (total + missing).tainted_by(total);
    L::select(total.lt(L::splat(LEAST_WEIGHT)), rest, rest.mul_add(missing, sum) / total)
}

/// Lerps with a weight that is clamped to 0..1. A weight of 1 gives exactly `to`.
#[inline(always)]
fn towards<L: FloatLanes>(from: L, to: L, weight: L) -> L {
    let t = weight.clamp_fraction();
    L::select(t.eq(L::one()), to, (to - from).mul_add(t, from))
}
