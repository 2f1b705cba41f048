//! The circular mean of plain angles.

use super::methods::why_unusable;
use super::options::check_smoothing;
use crate::kernel::average::circular_angle;
use crate::run::elements;
use crate::run::sets::{ColumnSets, OneSet, SetTiles, Weighing, with_columns};
use crate::simd::{Isa, Lanes, dispatch};
use crate::{Floats, FloatsMut, Grid, Input, Kernels, Output, Result, ViewMut};

/// The circular mean of one set of angles. `average_angle_f64` gives the angle as `f64`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AverageAngle<F = f32> {
    /// In −π..π.
    pub angle: F,
    /// How much of the sum cancelled, from 0 to 1. At 1 the angles balance out, and `angle` is
    /// meaningless.
    pub doubt: f32,
}

impl Kernels {
    /// The circular mean, atan2(Σ wᵢ·sin θᵢ, Σ wᵢ·cos θᵢ + `smoothing`), with the weights divided
    /// by their sum. Within 1e-6/(1 − doubt) rad for angles up to 100.
    ///
    /// A `smoothing` of 0 is C-lerp. Other values, from −1 to 1, are Sulley's SC-lerp, which pulls
    /// the result towards 0 by up to their arcsine. The errors are those of [`mean`](Self::mean).
    pub fn average_angle(
        self,
        angles: impl Input<f32>,
        weights: impl Input<f32>,
        smoothing: f32,
    ) -> Result<AverageAngle> {
        average_one(self.isa, angles.view(), weights.view(), smoothing)
    }

    /// The [`average_angle`](Self::average_angle) of each column of `angles`. A column for which
    /// that call would return an error gets NaN.
    pub fn average_angle_poses(
        self,
        mut out: impl Output<f32>,
        doubt: Option<FloatsMut<'_>>,
        angles: Grid<'_, f32>,
        weights: Grid<'_, f32>,
        smoothing: f32,
    ) -> Result<()> {
        let (out, doubt) = (out.view_mut(), ViewMut::or_discard(doubt));
        #[cfg(feature = "doubles")]
        if out.is_double() || doubt.is_double() {
            return super::in_doubles::average_angle_poses(
                self.isa,
                (out, doubt),
                (angles, weights),
                smoothing,
            );
        }
        average_many(self.isa, out, doubt, angles, weights, smoothing)
    }
}

fn average_many(
    isa: Isa,
    out: FloatsMut<'_>,
    doubt: FloatsMut<'_>,
    angles: Grid<'_, f32>,
    weights: Grid<'_, f32>,
    smoothing: f32,
) -> Result<()> {
    check_smoothing(smoothing)?;
    with_columns(isa, (angles, weights), Weighing::Ratios, out.len(), |sets| {
        elements!(in f32; sets.suitable(isa), [two_blocks] (out: f32, doubt: f32) = (; sets: &'a ColumnSets<'a, f32>, smoothing: f32) at position => {
            circular_angle::<L>(&mut sets.from(position.column), smoothing)
        })
    })
}

fn average_one(
    isa: Isa,
    angles: Floats<'_>,
    weights: Floats<'_>,
    smoothing: f32,
) -> Result<AverageAngle> {
    check_smoothing(smoothing)?;
    let tiles = &mut SetTiles::default();
    let set = &mut OneSet::new(isa, (&angles, &weights), Weighing::Ratios, tiles)?.filled()?;
    let mean = dispatch!(isa, L => {
        let (angle, doubt) = circular_angle::<L>(set, smoothing);
        AverageAngle { angle: angle.first(), doubt: doubt.first() }
    });
    if mean.angle.is_finite() { Ok(mean) } else { Err(why_unusable(set).into()) }
}
