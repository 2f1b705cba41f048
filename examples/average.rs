//! Finds each joint's mean rotation over all frames of a clip.
//!
//! `cargo run --release --example average [-- CLIP.bvh]`
//!
//! It prints `name x y z w gap G` for each joint. The gap is near 1 when the joint's rotations
//! cluster about their mean, and near 0 when another mean would fit as well.

mod support;

use quatkern::{Backend, Kernels, Mean, Quat};
use std::error::Error;
use std::hint::black_box;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};
use support::{bvh, generated};

const USAGE: &str = "usage: average [CLIP.bvh]
Prints each joint's mean rotation as `name x y z w`. Without a file it uses a generated walk.";

fn main() -> ExitCode {
    support::exit::exit_code("average", run())
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut out = io::stdout().lock();
    let motion = match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [] => generated::walk(),
        [flag] if flag == "-h" || flag == "--help" => return Ok(writeln!(out, "{USAGE}")?),
        [path] => bvh::read(path)?,
        _ => return Err(USAGE.into()),
    };
    let tracks: Vec<Vec<Quat>> =
        (0..motion.joint_count()).map(|j| bytemuck::cast_vec(motion.track_f32(j))).collect();

    let kernels = Kernels::fastest();
    for (joint, mean) in motion.joints.iter().zip(means(kernels, &tracks)?) {
        let Quat { x, y, z, w } = mean.rotation;
        writeln!(out, "{} {x:.7} {y:.7} {z:.7} {w:.7} gap {:.3}", joint.name, mean.gap)?;
    }

    let scalar = microseconds(Kernels::new(Backend::Scalar), &tracks)?;
    let simd = microseconds(kernels, &tracks)?;
    writeln!(out, "\nback end: {}", kernels.name())?;
    writeln!(
        out,
        "time for {} joints, {} frames: scalar {scalar:.1} us, SIMD {simd:.1} us ({:.1}x)",
        motion.joint_count(),
        motion.frame_count(),
        scalar / simd
    )?;
    Ok(())
}

fn means(kernels: Kernels, tracks: &[Vec<Quat>]) -> quatkern::Result<Vec<Mean>> {
    tracks.iter().map(|track| kernels.mean(track, 1.0)).collect()
}

/// The quickest of as many runs as fit in a moment.
fn microseconds(kernels: Kernels, tracks: &[Vec<Quat>]) -> quatkern::Result<f64> {
    let (began, mut best) = (Instant::now(), Duration::MAX);
    loop {
        let start = Instant::now();
        black_box(means(kernels, black_box(tracks))?);
        best = best.min(start.elapsed());
        if began.elapsed() > Duration::from_millis(30) {
            return Ok(best.as_secs_f64() * 1e6);
        }
    }
}
