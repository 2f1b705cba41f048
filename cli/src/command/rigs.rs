//! Loading models, and finding the rig of a cooked clip.

use crate::{Messages, output};
use anyhow::{Context, Result, bail};
use quatkern::clip::Clip;
use quatkern::skeleton::JointOrder;
use quatkern_tool::body::Body;
use quatkern_tool::import::{Contents, Format, MAX_BYTES, Model, file};
use std::path::{Path, PathBuf};

/// What a file turned out to hold.
pub enum Loaded {
    Model(Model),
    Clip(Box<Clip>),
}

/// Reads a model, a rig or a cooked clip.
pub fn load(path: &Path, messages: &mut Messages) -> Result<Loaded> {
    let bytes = file::load(path, MAX_BYTES)?;
    if bytes.starts_with(b"QKCL") {
        let clip = Clip::from_bytes(&bytes).with_context(|| path.display().to_string())?;
        return Ok(Loaded::Clip(clip.into()));
    }
    let model = Model::parse(&bytes, path.parent(), Contents::All).map_err(|e| e.in_file(path))?;
    let in_file = |warning| format!("{}: {warning}", path.display());
    messages.warnings.extend(model.warnings.iter().map(in_file));
    Ok(Loaded::Model(model))
}

/// Reads a model or a rig.
pub fn load_model(path: &Path, messages: &mut Messages) -> Result<Model> {
    match load(path, messages)? {
        Loaded::Model(model) => Ok(model),
        Loaded::Clip(_) => bail!("{}: this is a cooked clip, and not a model", path.display()),
    }
}

/// Puts a model's joints in the order that its cooked rig has, which suits level of detail. A
/// stored rig keeps its order, since clips have been cooked for that.
pub fn sort_for_shipping(model: &mut Model) -> Result<()> {
    if model.format != Format::Rig {
        let body = Body::of(model)?;
        let reach = (!model.meshes.is_empty()).then_some(&body.reach[..]);
        let order = JointOrder::by_importance(&model.parents(), &model.rest(), reach);
        model.reorder(&order.map_err(|error| model.joint_error(error))?);
    }
    Ok(())
}

/// Makes a model rest in its standing pose, as its cooked rig does, and measures it. The library mirrors,
/// retargets and measures headings from the rest pose, and a file may rest in any frame of an animation.
pub fn rest_standing(model: &mut Model) -> Result<Body> {
    let mut body = Body::of(model)?;
    model.joints.iter_mut().zip(&body.standing).for_each(|(joint, &own)| joint.rest = own);
    body.skeleton = body.standing_skeleton()?;
    Ok(body)
}

/// The rig of a cooked clip, with its path: the one that was given, or else one in the clip's
/// folder that the clip fits.
pub fn rig_of(
    (clip, clip_path): (&Clip, &Path),
    given: Option<&Path>,
    messages: &mut Messages,
) -> Result<Option<(PathBuf, Model)>> {
    let check = |model: &Model| anyhow::Ok(clip.check_skeleton(&model.skeleton()?)?);
    if let Some(path) = given {
        let mut model = load_model(path, messages)?;
        sort_for_shipping(&mut model)
            .and_then(|()| rest_standing(&mut model))
            .and_then(|_| check(&model))
            .with_context(|| format!("{} does not fit {}", clip_path.display(), path.display()))?;
        return Ok(Some((path.to_owned(), model)));
    }
    let entries = output::folder_of(clip_path).read_dir().into_iter().flatten().flatten();
    let is_rig =
        |path: &PathBuf| path.extension().is_some_and(|own| own == "qkrig") && path.is_file();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).filter(is_rig).collect();
    // Of several that fit, the rig whose name starts the clip's is the likeliest.
    let name = output::stem_of(clip_path);
    paths.sort_by_key(|path| (!name.starts_with(&output::stem_of(path)), path.clone()));
    Ok(paths.into_iter().find_map(|path| {
        let model = Model::read(&path, Contents::Motion).ok()?;
        check(&model).is_ok().then_some((path, model))
    }))
}
