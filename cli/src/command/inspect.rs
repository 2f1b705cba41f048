//! `quatkern inspect`

use crate::Messages;
use crate::report::Report;
use crate::rigs::{self, Loaded};
use anyhow::{Context, Result};
use glam::Vec3;
use quatkern::clip::Clip;
use quatkern_tool::body::Body;
use quatkern_tool::import::{Animation, Format, Model};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// Models, rigs or cooked clips
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The rig that names a cooked clip's markers [default: one beside the clip that fits it]
    #[arg(long, value_name = "FILE")]
    rig: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, messages: &mut Messages) -> Report {
    let mut sections = Vec::new();
    for path in &arguments.files {
        match describe(path, arguments.rig.as_deref(), messages) {
            Ok(section) => sections.push(section),
            Err(error) => messages.fail(&error),
        }
    }
    Report::default().with_sections("files", sections)
}

fn describe(path: &Path, rig: Option<&Path>, messages: &mut Messages) -> Result<Report> {
    let report = Report::default().with("file", path.to_string_lossy());
    match rigs::load(path, messages)? {
        Loaded::Model(model) => {
            describe_model(report, &model).with_context(|| path.display().to_string())
        }
        Loaded::Clip(clip) => {
            describe_clip(report, &clip, rigs::rig_of((&clip, path), rig, messages)?)
        }
    }
}

fn describe_model(report: Report, model: &Model) -> Result<Report> {
    let (body, name) = (Body::of(model)?, |joint: usize| &*model.joints[joint].name);
    let format = match model.format {
        Format::Bvh => "BVH",
        Format::Vrm => "VRM",
        Format::Vrma => "VRMA",
        Format::Rig => "rig",
        _ => "glTF",
    };
    let joints = model.joints.iter().map(|joint| {
        (Report::default().with("index", joint.index_in_file).with("name", &*joint.name))
            .with("parent", joint.parent.map(name))
            .with("humanoid_bone", joint.humanoid_bone.as_deref())
    });
    let skins = model.skins.iter().enumerate().map(|(index, skin)| {
        Report::default()
            .with("index", index)
            .with("name", &*skin.name)
            .with("joints", skin.joints.len())
    });
    let curves = model.curves.iter().enumerate().map(|(index, curve)| {
        (Report::default().with("index", index).with("name", &*curve.name))
            .with_float("rest", curve.rest)
            .with("joint", name(curve.joint))
    });
    let markers = model.marker_names.iter().enumerate();
    let markers = markers.map(|(id, name)| Report::default().with("id", id).with("name", &**name));
    let if_meshed = |count: usize| (!model.meshes.is_empty()).then_some(count);
    let influences = model.meshes.iter().flat_map(|mesh| {
        (0..mesh.positions.len()).map(|vertex| mesh.influences_of(vertex).count().max(1))
    });
    Ok(report
        .with("format", format)
        .with_float("size", body.size)
        .with("up", axis_name(body.up))
        .with("forward", body.forward().map(axis_name))
        .with("hips", name(body.hips()))
        .with("feet", Vec::from_iter(body.feet().into_iter().map(name)))
        .with("vertices", if_meshed(body.surface.positions.len()))
        .with("triangles", if_meshed(body.surface.triangles.len()))
        .with("most_influences", influences.max())
        .with_table("joints", joints)
        .with_table("skins", skins)
        .with_table("curves", curves)
        .with_table("markers", markers)
        .with_table("animations", model.animations.iter().map(describe_animation)))
}

fn describe_animation(animation: &Animation) -> Report {
    let ([start, end], channels) = (animation.span(), &animation.channels);
    (Report::default().with("name", &*animation.name).with("start", start).with("end", end))
        .with("channels", channels.len())
        .with("moving_channels", channels.iter().filter(|own| !own.is_constant()).count())
        .with("most_keys", channels.iter().map(|own| own.times.len()).max())
}

fn axis_name(axis: Vec3) -> String {
    let index = axis.abs().max_position();
    format!("{}{}", if axis[index] < 0.0 { '-' } else { '+' }, ['x', 'y', 'z'][index])
}

fn describe_clip(report: Report, clip: &Clip, rig: Option<(PathBuf, Model)>) -> Result<Report> {
    let (rig_path, rig) = rig.unzip();
    let markers = (0..).map_while(|index| clip.marker(index)).map(|marker| {
        let name = rig.as_ref().and_then(|rig| rig.marker_names.get(marker.id as usize));
        Report::default()
            .with("time", marker.time)
            .with("id", marker.id)
            .with("name", name.cloned())
    });
    Ok(report
        .with("format", "clip")
        .with("bytes", clip.bytes()?.len())
        .with("rig", rig_path.as_deref().map(Path::to_string_lossy))
        .with("joints", clip.joint_count())
        .with("start", clip.start())
        .with("end", clip.duration())
        .with("loops", clip.loops())
        .with("root_motion", clip.travels())
        .with("additive", clip.is_additive())
        .with("curves", clip.curve_count())
        .with_table("markers", markers))
}
