//! Compares the averages and the splines.
//!
//! `cargo run --release --example compare [-- --out FOLDER] [CLIP.bvh ...]`
//!
//! It draws where each average jumps, and linear against cubic velocity. Then it drops three of
//! every four frames of the clips (generated ones by default), rebuilds them with each curve, and
//! prints the errors.

#[path = "../support/mod.rs"]
mod mocap;

mod plots;
mod rebuild;

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

const USAGE: &str = "usage: compare [--out FOLDER] [CLIP.bvh ...]";

fn main() -> ExitCode {
    mocap::exit::exit_code("compare", run())
}

fn run() -> Result<(), Box<dyn Error>> {
    let (mut folder, mut clips) = (PathBuf::from("target/compare"), Vec::new());
    let mut out = io::stdout().lock();
    let mut arguments = std::env::args_os().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.to_str() {
            Some("--out") => folder = arguments.next().ok_or(USAGE)?.into(),
            Some("--help" | "-h") => {
                writeln!(out, "{USAGE}")?;
                return Ok(());
            }
            Some(option) if option.starts_with('-') => return Err(USAGE.into()),
            _ => clips.push(mocap::bvh::read(argument)?),
        }
    }
    if clips.is_empty() {
        clips.extend(mocap::generated::all().into_iter().map(|(_, clip)| clip));
    }

    std::fs::create_dir_all(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    for path in plots::draw_all(&folder)? {
        writeln!(out, "wrote {}", path.display())?;
    }

    writeln!(out, "\nError of the rebuilt frames, in degrees:\n")?;
    writeln!(
        out,
        "| curve | median | mean | 99th percentile | largest |\n| --- | --- | --- | --- | --- |"
    )?;
    for (name, options) in rebuild::curves() {
        let errors = rebuild::errors(&clips, &options)?
            .ok_or("the clips need a joint that moves, and at least 6 frames")?;
        let rebuild::Errors { median, mean, percentile_99, largest } = errors;
        writeln!(out, "| {name} | {median:.4} | {mean:.4} | {percentile_99:.2} | {largest:.1} |")?;
    }
    Ok(())
}
