//! The rig that clips are cooked for.

use crate::rigs;
use crate::values::{comparable, find_joint};
use anyhow::{Context, Result};
use quatkern::Transform;
use quatkern_tool::body::Body;
use quatkern_tool::import::{Animation, Contents, Curve, Format, Model};
use std::collections::HashMap;
use std::path::Path;

/// The rig's model, which gains curves and marker names as clips need them.
pub struct Target {
    pub model: Model,
    pub body: Body,
    /// The rest pose in the model's file. The rig rests in the standing pose instead.
    pub file_rest: Vec<Transform>,
    /// Whether the rest pose was made from a frame of a recording, and so is only roughly symmetric.
    pub has_made_up_rest: bool,
    curve_numbers: HashMap<String, usize>,
}

impl Target {
    /// `path` is where the rig will be written. If the same rig is there already, the curves and
    /// markers that clips added to it keep their numbers, so those clips stay right.
    pub fn new(mut model: Model, path: &Path) -> Result<Self> {
        let names = |model: &Model| Vec::from_iter(model.joints.iter().map(|own| own.name.clone()));
        if path.is_file()
            && let Ok(earlier) = Model::read(path, Contents::Motion)
            && names(&earlier) == names(&model)
        {
            if earlier.marker_names.starts_with(&model.marker_names) {
                model.marker_names = earlier.marker_names;
            }
            if earlier.curves.iter().zip(&model.curves).all(|(old, new)| old.name == new.name) {
                model.curves.extend(earlier.curves.into_iter().skip(model.curves.len()));
            }
        }
        let curve_numbers =
            model.curves.iter().map(|curve| comparable(&curve.name)).zip(0..).collect();
        let file_rest = model.rest();
        let body = rigs::rest_standing(&mut model)?;
        let has_made_up_rest = model.format == Format::Bvh && body.standing != file_rest;
        Ok(Self { model, body, file_rest, has_made_up_rest, curve_numbers })
    }

    /// An animation of the rig's own file. Whatever it has no keys for stays as that file has it.
    pub fn own_animation(&self, animation: &Animation) -> Animation {
        let mut own = animation.clone();
        own.hold(&self.file_rest, &self.body.standing);
        own
    }

    pub fn find_joint(&self, name: &str) -> Result<usize> {
        let missing =
            || format!("the rig has no joint {name:?}; `quatkern inspect` lists its joints");
        find_joint(&self.model, name).with_context(missing)
    }

    /// The number of the curve that has this one's name. It is added if the rig has none.
    pub fn curve_number(&mut self, curve: Curve) -> usize {
        *self.curve_numbers.entry(comparable(&curve.name)).or_insert_with(|| {
            self.model.curves.push(curve);
            self.model.curves.len() - 1
        })
    }

    /// The id of the markers that have this name. It is added if the rig has none.
    pub fn marker_id(&mut self, name: &str) -> u32 {
        let names = &mut self.model.marker_names;
        let id = names.iter().position(|known| known == name).unwrap_or_else(|| {
            names.push(name.to_owned());
            names.len() - 1
        });
        id as u32
    }
}
