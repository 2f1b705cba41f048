//! Which files each file imports from.
//!
//! A file depends on the files that define the names that it uses. Each name is followed through
//! re-exports and glob imports to its definition, so a `mod.rs` that only passes names on depends on
//! nothing, and hides nothing.

use crate::files::RustFile;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::{BTreeMap, BTreeSet};
use syn::{Item, UseTree, Visibility};

/// Such as `["crate", "simd", "Lanes"]`.
type ItemPath = Vec<String>;

#[derive(Default)]
struct Module {
    file: String,
    defined: BTreeSet<String>,
    /// What each `use` brings in, by the name that it gets.
    imported: BTreeMap<String, Vec<ItemPath>>,
    globs: Vec<ItemPath>,
    /// The paths in its code. A name on its own is a path of one segment.
    mentioned: BTreeSet<ItemPath>,
}

/// A module or an item, which is the module that defines it and its name.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Target {
    Module(ItemPath),
    Item(ItemPath, String),
}

struct Crate(BTreeMap<ItemPath, Module>);

/// For each pair of a file and another that it imports from, the names that it takes.
pub fn between(files: &[RustFile]) -> BTreeMap<(String, String), BTreeSet<String>> {
    let modules = Crate(files.iter().map(|file| (module_path(file), read(file))).collect());
    let mut imports = BTreeMap::<_, BTreeSet<String>>::new();
    for (place, module) in &modules.0 {
        for path in &module.mentioned {
            for target in modules.resolve(place, path, &mut BTreeSet::new()) {
                if let Target::Item(home, name) = target
                    && home != *place
                {
                    let pair = (module.file.clone(), modules.0[&home].file.clone());
                    imports.entry(pair).or_default().insert(name);
                }
            }
        }
    }
    imports
}

fn module_path(file: &RustFile) -> ItemPath {
    let name = file.name();
    let parts = name.trim_end_matches(".rs").split('/').skip(1);
    parts.filter(|part| !["mod", "lib"].contains(part)).map(str::to_owned).collect()
}

fn read(file: &RustFile) -> Module {
    let mut module = Module { file: file.name(), ..Default::default() };
    for item in &file.syntax.items {
        let name = match item {
            Item::Use(import) => {
                let is_private = matches!(import.vis, Visibility::Inherited);
                module.add_import(Vec::new(), &import.tree, is_private);
                continue;
            }
            Item::Mod(_) => continue,
            Item::Const(it) => Some(&it.ident),
            Item::Enum(it) => Some(&it.ident),
            Item::Fn(it) => Some(&it.sig.ident),
            Item::Macro(it) => it.ident.as_ref(),
            Item::Static(it) => Some(&it.ident),
            Item::Struct(it) => Some(&it.ident),
            Item::Trait(it) => Some(&it.ident),
            Item::Type(it) => Some(&it.ident),
            _ => None,
        };
        module.defined.extend(name.filter(|name| *name != "_").map(ToString::to_string));
        // What a macro expands to is used by its caller, and not by the file that defines it.
        if !matches!(item, Item::Macro(it) if it.ident.is_some()) {
            module.add_mentions(item.to_token_stream());
        }
    }
    module
}

impl Module {
    fn add_import(&mut self, mut path: ItemPath, tree: &UseTree, is_private: bool) {
        let (ident, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_import(path, &step.tree, is_private);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.add_import(path.clone(), tree, is_private));
            }
            UseTree::Glob(_) => return self.globs.push(path),
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(it.rename.to_string())),
        };
        path.extend((ident != "self").then(|| ident.to_string()));
        let name = alias.or(path.last().cloned()).unwrap_or_default();
        // A trait is often used without being named again.
        self.mentioned.extend(is_private.then(|| path.clone()));
        self.imported.entry(name).or_default().push(path);
    }

    /// Tokens reach into macro calls, which a syntax tree does not. A name after a dot is a field
    /// or a method, and one before a single colon is being declared.
    fn add_mentions(&mut self, tokens: TokenStream) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let is = |index: usize, wanted: char| matches!(tokens.get(index), Some(TokenTree::Punct(mark)) if mark.as_char() == wanted);
        let mut path = ItemPath::new();
        for (index, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Group(group) => self.add_mentions(group.stream()),
                TokenTree::Ident(name)
                    if !is(index.wrapping_sub(1), '.') || is(index.wrapping_sub(2), '.') =>
                {
                    path.push(name.to_string());
                    let goes_on = is(index + 1, ':') && is(index + 2, ':');
                    if goes_on && matches!(tokens.get(index + 3), Some(TokenTree::Ident(_))) {
                        continue;
                    }
                    let path = std::mem::take(&mut path);
                    self.mentioned.extend((goes_on || !is(index + 1, ':')).then_some(path));
                }
                _ => {}
            }
        }
    }
}

/// The names that are being looked up, each in its module. Glob imports can lead in circles.
type Pending = BTreeSet<(ItemPath, String)>;

impl Crate {
    /// What `path` names, seen from the module at `place`. It is nothing for other crates' items and
    /// for local names, and can be both a module and a function or macro of the same name.
    fn resolve(&self, place: &ItemPath, path: &[String], pending: &mut Pending) -> Vec<Target> {
        let Some((first, rest)) = path.split_first() else {
            return vec![Target::Module(place.clone())];
        };
        let starts = match first.as_str() {
            "crate" => vec![Target::Module(Vec::new())],
            "self" => vec![Target::Module(place.clone())],
            "super" => vec![Target::Module(place[..place.len().saturating_sub(1)].to_vec())],
            name => self.look_up(place, name, pending),
        };
        let follow = |start| match start {
            Target::Module(module) => self.resolve(&module, rest, pending),
            // A function or a macro has no members, so such a path goes through a module of its name.
            Target::Item(_, name)
                if !rest.is_empty()
                    && name.starts_with(char::is_lowercase)
                    && !name.starts_with("qk_") =>
            {
                Vec::new()
            }
            item => vec![item],
        };
        starts.into_iter().flat_map(follow).collect()
    }

    fn look_up(&self, place: &ItemPath, name: &str, pending: &mut Pending) -> Vec<Target> {
        let (module, child) = (&self.0[place], [&place[..], &[name.to_owned()]].concat());
        let mut found =
            Vec::from_iter(self.0.contains_key(&child).then_some(Target::Module(child)));
        if module.defined.contains(name) {
            found.push(Target::Item(place.clone(), name.to_owned()));
            return found;
        }
        let key = (place.clone(), name.to_owned());
        if !pending.insert(key.clone()) {
            return found;
        }
        for path in module.imported.get(name).into_iter().flatten() {
            found.extend(self.resolve(place, path, pending));
        }
        if found.is_empty() && !module.imported.contains_key(name) {
            for glob in &module.globs {
                for target in self.resolve(place, glob, pending) {
                    if let Target::Module(source) = target {
                        found.extend(self.look_up(&source, name, pending));
                    }
                }
            }
        }
        pending.remove(&key);
        found
    }
}
