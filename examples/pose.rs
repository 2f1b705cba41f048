//! Prints where each joint of a clip is at some time.

#[path = "support/mod.rs"]
mod motion_data;
#[path = "crowd/rig.rs"]
mod rig;

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

const USAGE: &str = "usage: pose CLIP.bvh SECONDS
Prints each joint as `name x y z`, in model space and the file's units. Frame 0 is at time 0, and
a time beyond either end gives that end.";

fn main() -> ExitCode {
    motion_data::exit::exit_code("pose", run())
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut out = io::stdout().lock();
    let (path, seconds) = match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [flag] if flag == "-h" || flag == "--help" => return Ok(writeln!(out, "{USAGE}")?),
        [path, seconds] => (path.clone(), seconds.to_string_lossy().into_owned()),
        _ => return Err(USAGE.into()),
    };
    let time = seconds.parse().ok().filter(|time: &f64| time.is_finite());
    let time = time.ok_or(format!("`{seconds}` is not a finite number of seconds"))?;
    let motion = motion_data::bvh::read(path)?;
    for (joint, [x, y, z]) in motion.joints.iter().zip(rig::positions(&motion, time)?) {
        writeln!(out, "{} {x:.6} {y:.6} {z:.6}", joint.name)?;
    }
    Ok(())
}
