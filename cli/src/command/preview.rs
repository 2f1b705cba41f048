//! `quatkern preview`

use crate::report::Report;
use crate::rigs::{self, Loaded};
use crate::values::{Seconds, comparable, listed};
use crate::{Messages, output};
use anyhow::{Context, Result, anyhow, ensure};
use glam::{Mat3, Mat4, Vec3};
use quatkern::clip::{Clip, Playback};
use quatkern::crowd::{AnimateOptions, CurveOptions, Layer, LayerMode, Outputs, scratch_size};
use quatkern::skeleton::Poses;
use quatkern::skin::{Influences, SkinningMethod, Vertices, VerticesMut};
use quatkern::{Frame, Grid, GridMut, Kernels, Transform};
use quatkern_tool::body::{Body, poses};
use quatkern_tool::import::{Animation, Model};
use quatkern_tool::picture::{Film, Framing, Scene, Shape, Sticks};
use std::path::{Path, PathBuf};

/// How long a frame lasts, in the hundredths of a second that a GIF counts.
const DELAY: u16 = 4;
/// The seconds of a clip that are drawn by default, and at most.
const USUAL_LENGTH: f64 = 30.0;
const LONGEST: f64 = 600.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// A model, a rig or a cooked clip
    file: PathBuf,
    /// Which of a model's animations to draw [default: the first]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// For a cooked clip, its rig, or the model that was cooked, to see the mesh [default: a rig
    /// beside the clip that fits it]
    #[arg(long, value_name = "FILE")]
    rig: Option<PathBuf>,
    /// The picture [default: NAME.gif, in the current folder]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Where in the clip to start
    #[arg(long, value_name = "SECONDS")]
    start: Option<Seconds>,
    /// Where to stop [default: at the end, or after 30 s]
    #[arg(long, value_name = "SECONDS")]
    end: Option<Seconds>,
    /// Draw the skeleton, even if there is a mesh
    #[arg(long)]
    skeleton: bool,
    /// The width and height of the picture
    #[arg(long, value_name = "PIXELS", default_value_t = 400, value_parser = clap::value_parser!(u16).range(16..=4096))]
    size: u16,
}

pub fn run(arguments: &Arguments, messages: &mut Messages) -> Result<Report> {
    let (model, clip, name) = load(arguments, messages)?;
    let path = arguments.out.clone().unwrap_or(format!("{}.gif", output::safe_stem(&name)).into());
    let is_gif = path.extension().is_some_and(|own| own.eq_ignore_ascii_case("gif"));
    ensure!(is_gif, "the picture is a GIF, so --out must end in .gif, unlike {}", path.display());
    let (body, times) = (Body::of(&model)?, frame_times(arguments, &clip, messages)?);
    let wants_sticks = arguments.skeleton || body.surface.triangles.is_empty();
    let sticks = wants_sticks.then(|| Sticks::of(&model, &body));
    let actor = Actor::new(&model, &body, &clip, sticks.as_ref());

    let (bar, mut framing) = (output::progress(2 * times.len()), Framing::default());
    for &time in &times {
        framing.include(&actor.scene(time)?);
        bar.inc(1);
    }
    let surface = sticks.as_ref().map_or(&body.surface, |sticks| &sticks.surface);
    let mut film = Film::new(Vec::new(), [arguments.size; 2], &framing, &[surface])?;
    for &time in &times {
        film.add(&actor.scene(time)?, DELAY)?;
        bar.inc(1);
    }
    output::write(&path, &film.finish()?)?;
    Ok(Report::default().with("picture", path.to_string_lossy()).with("frames", times.len()))
}

/// The model, the clip, and a name for the picture.
fn load(arguments: &Arguments, messages: &mut Messages) -> Result<(Model, Clip, String)> {
    let (path, stem) = (arguments.file.as_path(), output::stem_of(&arguments.file));
    match rigs::load(path, messages)? {
        Loaded::Clip(clip) => {
            ensure!(
                arguments.clip.is_none(),
                "--clip is for a model, but {} is one cooked clip",
                path.display()
            );
            let rig = rigs::rig_of((&clip, path), arguments.rig.as_deref(), messages)?;
            let missing =
                || format!("{}: no rig beside it fits it; give one with --rig", path.display());
            Ok((rig.with_context(missing)?.1, *clip, stem))
        }
        Loaded::Model(model) => {
            ensure!(
                arguments.rig.is_none(),
                "--rig is for a cooked clip; cook {} with that rig first",
                path.display()
            );
            let at_rest = Animation::default();
            let animation = choose(&model, path, arguments.clip.as_deref())?.unwrap_or(&at_rest);
            let clip =
                (model.skeleton().and_then(|own| model.clip(&own, animation, &Default::default())))
                    .map_err(|error| error.in_file(path))?;
            let name = crate::cook::default_name(path, animation);
            Ok((model, clip, name))
        }
    }
}

fn choose<'a>(model: &'a Model, path: &Path, name: Option<&str>) -> Result<Option<&'a Animation>> {
    let Some(name) = name else { return Ok(model.animations.first()) };
    let found = model
        .animations
        .iter()
        .find(|own| crate::cook::names_of((path, model), own).contains(&comparable(name)));
    found.map(Some).ok_or_else(|| {
        let names = listed(model.animations.iter().map(|own| &own.name));
        anyhow!("{}: no animation is called {name:?}; it has {names}", path.display())
    })
}

/// The end itself is left out, since the picture loops.
fn frame_times(arguments: &Arguments, clip: &Clip, messages: &mut Messages) -> Result<Vec<f64>> {
    let start = arguments.start.map_or(clip.start(), |start| start.0);
    let end = arguments.end.map_or(clip.duration().min(start + USUAL_LENGTH), |end| end.0);
    if arguments.end.is_none() && end < clip.duration() {
        let whole = clip.duration();
        messages.warnings.push(format!(
            "drew {USUAL_LENGTH} s of a clip that ends at {whole:.1} s; --end draws more"
        ));
    }
    ensure!(start <= end, "the start, {start} s, is after the end, {end} s");
    ensure!(end - start <= LONGEST, "a preview lasts at most {LONGEST} s");
    let count = ((end - start) * 100.0 / f64::from(DELAY)).round().max(1.0);
    Ok((0..count as u32).map(|frame| start + (end - start) * f64::from(frame) / count).collect())
}

/// A character that plays one clip.
struct Actor<'a> {
    body: &'a Body,
    clips: [&'a Clip; 1],
    sticks: Option<&'a Sticks>,
    rest_weights: Vec<f32>,
    hips: usize,
    /// It turns the model so that y is up and it faces +z.
    turn: Mat4,
}

impl<'a> Actor<'a> {
    fn new(model: &Model, body: &'a Body, clip: &'a Clip, sticks: Option<&'a Sticks>) -> Self {
        let forward = body.forward().unwrap_or(Vec3::X.cross(body.up));
        let axes = Mat3::from_cols(body.up.cross(forward), body.up, forward);
        let rest_weights = model.curves.iter().map(|curve| curve.rest).collect();
        let turn = Mat4::from_mat3(axes.transpose());
        Self { body, clips: [clip], sticks, rest_weights, hips: body.hips(), turn }
    }

    fn scene(&self, time: f64) -> Result<Scene<'a>> {
        let (kernels, skeleton, clip) =
            (Kernels::reproducible(), &self.body.skeleton, self.clips[0]);
        let (joints, playing) =
            (skeleton.joint_count(), Layer::new(Playback::new(&self.clips, 0, time)));
        // An additive clip is shown over the rest pose.
        let added = [
            Layer::new(Poses::shared(skeleton.rest())),
            playing.with_mode(LayerMode::Additive(Frame::Body)),
        ];
        let layers = if clip.is_additive() { &added[..] } else { &[playing] };
        let scratch = &mut vec![0; scratch_size(joints.max(self.body.surface.joints.len()), 2)];

        let (mut matrices, mut root) = (vec![quatkern::Mat4::ZERO; joints], [Transform::IDENTITY]);
        kernels.root_motion(&mut root, Playback::new(&self.clips, 0, clip.start()), [time])?;
        let out = Outputs::matrices(GridMut::<quatkern::Mat4>::new(&mut matrices, joints)?);
        let options = AnimateOptions::default().with_roots(&root);
        kernels.animate(&out, skeleton, layers, &options, scratch)?;
        let turned =
            |matrix: &quatkern::Mat4| self.turn * Mat4::from_cols_array_2d(&matrix.columns);
        let matrices: Vec<_> = matrices.iter().map(turned).collect();
        let shape = match self.sticks {
            Some(sticks) => sticks.shape(&matrices),
            None => self.skinned(&matrices, &self.morph_weights(layers)?, scratch)?,
        };
        Ok(Scene { shapes: vec![shape], followed: matrices[self.hips].w_axis.truncate() })
    }

    fn morph_weights(&self, layers: &[Layer<'_>]) -> Result<Vec<f32>> {
        let (mut weights, mut options) = (self.rest_weights.clone(), CurveOptions::default());
        if !weights.is_empty() {
            options.rest = Some((&self.rest_weights).into());
            let out = GridMut::new(&mut weights, self.rest_weights.len())?;
            Kernels::reproducible().blend_curves(out, &self.body.skeleton, layers, &options)?;
        }
        Ok(weights)
    }

    fn skinned(&self, matrices: &[Mat4], weights: &[f32], scratch: &mut [u8]) -> Result<Shape<'a>> {
        let surface = &self.body.surface;
        let palette: Vec<_> =
            poses::palette(surface, matrices).iter().map(Mat4::to_cols_array_2d).collect();
        let (mut positions, mut normals) = (surface.positions.clone(), surface.normals.clone());
        Kernels::reproducible().skin_vertices(
            &VerticesMut::new(&mut positions).with_normals(&mut normals),
            &Vertices::new(&surface.morphed(weights)).with_normals(&surface.normals),
            Influences::new(&surface.entries, &surface.weights, surface.influences)?,
            Grid::<quatkern::Mat4>::shared(&palette),
            SkinningMethod::Linear,
            scratch,
        )?;
        Ok(Shape { surface, positions, normals })
    }
}
