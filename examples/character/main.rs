//! Drives a skinned character from idle to walk to run while its head follows a ball, and draws it.

#[path = "../support/exit.rs"]
mod exit;
// The library half of the `quatkern` tool. A program of your own would depend on cli/ instead.
#[allow(dead_code, unused_imports)]
#[path = "../../cli/src/body/mod.rs"]
mod body;
#[allow(dead_code, unused_imports)]
#[path = "../../cli/src/import/mod.rs"]
mod import;
#[allow(dead_code, unused_imports)]
#[path = "../../cli/src/picture/mod.rs"]
mod picture;

mod controller;
mod figure;
mod mesh;
mod model;
mod plot;

use controller::Controller;
use glam::Vec3;
use import::{Contents, Surface};
use model::Character;
use picture::{Film, Framing, Scene, Shape};
use std::error::Error;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: character [MODEL.glb] [--out FOLDER]
Cooks the clips of a glTF model, or of a generated one, and drives it from idle to walk to run. Its
clips are found by the words idle, walk and run in their names, or else taken in that order.
Writes FOLDER/character.gif and FOLDER/switch.svg. The default folder is target/character.";

const PICTURE_SIZE: [u16; 2] = [340, 250];
const FRAMES_PER_SECOND: u16 = 20;
const SECONDS: u16 = 7;
/// As a share of the character's size.
const BALL_RADIUS: f32 = 0.028;
const TRANSITION_SECONDS: f32 = 0.35;
const SETS_OFF: f32 = 1.0;
const SPEEDS_UP: f32 = 3.0;
const STOPS: f32 = 5.75;

fn main() -> ExitCode {
    exit::exit_code("character", run())
}

fn run() -> Result<()> {
    let (mut out, mut arguments) = (io::stdout().lock(), std::env::args_os().skip(1));
    let (mut file, mut folder) = (None, PathBuf::from("target/character"));
    while let Some(argument) = arguments.next() {
        match &*argument.to_string_lossy() {
            "--out" => folder = arguments.next().ok_or("--out needs a value")?.into(),
            "--help" | "-h" => return Ok(writeln!(out, "{USAGE}")?),
            other if other.starts_with('-') || file.is_some() => {
                return Err(format!("unexpected `{other}`\n{USAGE}").into());
            }
            _ => file = Some(PathBuf::from(&argument)),
        }
    }
    let model = match &file {
        Some(path) => {
            let source = import::Model::read(path, Contents::All)?;
            source.warnings.iter().for_each(|text| eprintln!("warning: {}", in_file(path, text)));
            Character::cook(&source).map_err(|error| in_file(path, error))?
        }
        None => Character::cook(&figure::generate())?,
    };
    std::fs::create_dir_all(&folder).map_err(|error| in_file(&folder, error))?;
    let (picture, chart) = (folder.join("character.gif"), folder.join("switch.svg"));
    let (distance, miss) = film(&model, &picture).map_err(|error| in_file(&picture, error))?;
    let switch = plot::Switch::measure(&model)?;
    switch.draw(&chart).map_err(|error| in_file(&chart, error))?;

    let (joints, vertices) = (model.joints.len(), model.body.surface.positions.len());
    writeln!(out, "{joints} joints, {vertices} vertices, {distance:.2} units travelled")?;
    for (gait, clip) in model.gaits.iter().zip(&model.clips) {
        let (name, bytes, speed) = (&gait.name, clip.bytes()?.len(), gait.speed);
        writeln!(
            out,
            "{name}: {:.2} s, {bytes} bytes cooked, {speed:.2} units/s",
            clip.duration()
        )?;
    }
    match &model.gaze {
        Some(_) => writeln!(out, "the head's worst miss: {:.2} degrees", miss.to_degrees())?,
        None => writeln!(out, "no bone is named as a head, so nothing follows the ball")?,
    }
    writeln!(out, "the jump in {}'s angular velocity at a switch from run to idle:", switch.joint)?;
    for line in &switch.lines {
        writeln!(out, "  {}: {:.2} rad/s", line.name, line.jump)?;
    }
    Ok(writeln!(out, "wrote {} and {}", picture.display(), chart.display())?)
}

/// Drives the character twice: once to see how much room it needs, and once to draw it.
fn film(model: &Character, path: &Path) -> Result<(f32, f32)> {
    let (ball, mut framing) =
        (mesh::ball_surface(BALL_RADIUS * model.body.size)?, Framing::default());
    drive(model, &ball, &mut |scene| {
        framing.include(scene);
        Ok(())
    })?;
    let (file, surfaces) = (BufWriter::new(File::create(path)?), [&ball, &model.body.surface]);
    let mut film = Film::new(file, PICTURE_SIZE, &framing, &surfaces)?;
    let outcome = drive(model, &ball, &mut |scene| film.add(scene, 100 / FRAMES_PER_SECOND))?;
    film.finish()?.flush()?;
    Ok(outcome)
}

/// Shows each frame to `show`. Gives the distance travelled, and the largest angle by which the head
/// missed the ball.
fn drive(
    model: &Character,
    ball: &Surface,
    show: &mut dyn FnMut(&Scene<'_>) -> io::Result<()>,
) -> Result<(f32, f32)> {
    let [_, walk, run] = model.gaits.each_ref().map(|gait| gait.query);
    let mut controller = Controller::new(model);
    let (step, mut worst_miss) = (1.0 / f32::from(FRAMES_PER_SECOND), 0f32);
    for frame in 0..SECONDS * FRAMES_PER_SECOND {
        let time = f32::from(frame) * step;
        // Setting off and stopping are sudden, and speeding up is gradual.
        let speed = match (SETS_OFF..STOPS).contains(&time) {
            true => walk + (run - walk) * (time - SPEEDS_UP).clamp(0.0, 1.0),
            false => 0.0,
        };
        if (speed == 0.0) != (controller.speed == 0.0) {
            controller.switch_to(speed, TRANSITION_SECONDS)?;
        }
        controller.speed = speed;
        controller.advance(step)?;

        let (sin, cos) = (std::f32::consts::TAU * 2.0 * time / f32::from(SECONDS)).sin_cos();
        let ahead = Vec3::new(0.94 * sin, 0.38 * cos - 0.12, 1.0) * model.focus;
        let target = controller.position() + model.eyes + ahead;
        let (skinned, miss) = controller.skin(target)?;
        let moved = |&position: &[f32; 3]| (Vec3::from(position) + target).to_array();
        let unit = |&normal: &[f32; 3]| Vec3::from(normal).normalize().to_array();
        let (positions, normals) =
            (ball.positions.iter().map(moved), ball.normals.iter().map(unit));
        let ball =
            Shape { surface: ball, positions: positions.collect(), normals: normals.collect() };
        show(&Scene { shapes: vec![skinned, ball], followed: controller.position() })?;
        worst_miss = worst_miss.max(miss);
    }
    Ok((controller.position().length(), worst_miss))
}

fn in_file(path: &Path, error: impl std::fmt::Display) -> String {
    format!("{}: {error}", path.display())
}
