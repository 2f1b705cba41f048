//! Calls on whole tracks, whose keys run along the last axis before the values. `_tracks.py` moves the
//! axes and makes the arrays for the results, so that those are in C order once they are moved back.

use crate::call::kinds::*;
use crate::call::{Call, Fault, Object, Run};
use crate::choices;
use pyo3::prelude::*;
use quatkern::{ErrorKind, Interpolation, Kernels, ResampleOptions, Result, SyncOptions};

/// Calls `kernel` with the row of each track. An option that is out of range is blamed on `options`.
fn for_each_track(
    run: &Run<'_>,
    options: &'static str,
    kernel: impl Fn(Kernels, usize) -> Result<()>,
) -> core::result::Result<(), Fault> {
    (0..run.len()).try_for_each(|row| {
        kernel(Kernels::fastest(), row).map_err(|error| match error.kind() {
            ErrorKind::InvalidOption => Fault::In(options, error),
            ErrorKind::TimeOutsideKeys => Fault::In("times", error),
            _ => Fault::InTrack(row, error),
        })
    })
}

/// The keywords of `resample` and `resample_vectors` that are no arrays.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Keywords {
    interpolation: String,
    ends: String,
    form: String,
    space: String,
    repeated_times: String,
    outside: String,
    gaps: String,
    longest_gap: f64,
    degrees: bool,
    scalar_first: bool,
}

impl Keywords {
    fn options(&self) -> PyResult<SyncOptions<ResampleOptions<'static>>> {
        let mut options = ResampleOptions::from(choices::interpolation(&self.interpolation)?);
        (options.ends, options.form) = (choices::ends(&self.ends)?, choices::form(&self.form)?);
        (options.space, options.outside) =
            (choices::space(&self.space)?, choices::outside(&self.outside)?);
        options.repeated_times = choices::repeated_times(&self.repeated_times)?;
        (options.gaps, options.longest_gap) = (choices::gaps(&self.gaps)?, self.longest_gap);
        SyncOptions::new(options).map_err(|error| crate::call::refused("options", error))
    }
}

/// Fills `out`, and `velocity` if it is given. The keys are rotations unless `are_vectors`.
#[pyfunction]
fn _resample<'py>(
    out: &Object<'py>,
    velocity: Option<&Object<'py>>,
    key_times: &Object<'py>,
    keys: &Object<'py>,
    times: &Object<'py>,
    slopes: [Option<Object<'py>>; 2],
    are_vectors: bool,
    keywords: Keywords,
) -> PyResult<Object<'py>> {
    let (options, mut call) =
        (keywords.options()?, Call::new(keys.py(), keywords.scalar_first, keywords.degrees));
    let rotations =
        call.optional_lists("keys", (!are_vectors).then_some(keys), QUATERNION, None)?;
    let vectors = call.optional_lists("keys", are_vectors.then_some(keys), VECTOR, None)?;
    let key_times = call.lists("key_times", key_times, NUMBER, None)?;
    let (times, count) = (call.lists("times", times, NUMBER, None)?, Some(call.len(key_times)));
    let (mut tangents, mut velocities) = ([None; 2], [None; 2]);
    for (side, name) in ["leaving", "arriving"].into_iter().enumerate() {
        if options.interpolation == Interpolation::GltfCubic && !are_vectors {
            tangents[side] = call.optional_lists(name, slopes[side].as_ref(), QUATERNION, count)?;
        } else {
            velocities[side] = call.optional_lists(name, slopes[side].as_ref(), ANGLES, count)?;
        }
    }
    let len = call.len(times);
    let rotations = rotations
        .map(|keys| PyResult::Ok((keys, call.output_lists(QUATERNION, len, Some(out))?)))
        .transpose()?;
    let vectors = vectors
        .map(|keys| PyResult::Ok((keys, call.output_lists(VECTOR, len, Some(out))?)))
        .transpose()?;
    let velocity =
        velocity.map(|velocity| call.output_lists(ANGLES, len, Some(velocity))).transpose()?;
    call.run(|run| {
        for_each_track(run, "longest_gap", |kernels, row| {
            let mut options: ResampleOptions<'_> = *options;
            let [leaving, arriving] =
                velocities.map(|side| side.map(|all| run.lists(all).row(row)).transpose());
            (options.leaving_velocities, options.arriving_velocities) = (leaving?, arriving?);
            let [leaving, arriving] =
                tangents.map(|side| side.map(|all| run.lists(all).row(row)).transpose());
            (options.leaving_tangents, options.arriving_tangents) = (leaving?, arriving?);
            let velocity = velocity.map(|all| run.lists_mut(all).row(row)).transpose()?;
            let (key_times, times) = (run.lists(key_times).row(row)?, run.lists(times).row(row)?);
            if let Some((keys, out)) = rotations {
                let (out, keys) = (run.lists_mut(out).row(row)?, run.lists(keys).row(row)?);
                kernels.resample(out, velocity, key_times, keys, times, &options)?;
            } else if let Some((keys, out)) = vectors {
                let (out, keys) = (run.lists_mut(out).row(row)?, run.lists(keys).row(row)?);
                kernels.resample_vectors(out, velocity, key_times, keys, times, &options)?;
            }
            Ok(())
        })
    })
}

/// Fills `out`. No key may be zero.
#[pyfunction]
fn _smooth_track<'py>(
    out: &Object<'py>,
    track: &Object<'py>,
    window: &Object<'py>,
    method: &str,
    scalar_first: bool,
) -> PyResult<Object<'py>> {
    let (method, mut call) = (choices::method(method)?, Call::new(track.py(), scalar_first, false));
    let (track, window) =
        (call.lists("track", track, ROTATION, None)?, call.lists("window", window, NUMBER, None)?);
    let out = call.output_lists(QUATERNION, call.len(track), Some(out))?;
    call.run(|run| {
        let (out, track, window) = (run.lists_mut(out), run.lists(track), run.lists(window));
        for_each_track(run, "method", |kernels, row| {
            kernels.smooth_track(
                out.row(row)?,
                None,
                track.row(row)?,
                window.row(row)?,
                &method.into(),
            )
        })
    })
}

/// Fills `out`.
#[pyfunction]
fn _integrate_track<'py>(
    out: &Object<'py>,
    start: &Object<'py>,
    velocities: &Object<'py>,
    durations: &Object<'py>,
    frame: &str,
    degrees: bool,
    scalar_first: bool,
) -> PyResult<Object<'py>> {
    let (frame, mut call) = (choices::frame(frame)?, Call::new(out.py(), scalar_first, degrees));
    let velocities = call.lists("velocities", velocities, ANGLES, None)?;
    let durations = call.lists("durations", durations, NUMBER, Some(call.len(velocities)))?;
    let start = call.input("start", start, SCALED_ROTATION)?;
    let out = call.output_lists(QUATERNION, call.len(velocities), Some(out))?;
    call.run(|run| {
        let (out, start) = (run.lists_mut(out), run.view(start)?);
        let (velocities, durations) = (run.lists(velocities), run.lists(durations));
        for_each_track(run, "frame", |kernels, row| {
            kernels.integrate_track(
                out.row(row)?,
                start.slice(row, 1)?,
                velocities.row(row)?,
                durations.row(row)?,
                frame,
            )
        })
    })
}

/// Fills `out`.
#[pyfunction]
fn _to_euler_track<'py>(
    out: &Object<'py>,
    track: &Object<'py>,
    seq: &str,
    degrees: bool,
    scalar_first: bool,
) -> PyResult<Object<'py>> {
    let ((order, frame), mut call) =
        (choices::seq(seq, 3)?, Call::new(out.py(), scalar_first, degrees));
    let track = call.lists("track", track, QUATERNION, None)?;
    let out = call.output_lists(ANGLES, call.len(track), Some(out))?;
    call.run(|run| {
        let (out, track) = (run.lists_mut(out), run.lists(track));
        for_each_track(run, "seq", |kernels, row| {
            kernels.to_euler_track(out.row(row)?, track.row(row)?, order, frame)
        })
    })
}

/// Fills `out`.
#[pyfunction]
fn _unroll<'py>(
    out: &Object<'py>,
    track: &Object<'py>,
    scalar_first: bool,
) -> PyResult<Object<'py>> {
    let mut call = Call::new(out.py(), scalar_first, false);
    let track = call.lists("track", track, QUATERNION, None)?;
    let out = call.output_lists(QUATERNION, call.len(track), Some(out))?;
    call.run(|run| {
        let (out, track) = (run.lists_mut(out), run.lists(track));
        for_each_track(run, "track", |kernels, row| kernels.unroll(out.row(row)?, track.row(row)?))
    })
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    crate::add_functions!(
        module,
        _resample,
        _smooth_track,
        _integrate_track,
        _to_euler_track,
        _unroll
    );
    Ok(())
}
