//! Finds each joint's mean rotation over all frames of a clip.
//!
//! `cargo run --release --example average [-- CLIP.bvh]`
//!
//! It prints `name x y z w gap G` for each joint. The gap is near 1 when the joint's rotations
//! cluster about their mean, and near 0 when another mean would fit as well. Then it times some
//! kernels on the clip's rotations, on each back end.

mod support;

use quatkern::{Backend, Grid, Kernels, Mat4, MeanAccumulator, PowerOptions, Quat, Soa, Vec3};
use std::error::Error;
use std::hint::black_box;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};
use support::{bvh, generated};

const USAGE: &str = "usage: average [CLIP.bvh]
Prints each joint's mean rotation as `name x y z w`. Without a file it uses a generated walk.";

/// The rotations in each timed call, which are few enough to stay in the cache.
const BATCH: usize = 512;

fn main() -> ExitCode {
    support::exit::exit_code("average", run())
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut out = io::stdout().lock();
    let motion = match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [] => generated::walk(),
        [flag] if flag == "-h" || flag == "--help" => return Ok(writeln!(out, "{USAGE}")?),
        [path] if !path.as_encoded_bytes().starts_with(b"--") => bvh::read(path)?,
        _ => return Err(USAGE.into()),
    };
    let rotations: Vec<Quat> = bytemuck::cast_vec(motion.rotations_f32());
    let frames = Grid::new(&rotations, motion.joint_count())?;

    let (kernels, mut means) = (Kernels::fastest(), vec![Quat::IDENTITY; motion.joint_count()]);
    kernels.mean_poses(&mut means, None, frames, Grid::shared(&1.0))?;
    let tracks = frames.transposed()?;
    for (index, (joint, Quat { x, y, z, w })) in motion.joints.iter().zip(means).enumerate() {
        // Only the mean of a single set reports its gap.
        let gap = kernels.mean(tracks.row(index)?, 1.0)?.gap;
        writeln!(out, "{} {x:.7} {y:.7} {z:.7} {w:.7} gap {gap:.3}", joint.name)?;
    }

    writeln!(out, "\nback end: {}", kernels.name())?;
    print_times(&mut out, &rotations)
}

fn print_times(out: &mut impl Write, rotations: &[Quat]) -> Result<(), Box<dyn Error>> {
    let spread_from = |first: usize| -> Soa<Quat> {
        let picks = (0..BATCH).map(|i| first + i * rotations.len() / BATCH);
        picks.map(|i| rotations[i % rotations.len()]).collect()
    };
    let (kernels, a, b) = (Kernels::fastest(), spread_from(0), spread_from(rotations.len() / 2));
    let (mut logs, mut outers) = (Soa::<Vec3>::new(BATCH)?, Soa::<Mat4>::new(BATCH)?);
    let mut matrices = outers.clone();
    kernels.log(&mut logs, &a)?;
    kernels.add_outer_product(&mut outers, Mat4::ZERO, &a, 0.75)?;
    kernels.add_outer_product(&mut matrices, &outers, &b, 0.25)?;
    let angles: Vec<f32> = logs.iter().map(|Vec3 { x, y, z }| x.hypot(y).hypot(z)).collect();
    let (mut quats, mut vectors, mut numbers) = (a.clone(), logs.clone(), angles.clone());
    let (mut sum, power) = (MeanAccumulator::default(), PowerOptions::default());

    write!(out, "ns per rotation ")?;
    columns().try_for_each(|(heading, _)| write!(out, " {heading:>7}"))?;
    writeln!(out, "  speed-up")?;
    print_row(out, "multiply", |k| k.mul(&mut quats, &a, &b))?;
    print_row(out, "exp", |k| k.exp(&mut quats, &logs))?;
    print_row(out, "log", |k| k.log(&mut vectors, &a))?;
    print_row(out, "sinc", |k| k.sinc(&mut numbers, &angles))?;
    print_row(out, "Blow's nlerp", |k| k.nlerp_blow(&mut quats, &a, &b, 0.3))?;
    print_row(out, "accumulation", |k| k.accumulate(&mut sum, &a, 1.0))?;
    print_row(out, "power iteration", |k| {
        k.power_iteration(&mut quats, None, &matrices, &a, &power)
    })
}

/// A back end of each width that this CPU has, under its heading.
fn columns() -> impl Iterator<Item = (&'static str, Kernels)> {
    let widest = Kernels::new(Backend::Fastest16);
    [("scalar", Backend::Scalar), ("4-wide", Backend::Simd4), ("8-wide", Backend::Fastest8)]
        .map(|(heading, backend)| (heading, Kernels::new(backend)))
        .into_iter()
        .chain((widest.name() == "avx512").then_some(("16-wide", widest)))
}

fn print_row(
    out: &mut impl Write,
    name: &str,
    mut call: impl FnMut(Kernels) -> quatkern::Result<()>,
) -> Result<(), Box<dyn Error>> {
    let mut times = Vec::new();
    write!(out, "{name:<16}")?;
    for (_, kernels) in columns() {
        let time = seconds(|| call(black_box(kernels)))? * 1e9 / BATCH as f64;
        write!(out, " {time:7.2}")?;
        times.push(time);
    }
    let quickest = times.iter().copied().fold(f64::INFINITY, f64::min);
    Ok(writeln!(out, " {:8.1}x", times[0] / quickest)?)
}

/// The time of a call, from the quickest of as many runs as fit in a moment.
fn seconds(mut call: impl FnMut() -> quatkern::Result<()>) -> quatkern::Result<f64> {
    // One call can be as short as the clock's tick.
    const CALLS: u32 = 16;
    let (began, mut best) = (Instant::now(), Duration::MAX);
    while best == Duration::MAX || began.elapsed() < Duration::from_millis(15) {
        let start = Instant::now();
        (0..CALLS).try_for_each(|_| call())?;
        best = best.min(start.elapsed());
    }
    Ok(best.as_secs_f64() / f64::from(CALLS))
}
