//! `quatkern cook`

mod additive;
mod demands;
mod keys;
mod matching;
mod mirroring;
mod plan;
mod plot;
mod root_motion;
mod settings;
mod target;
mod transfer;
mod workshop;

pub use plan::{default_name, names_of};

use crate::report::{Report, printable};
use crate::{Messages, output, rigs, values};
use anyhow::{Context, Result, ensure};
use demands::Demands;
use plan::{Catalogue, Order, Source};
use quatkern::clip::{Clip, CookInfo};
use quatkern_tool::import::Model;
use settings::{Settings, SettingsFile};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use target::Target;
use transfer::Transfer;
use workshop::{Prepared, Workshop};

/// The steps of the progress bar for each clip.
const STEPS: usize = 1000;

#[derive(clap::Args)]
pub struct Arguments {
    /// glTF, GLB, VRM, VRMA or BVH files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Where the rig and the clips go
    #[arg(short, long, value_name = "FOLDER", default_value = ".")]
    out: PathBuf,
    /// The model or .qkrig to cook for. Files with another skeleton are retargeted onto it [default:
    /// the first file that has a skin, or else the first]
    #[arg(long, value_name = "FILE")]
    rig: Option<PathBuf>,
    /// Make a joint of the rig follow a joint of the other files. It may be repeated
    #[arg(long = "joint", value_name = "RIG_JOINT=OTHER_JOINT", value_parser = joint_pair)]
    joints: Vec<(String, String)>,
    /// Cook only this animation. It may be repeated
    #[arg(long = "clip", value_name = "NAME")]
    clips: Vec<String>,
    /// A TOML file with each clip's settings
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// Also draw size against tolerance, in FOLDER/sizes.svg
    #[arg(long)]
    plot: bool,
    #[command(flatten)]
    flags: Settings,
}

fn joint_pair(text: &str) -> Result<(String, String), &'static str> {
    let (own, other) = text.split_once('=').ok_or("expected two names, such as Hips=pelvis")?;
    Ok((own.to_owned(), other.to_owned()))
}

/// A clip that has been cooked, and not yet written.
struct Cooked<'a> {
    order: &'a Order,
    clip: Clip,
    info: CookInfo,
    tolerance: f32,
    root_joint: Option<usize>,
    uncooked_bytes: usize,
}

pub fn run(arguments: &Arguments, messages: &mut Messages) -> Result<Report> {
    let mut file =
        arguments.settings.as_deref().map(SettingsFile::read).transpose()?.unwrap_or_default();
    file.joints.extend(arguments.joints.iter().cloned());
    let load = |path: &PathBuf| {
        Ok(Source { path: path.clone(), model: rigs::load_model(path, messages)? })
    };
    let mut sources = arguments.files.iter().map(load).collect::<Result<Vec<_>>>()?;
    let (rig, own_source) = take_rig(arguments.rig.as_deref(), &mut sources, messages)?;
    let rig_path =
        arguments.out.join(format!("{}.qkrig", output::safe_stem(&output::stem_of(&rig.path))));
    let target =
        Target::new(rig.model, &rig_path).with_context(|| rig.path.display().to_string())?;

    let catalogue = &Catalogue::new(&sources);
    let orders = catalogue.plan(&arguments.flags, &file, &arguments.clips)?;
    let transfers = transfers(&target, (&sources, own_source), &file.joints, messages)?;
    let mut workshop = Workshop { target, catalogue, transfers };
    let mut plot = arguments.plot.then(plot::Plot::default);
    let cooked = cook_all(&mut workshop, &orders, plot.as_mut(), messages);
    if cooked.is_empty() && !orders.is_empty() {
        return Ok(Report::default());
    }

    // The rig comes first, so that no clip is ever there without the names of its curves and markers.
    let Target { model, body, .. } = &workshop.target;
    let rig_bytes = model.rig().map_err(|error| error.in_file(&rig.path))?.to_bytes()?;
    output::write(&rig_path, &rig_bytes)?;
    let mut rows = Vec::new();
    for own in &cooked {
        let path = arguments.out.join(format!("{}.qkclip", own.order.stem));
        let is_retargeted =
            matches!(&workshop.transfers[own.order.take.0], Some(Ok(way)) if way.retargets());
        match output::write(&path, own.clip.bytes()?) {
            Ok(()) => rows
                .push(own.describe(&path, model).with("retargeted", is_retargeted.then_some(true))),
            Err(error) => messages.fail(&error),
        }
    }
    let plot_path = arguments.out.join("sizes.svg");
    if let Some(plot) = &plot {
        output::write(&plot_path, plot.draw((model, body))?.as_bytes())?;
    }
    Ok(Report::default()
        .with("rig", rig_path.to_string_lossy())
        .with("joints", model.joints.len())
        .with("plot", plot.map(|_| plot_path.to_string_lossy()))
        .with_table("clips", rows))
}

/// The rig's model, with its joints sorted, and its index if it is one of the sources. Only the rig
/// keeps its meshes.
fn take_rig(
    given: Option<&Path>,
    sources: &mut [Source],
    messages: &mut Messages,
) -> Result<(Source, Option<usize>)> {
    let own = match given {
        Some(path) => sources.iter().position(|source| source.path == path),
        None => sources.iter().position(|source| !source.model.skins.is_empty()).or(Some(0)),
    };
    let path =
        own.map(|index| &*sources[index].path).or(given).context("there is no file")?.to_owned();
    let mut model = match own {
        Some(index) => sources[index].model.clone(),
        None => rigs::load_model(&path, messages)?,
    };
    rigs::sort_for_shipping(&mut model).with_context(|| path.display().to_string())?;
    if let Some(index) = own {
        sources[index].model = model.clone();
    }
    sources.iter_mut().for_each(|source| source.model.meshes = Vec::new());
    Ok((Source { path, model }, own))
}

/// See [`Workshop::transfers`].
fn transfers<'a>(
    target: &Target,
    (sources, own): (&'a [Source], Option<usize>),
    pairs: &BTreeMap<String, String>,
    messages: &mut Messages,
) -> Result<Vec<Option<Result<Transfer<'a>, String>>>> {
    for (joint, other) in pairs {
        target.find_joint(joint)?;
        let is_known =
            sources.iter().any(|source| values::find_joint(&source.model, other).is_some());
        ensure!(is_known, "no file has a joint {other:?} for {joint:?} to follow");
    }
    let mut transfer = |Source { path, model }: &'a Source| {
        let transfer = Transfer::new(target, model, pairs);
        let warning = transfer.as_ref().ok().and_then(Transfer::warning);
        messages.warnings.extend(warning.map(|text| format!("{}: {text}", path.display())));
        transfer.map_err(|error| format!("{}: {error:#}", path.display()))
    };
    let foreign = |(index, source)| (Some(index) != own).then(|| transfer(source));
    Ok(sources.iter().enumerate().map(foreign).collect())
}

/// A clip that fails is reported, and does not stop the others.
fn cook_all<'a>(
    workshop: &mut Workshop<'_>,
    orders: &'a [Order],
    mut plot: Option<&mut plot::Plot>,
    messages: &mut Messages,
) -> Vec<Cooked<'a>> {
    let (bar, mut all) = (output::progress(STEPS * orders.len()), Vec::new());
    for (index, order) in orders.iter().enumerate() {
        let progress =
            |share: f32| bar.set_position((STEPS as f32 * (index as f32 + share)) as u64);
        bar.set_message(printable(&order.stem));
        let cooked =
            workshop.prepare(order).and_then(|Prepared { clip: source, root_joint, warnings }| {
                messages
                    .warnings
                    .extend(warnings.iter().map(|text| format!("{}: {text}", order.stem)));
                let Target { model, body, .. } = &workshop.target;
                let (demands, uncooked_bytes) =
                    (Demands::new(body, &order.settings), source.size());
                let ((clip, info), tolerance) =
                    (demands.cook((model, body), &source, &progress)?, demands.tolerance);
                if let Some(plot) = &mut plot {
                    plot.offer(&order.stem, source, demands);
                }
                Ok(Cooked { order, clip, info, tolerance, root_joint, uncooked_bytes })
            });
        match cooked.with_context(|| order.stem.clone()) {
            Ok(cooked) => all.push(cooked),
            Err(error) => messages.fail(&error),
        }
    }
    all
}

impl Cooked<'_> {
    fn describe(&self, path: &Path, model: &Model) -> Report {
        let (info, name) = (&self.info, |joint: usize| &*model.joints[joint].name);
        Report::default()
            .with("file", path.to_string_lossy())
            .with("seconds", self.clip.duration() - self.clip.start())
            .with("bytes", info.bytes)
            .with("ratio", self.uncooked_bytes as f64 / info.bytes as f64)
            .with("rate", info.rate)
            .with_float("tolerance", self.tolerance)
            .with_float("error", info.error)
            .with("worst_joint", name(info.joint))
            .with("worst_time", info.time)
            .with("root_joint", self.root_joint.map(name))
            .with("markers", Some(self.clip.marker_count()).filter(|&count| count > 0))
    }
}
