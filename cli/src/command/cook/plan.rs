//! Which clips to make, from which animations, under which names.

use super::settings::{Settings, SettingsFile};
use crate::output::{self, Stems};
use crate::values::{comparable, listed};
use anyhow::{Result, bail};
use quatkern_tool::import::{Animation, Format, Model};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// A file that animations come from.
pub struct Source {
    pub path: PathBuf,
    pub model: Model,
}

/// The index of a source, and that of an animation in it.
pub type Take = (usize, usize);

/// A clip to make.
#[derive(Clone)]
pub struct Order {
    /// Its file's name, without the extension.
    pub stem: String,
    pub take: Take,
    pub settings: Settings,
    pub is_mirrored: bool,
}

/// A clip is named after its file too, so that the clips of several models can share a folder.
pub fn default_name(path: &Path, animation: &Animation) -> String {
    match (output::stem_of(path), &*animation.name) {
        (stem, "") => stem,
        (stem, name) => format!("{stem}_{name}"),
    }
}

/// An animation answers to its own name, to its clip's, and to that of a file which has no other.
/// The names are [`comparable`].
pub fn names_of((path, model): (&Path, &Model), animation: &Animation) -> Vec<String> {
    let whole = default_name(path, animation);
    let mut names = vec![animation.name.clone(), output::safe_stem(&whole), whole];
    names.extend((model.animations.len() == 1).then(|| output::stem_of(path)));
    let mut names: Vec<_> = names.iter().map(|name| comparable(name)).collect();
    names.sort();
    names.dedup();
    names
}

/// The animations of all the sources, by name.
pub struct Catalogue<'a> {
    sources: &'a [Source],
    takes: Vec<Take>,
    by_name: HashMap<String, Vec<Take>>,
}

impl<'a> Catalogue<'a> {
    pub fn new(sources: &'a [Source]) -> Self {
        let mut all = Self { sources, takes: Vec::new(), by_name: HashMap::new() };
        for (file, Source { path, model }) in sources.iter().enumerate() {
            for (index, animation) in model.animations.iter().enumerate() {
                all.takes.push((file, index));
                for name in names_of((path, model), animation) {
                    all.by_name.entry(name).or_default().push((file, index));
                }
            }
        }
        all
    }

    pub fn animation(&self, (file, index): Take) -> &'a Animation {
        &self.sources[file].model.animations[index]
    }

    pub fn format(&self, (file, _): Take) -> Format {
        self.sources[file].model.format
    }

    fn default_name(&self, take: Take) -> String {
        default_name(&self.sources[take.0].path, self.animation(take))
    }

    /// The animations that have this name, of which there is at least one.
    fn find_all(&self, name: &str) -> Result<&[Take]> {
        let Some(takes) = self.by_name.get(&comparable(name)) else {
            let shown = |&take: &Take| match &*self.animation(take).name {
                "" => self.default_name(take),
                own => own.to_owned(),
            };
            bail!(
                "no animation is called {name:?}; there are {}",
                listed(self.takes.iter().map(shown))
            );
        };
        Ok(takes)
    }

    pub fn find(&self, name: &str) -> Result<Take> {
        match self.find_all(name)? {
            &[take] => Ok(take),
            takes => {
                let names = listed(takes.iter().map(|&take| self.default_name(take)));
                bail!("{} animations are called {name:?}: {names}", takes.len())
            }
        }
    }

    /// The clips to make. `chosen` has the names of those that are wanted, or is empty for all.
    pub fn plan(
        &self,
        flags: &Settings,
        file: &SettingsFile,
        chosen: &[String],
    ) -> Result<Vec<Order>> {
        // For each animation, the tables that make clips of it, with the names of those that are new.
        let mut tables: HashMap<Take, Vec<(Option<&String>, &Settings)>> = HashMap::new();
        for (name, settings) in &file.clips {
            let (takes, new_name) = match &settings.from {
                Some(from) => (&[self.find(from)?][..], Some(name)),
                None => (self.find_all(name)?, None),
            };
            for &take in takes {
                let own = tables.entry(take).or_default();
                if new_name.is_none() && own.iter().any(|table| table.0.is_none()) {
                    bail!("the settings have two tables for {:?}", self.default_name(take));
                }
                own.push((new_name, settings));
            }
        }
        let mut chosen_takes = Vec::new();
        for name in
            chosen.iter().filter(|name| file.clips.get(*name).is_none_or(|own| own.from.is_none()))
        {
            chosen_takes.extend(self.find_all(name)?.iter().copied());
        }

        let (common, no_table) = (flags.or(&file.defaults), Settings::default());
        let mut orders = Vec::new();
        for &take in &self.takes {
            for (name, own) in tables.remove(&take).unwrap_or(vec![(None, &no_table)]) {
                let settings = own.or(&common);
                let is_wanted = match chosen {
                    [] => settings.skip != Some(true),
                    _ => {
                        chosen_takes.contains(&take) || name.is_some_and(|own| chosen.contains(own))
                    }
                };
                let stem = name.cloned().unwrap_or_else(|| self.default_name(take));
                if is_wanted {
                    let order = Order { stem, take, settings, is_mirrored: false };
                    let image = (order.settings.mirror == Some(true)).then(|| Order {
                        stem: format!("{}_mirrored", order.stem),
                        is_mirrored: true,
                        ..order.clone()
                    });
                    orders.extend([order].into_iter().chain(image));
                }
            }
        }
        let mut stems = Stems::default();
        orders.iter_mut().for_each(|order| order.stem = stems.take(&order.stem));
        Ok(orders)
    }
}
