//! Cooks the clips of a BVH or glTF file, and saves them.

#[path = "../support/mod.rs"]
mod motion_data;
#[path = "../crowd/rig.rs"]
mod rig;

mod gltf_file;
mod plot;
mod source;

use quatkern::clip::CookOptions;
use source::Source;
use std::collections::HashSet;
use std::error::Error;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: cook [FILE] [OPTION ...]
Cooks each clip of a .bvh, .gltf or .glb file, or a generated walk, into FOLDER/NAME.qkclip.
Lengths are in the file's units.
  --tolerance T      the largest error allowed (default: about 1/18,000 of the skeleton's size)
  --skin-distance D  how far from each joint it is measured (default: about 1/60 of that size)
  --max-rate R       the most frames a second that tracks are raised to (default: 1000)
  --out FOLDER       default: target/cook
  --loop             the clips loop, instead of stopping at their ends
  --plot             draw size against tolerance, in FOLDER/sizes.svg
  --names            list the joints and the float curves, by their numbers in the clips";

#[derive(Default)]
struct Request {
    file: Option<PathBuf>,
    tolerance: Option<f32>,
    skin_distance: Option<f32>,
    max_rate: Option<f32>,
    folder: Option<PathBuf>,
    loops: bool,
    plot: bool,
    names: bool,
}

fn main() -> ExitCode {
    motion_data::exit::exit_code("cook", run())
}

/// `None` asks for help.
fn request() -> Result<Option<Request>> {
    let (mut request, mut arguments) = (Request::default(), std::env::args_os().skip(1));
    while let Some(argument) = arguments.next() {
        let flag = argument.to_string_lossy();
        let mut value = || arguments.next().ok_or(format!("{flag} needs a value"));
        match &*flag {
            "--tolerance" => request.tolerance = Some(positive(&flag, value()?)?),
            "--skin-distance" => request.skin_distance = Some(positive(&flag, value()?)?),
            "--max-rate" => request.max_rate = Some(positive(&flag, value()?)?),
            "--out" => request.folder = Some(value()?.into()),
            "--loop" => request.loops = true,
            "--plot" => request.plot = true,
            "--names" => request.names = true,
            "--help" | "-h" => return Ok(None),
            _ if flag.starts_with('-') || request.file.is_some() => {
                return Err(format!("unexpected `{flag}`\n{USAGE}").into());
            }
            _ => request.file = Some(argument.into()),
        }
    }
    Ok(Some(request))
}

fn positive(flag: &str, text: OsString) -> Result<f32> {
    let text = text.to_string_lossy();
    let number = text.parse().ok().filter(|&number: &f32| number > 0.0 && number.is_finite());
    Ok(number.ok_or(format!("{flag} needs a positive number such as 0.01, not `{text}`"))?)
}

fn run() -> Result<()> {
    let mut out = io::stdout().lock();
    let Some(request) = request()? else { return Ok(writeln!(out, "{USAGE}")?) };
    let ends = if request.loops { quatkern::Ends::Loop } else { quatkern::Ends::Clamp };
    let source = Source::read(request.file.as_deref(), ends)?;
    // For a person, these are 3 cm and 0.1 mm.
    let (size, one_digit) = (source.size()?, |length: f32| format!("{length:.0e}").parse::<f32>());
    let skin_distance = request.skin_distance.unwrap_or(one_digit(size / 60.0)?);
    let tolerance = request.tolerance.unwrap_or(one_digit(size / 18_000.0)?);
    let mut options = CookOptions::default();
    options.max_rate = request.max_rate.map_or(options.max_rate, f64::from);
    let folder = request.folder.unwrap_or("target/cook".into());
    std::fs::create_dir_all(&folder).map_err(|error| in_file(&folder, error))?;

    // Files come before printing, so that a closed pipe cannot cut the work short.
    let (mut rows, mut failures, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
    for (name, clip) in &source.clips {
        let name = free_name(name, &mut taken);
        match clip.cook(&source.skeleton, tolerance, skin_distance, &options) {
            Ok((cooked, info)) => {
                let path = folder.join(&name);
                std::fs::write(&path, cooked.bytes()?).map_err(|error| in_file(&path, error))?;
                rows.push((name, clip.size() as f64 / info.bytes as f64, info));
            }
            Err(error) => failures.push(format!("{name}: {error}")),
        }
    }
    let picture = request.plot.then(|| folder.join("sizes.svg"));
    if let Some(path) = &picture {
        plot::sizes(path, &source, [tolerance, skin_distance], &options)
            .map_err(|error| in_file(path, error))?;
    }

    let joints = source.joints.len();
    writeln!(out, "{joints} joints, tolerance {tolerance}, skin distance {skin_distance}")?;
    let width = rows.iter().map(|row| row.0.chars().count()).max().unwrap_or(0);
    writeln!(out, "{:width$}      bytes   ratio      Hz  worst error", "clip")?;
    for (name, ratio, info) in rows {
        let (bytes, rate, error, time) = (info.bytes, info.rate, info.error, info.time);
        let worst = format!("{error:.3e} at {time:.3} s, {}", source.joints[info.joint]);
        writeln!(out, "{name:width$} {bytes:10} {ratio:7.2} {rate:7.1}  {worst}")?;
    }
    writeln!(out, "The ratio is to the uncooked clip. The files are in {}", folder.display())?;
    if let Some(path) = picture {
        writeln!(out, "wrote {}", path.display())?;
    }
    if request.names {
        for (kind, names) in [("joint", &source.joints), ("curve", &source.curves)] {
            for (number, name) in names.iter().enumerate() {
                writeln!(out, "{kind} {number}: {name}")?;
            }
        }
    }
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n").into()) }
}

/// A file name that any system takes, and that no other clip has, even if case is ignored.
fn free_name(name: &str, taken: &mut HashSet<String>) -> String {
    let plain = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
    let stem: String = name.chars().take(60).map(plain).collect();
    let mut free = format!("{stem}.qkclip");
    for number in 2.. {
        if taken.insert(free.to_lowercase()) {
            break;
        }
        free = format!("{stem}_{number}.qkclip");
    }
    free
}

fn in_file(path: &Path, error: impl std::fmt::Display) -> String {
    format!("{}: {error}", path.display())
}
