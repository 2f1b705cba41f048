//! Drives a skinned character from idle to walk to run while its head follows a ball, and draws it.

#[path = "../support/exit.rs"]
mod exit;
#[path = "../cook/gltf_file.rs"]
mod gltf_file;

mod controller;
mod figure;
mod film;
mod mesh;
mod model;
mod model_file;
mod plot;

use controller::Controller;
use film::Film;
use glam::Vec3;
use model::Model;
use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: character [MODEL.glb] [--out FOLDER]
Cooks the clips of a skinned .glb or .gltf model, or of a generated one, and drives it from idle to
walk to run. The model faces +z with +y up. Its clips are found by the words idle, walk and run in
their names, or else taken in that order.
Writes FOLDER/character.gif and FOLDER/switch.svg. The default folder is target/character.";

const FRAMES_PER_SECOND: u16 = 20;
const SECONDS: u16 = 7;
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
            model_file::read(path).and_then(Model::cook).map_err(|error| in_file(path, error))?
        }
        None => Model::cook(figure::generate()?)?,
    };
    std::fs::create_dir_all(&folder).map_err(|error| in_file(&folder, error))?;
    let (picture, chart) = (folder.join("character.gif"), folder.join("switch.svg"));
    let (distance, miss) = drive(&model, &picture).map_err(|error| in_file(&picture, error))?;
    let switch = plot::Switch::measure(&model)?;
    switch.draw(&chart).map_err(|error| in_file(&chart, error))?;

    let (joints, vertices) = (model.joints.len(), model.mesh.vertices.len());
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
        None => writeln!(out, "no joint has `head` in its name, so nothing follows the ball")?,
    }
    writeln!(out, "the jump in {}'s angular velocity at a switch from run to idle:", switch.joint)?;
    for line in &switch.lines {
        writeln!(out, "  {}: {:.2} rad/s", line.name, line.jump)?;
    }
    Ok(writeln!(out, "wrote {} and {}", picture.display(), chart.display())?)
}

/// Gives the distance travelled, and the largest angle by which the head missed the ball.
fn drive(model: &Model, picture: &Path) -> Result<(f32, f32)> {
    let [_, walk, run] = model.gaits.each_ref().map(|gait| gait.query);
    let (mut controller, mut film) = (Controller::new(model), Film::create(picture, model)?);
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
        let ahead = Vec3::new(0.3 * sin, 0.12 * cos - 0.04, 0.32) * model.size;
        let ball = controller.position() + model.eyes + ahead;
        let (skinned, miss) = controller.skin(ball)?;
        film.add(&skinned, controller.position(), ball, 100 / FRAMES_PER_SECOND)?;
        worst_miss = worst_miss.max(miss);
    }
    film.finish()?;
    Ok((controller.position().length(), worst_miss))
}

fn in_file(path: &Path, error: impl std::fmt::Display) -> String {
    format!("{}: {error}", path.display())
}
