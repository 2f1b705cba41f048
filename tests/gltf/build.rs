//! Joins the Rust blocks of docs/gltf.md into a module.

use std::path::PathBuf;

const PAGE: &str = "../../docs/gltf.md";

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed={PAGE}");
    let page = std::fs::read_to_string(PAGE)?;
    let code: String = page.split("```").filter_map(|block| block.strip_prefix("rust")).collect();
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it"));
    std::fs::write(folder.join("page.rs"), code)
}
