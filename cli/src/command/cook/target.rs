//! The rig that clips are cooked for.

use crate::values::{comparable, find_joint};
use anyhow::{Context, Result};
use quatkern_tool::body::Body;
use quatkern_tool::import::{Contents, Curve, Format, Model};
use std::collections::HashMap;
use std::path::Path;

/// The rig's model, which gains curves and marker names as clips need them.
pub struct Target {
    pub model: Model,
    pub body: Body,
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
        let mut body = Body::of(&model)?;
        // A rest pose that is a heap is of no use to a game, or to later runs that get the rig alone.
        // Every joint of a BVH file has keys, so its clips do not depend on that pose.
        let has_made_up_rest = model.format == Format::Bvh && body.standing != model.rest();
        if has_made_up_rest {
            model.joints.iter_mut().zip(&body.standing).for_each(|(joint, &own)| joint.rest = own);
            body.skeleton = body.standing_skeleton()?;
        }
        Ok(Self { model, body, has_made_up_rest, curve_numbers })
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
