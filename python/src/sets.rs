//! Averages and fits of sets, whose members run along the last axis before the values. A set that has
//! no answer gives NaN. `_sets.py` moves the axes, and finds out why.

use crate::call::kinds::*;
use crate::call::{Call, Fault, In, Object, Run};
use crate::choices;
use pyo3::prelude::*;
use quatkern::{
    AverageMethod, AverageOptions, ErrorKind, FitKind, Floats, Grid, Kernels, MeanAccumulator,
    Quats, Result, TransformsMut, View,
};

/// Sets of up to this many members go side by side, one in each lane. A larger one has all the lanes.
const SMALL_SET: usize = 256;

/// The weights, which are all 1 if there are none.
fn weights_of<'a>(run: &'a Run<'_>, weights: Option<In<f32>>) -> Grid<'a, f32> {
    weights.map_or(Grid::shared(&1.0f32), |weights| run.lists(weights))
}

/// The answer for one set, with `nan` in place of an error that its data caused.
fn or_nan<T>(answer: Result<T>, nan: T) -> Result<T> {
    answer.or_else(
        |error| if error.kind() == ErrorKind::InvalidOption { Err(error) } else { Ok(nan) },
    )
}

/// The eigenvector mean and its doubt. It normalises a piece at a time, so the set is never copied.
fn streamed_mean(q: Quats<'_>, weights: Floats<'_>, members: usize) -> Result<([f64; 4], f32)> {
    let (kernels, mut sums, mut room) =
        (Kernels::fastest(), MeanAccumulator::default(), [[0.0f64; 4]; 512]);
    for first in (0..members).step_by(room.len()) {
        let count = room.len().min(members - first);
        kernels.normalize(&mut room[..count], q.slice(first, count)?)?;
        kernels.accumulate(&mut sums, &room[..count], weights.slice(first, count)?)?;
    }
    kernels.accumulated_mean_f64(&sums).map(|mean| (mean.rotation, mean.doubt))
}

/// `(rotation, doubt)` of each set. No member may be zero.
#[pyfunction]
fn _average<'py>(
    q: &Object<'py>,
    weights: Option<&Object<'py>>,
    reference: Option<&Object<'py>>,
    method: &str,
    step: f32,
    tolerance: f32,
    max_steps: i64,
    smoothing: f32,
    scalar_first: bool,
) -> PyResult<Object<'py>> {
    let (method, mut call) = (choices::method(method)?, Call::new(q.py(), scalar_first, false));
    let q = call.lists("q", q, ROTATION, None)?;
    let members = call.len(q);
    let is_streamed = members > SMALL_SET && method == AverageMethod::Eigenvector;
    if is_streamed {
        call.leave_normalizing_to_kernel(q);
    }
    let weights = call.optional_lists("weights", weights, NUMBER, Some(members))?;
    let reference =
        reference.map(|reference| call.input("reference", reference, ROTATION)).transpose()?;
    let (out, doubt) = (call.output(QUATERNION, None)?, call.output(NUMBER, None)?);
    call.run(|run| {
        let (kernels, blame) =
            (Kernels::fastest(), Fault::of_options("step, tolerance, max_steps or smoothing"));
        let (q, weights) = (run.lists(q), weights_of(run, weights));
        let (out, doubt) = (run.view_mut(out)?, run.view_mut(doubt)?);
        let reference = reference.map(|reference| run.view(reference)).transpose()?;
        let mut options = AverageOptions::from(method);
        (options.step, options.tolerance, options.smoothing) = (step, tolerance, smoothing);
        (options.max_steps, options.reference) = (max_steps.try_into().unwrap_or(0), reference);
        if members <= SMALL_SET {
            return kernels
                .average_poses(out, Some(doubt), q.transposed()?, weights.transposed()?, &options)
                .map_err(blame);
        }
        for set in 0..run.len() {
            let (q, weights) = (q.row(set)?, weights.row(set)?);
            options.reference = reference.map(|all| all.slice(set, 1)).transpose()?;
            let answer = match is_streamed {
                true => streamed_mean(q, weights, members),
                false => {
                    kernels.average_f64(q, weights, &options).map(|one| (one.rotation, one.doubt))
                }
            };
            let (rotation, own_doubt) =
                or_nan(answer, ([f64::NAN; 4], f32::NAN)).map_err(&blame)?;
            kernels.copy(out.slice(set, 1)?, View::one(&rotation))?;
            doubt.set(set, own_doubt)?;
        }
        Ok(())
    })
}

/// The circular mean of each set.
#[pyfunction]
fn _average_angle<'py>(
    angles: &Object<'py>,
    weights: Option<&Object<'py>>,
    smoothing: f32,
    degrees: bool,
) -> PyResult<Object<'py>> {
    let mut call = Call::new(angles.py(), false, degrees);
    let angles = call.lists("angles", angles, ANGLE, None)?;
    let members = call.len(angles);
    let weights = call.optional_lists("weights", weights, NUMBER, Some(members))?;
    let out = call.output(ANGLE, None)?;
    call.run(|run| {
        let (kernels, blame) = (Kernels::fastest(), Fault::of_options("smoothing"));
        let (out, angles, weights) =
            (run.view_mut(out)?, run.lists(angles), weights_of(run, weights));
        if members <= SMALL_SET {
            return kernels
                .average_angle_poses(
                    out,
                    None,
                    angles.transposed()?,
                    weights.transposed()?,
                    smoothing,
                )
                .map_err(blame);
        }
        for set in 0..run.len() {
            let answer = kernels.average_angle_f64(angles.row(set)?, weights.row(set)?, smoothing);
            let angle = or_nan(answer.map(|one| one.angle), f64::NAN).map_err(&blame)?;
            kernels.copy(out.slice(set, 1)?, angle)?;
        }
        Ok(())
    })
}

/// `(rotation, doubt)` of each pair of sets. If `scaled` is not `None` they are points, and the
/// translation, the scale and the residual follow.
#[pyfunction]
fn _fit<'py>(
    source: &Object<'py>,
    target: &Object<'py>,
    weights: Option<&Object<'py>>,
    scaled: Option<bool>,
    scalar_first: bool,
) -> PyResult<Object<'py>> {
    let mut call = Call::new(source.py(), scalar_first, false);
    let source = call.lists("source", source, VECTOR, None)?;
    let members = Some(call.len(source));
    let target = call.lists("target", target, VECTOR, members)?;
    let weights = call.optional_lists("weights", weights, NUMBER, members)?;
    let (rotation, doubt) = (call.output(QUATERNION, None)?, call.output(NUMBER, None)?);
    let translation = call.output_if(scaled.is_some(), VECTOR)?;
    let (scale, residual) =
        (call.output_if(scaled.is_some(), VECTOR)?, call.output_if(scaled.is_some(), NUMBER)?);
    let kind = if scaled == Some(true) { FitKind::Scaled } else { FitKind::Rigid };
    call.run(|run| {
        let (kernels, rotations, doubt) =
            (Kernels::fastest(), run.view_mut(rotation)?, Some(run.view_mut(doubt)?));
        let (source, target, weights) =
            (run.lists(source), run.lists(target), weights_of(run, weights));
        let Some(translations) = run.view_if(translation)? else {
            return Ok(kernels.fit_rotations(rotations, doubt, source, target, weights)?);
        };
        let out = TransformsMut { rotations, translations, scales: run.view_if(scale)? };
        Ok(kernels.fit_transforms(
            out,
            doubt,
            run.view_if(residual)?,
            source,
            target,
            weights,
            kind,
        )?)
    })
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    crate::add_functions!(module, _average, _average_angle, _fit);
    Ok(())
}
