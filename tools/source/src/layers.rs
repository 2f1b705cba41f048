//! The check that the source has the shape that docs/architecture.md describes.

use crate::files::RustFile;
use anyhow::{Result, ensure};
use petgraph::graphmap::DiGraphMap;

/// Each folder may import only from itself and from those before it.
const LAYERS: &[&str] = &[
    "types",
    "simd",
    "math",
    "kernel",
    "view",
    "run",
    "batch",
    "average",
    "track",
    "animation/kernel",
    "animation/view",
    "animation/run",
    "animation/pose",
    "animation/skeleton",
    "animation/clip",
    "animation/skin",
    "animation/limits",
    "animation/ik",
    "animation/crowd",
    "animation/locomotion",
    "animation/rig",
    "cook",
    "learned",
    "ffi",
];

/// A file in none of the folders, such as `lib.rs`, comes after them all.
fn layer_of(file: &str) -> usize {
    let holds_it = |folder: &&str| file.starts_with(&format!("src/{folder}/"));
    LAYERS.iter().position(holds_it).unwrap_or(LAYERS.len())
}

pub fn check(files: &[RustFile]) -> Result<()> {
    let imports = crate::imports::between(files);
    let describe = |(from, to): (&str, &str)| {
        let names = Vec::from_iter(imports[&(from.to_owned(), to.to_owned())].iter().cloned());
        format!("  {from} takes {} from {to}\n", names.join(", "))
    };
    let edges = || imports.keys().map(|(from, to)| (from.as_str(), to.as_str()));

    let mut faults = String::new();
    for edge in edges().filter(|(from, to)| layer_of(from) < layer_of(to)) {
        faults += &format!("an import from a later layer:\n{}", describe(edge));
    }
    let graph = DiGraphMap::<&str, ()>::from_edges(
        edges().filter(|(from, to)| layer_of(from) == layer_of(to)),
    );
    for circle in petgraph::algo::tarjan_scc(&graph).iter().filter(|files| files.len() > 1) {
        faults += "files that import each other in a circle:\n";
        faults.extend(
            edges().filter(|(from, to)| circle.contains(from) && circle.contains(to)).map(describe),
        );
    }
    ensure!(faults.is_empty(), "the source is not in layers\n{faults}");
    println!("{} files are in layers, with no circle of imports", files.len());
    Ok(())
}
